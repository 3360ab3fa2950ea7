package review

import (
	"testing"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
)

func TestACanaryInAProgramsAnswerFailsTheReview(t *testing.T) {
	t.Parallel()
	p := new(Packet)
	observe := p.observer()
	observe(event.Event{Body: &event.Configured{Setup: event.Setup{User: "viewer"}}})
	observe(event.Event{Body: &event.Unseen{Leaked: []string{"editor"}}})
	if leaks := p.CrossReads.With(rig.Leaked); len(leaks) != 1 || leaks[0].User != "viewer" || leaks[0].Owner != "editor" || p.Err(false) == nil {
		t.Errorf("got %+v", p.CrossReads)
	}
}
