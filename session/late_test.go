package session_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/trace"
)

func TestALaterChangeWithdrawsUnchanged(t *testing.T) {
	t.Parallel()
	write := func(r *rig, arguments string) *event.ToolResult {
		result, err := r.Lane(1).Call(r.t.Context(), event.Operation{Tool: "write", Arguments: json.RawMessage(arguments)})
		check(r.t, err)
		return result
	}
	for name, look := range map[string]func(*rig){
		"at the next call":       func(r *rig) { write(r, "{}") },
		"at the end of a turn":   func(r *rig) { r.send("Hello.") },
		"while a person watches": func(r *rig) { r.until(func() bool { return len(seen[*event.LateChange](r)) > 0 }) },
		"when the session ends":  func(r *rig) { check(r.t, r.Close()) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := open(t, awkward, attended, replying(func(model.Request) model.Reply { return says("Hello.") }))
			write(r, "{}")
			equal(t, call.Unchanged, write(r, `{"then":"refuse"}`).Effect)
			check(t, r.Lane(1).CheckLateWrites(t.Context()))
			equal(t, 0, len(seen[*event.LateChange](r)))

			check(t, os.WriteFile(r.beside("notes.txt"), []byte("late\n"), 0o600))
			look(r)
			events, err := session.Load(r.options.Home, r.ID())
			check(t, err)
			refusal := trace.Of(events).Lane(1).Turn(2).Rows[0].Result()
			equal(t, call.Unverified, refusal.Effect)
			contains(t, refusal.State.Summary, "changed after the reply")
			equal(t, 1, len(seen[*event.LateChange](r)))
			equal(t, 0, r.Journal().Tally().Alarms()) // The permitted write may have gone on.
		})
	}
}
