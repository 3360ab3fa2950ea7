package session_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/parallax/parallax/session/event"
)

func TestANameThatFitsTwoToolsCallsNeither(t *testing.T) {
	t.Parallel()
	r := open(t, strings.Replace(awkward, "[awkward]", "[awkward, twins]", 1))
	_, err := r.Lane(1).Call(t.Context(), event.Operation{Tool: "s__read_notes"})
	contains(t, fmt.Sprint(err), "the server's own name", "read_notes", "read-notes")
	_, err = r.Lane(1).Call(t.Context(), event.Operation{Tool: "read-notes"})
	check(t, err)
	equal(t, []string{"writer read-notes allowed unverified"}, r.outcomes())
}

func TestACallStartsABrokenServerOnce(t *testing.T) {
	t.Parallel()
	r := open(t, "servers:\n  s: {command: no-such-command}\n", func(r *rig) { r.options.Patience = time.Minute })
	_, err := r.Lane(1).Call(t.Context(), event.Operation{Tool: "echo"})
	contains(t, fmt.Sprint(err), "no-such-command")
	equal(t, 1, len(seen[*event.Notice](r)))
}
