package session_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
)

func TestAnErrorAfterAWitnessedChangeIsReconciledAsHavingRun(t *testing.T) {
	t.Parallel()
	r := open(t, disposable, calling("s__write", `{"then":"fail"}`))
	r.send("Note this.")
	failed := last[*event.ToolResult](r)
	equal(t, call.Failed, failed.Outcome)
	r.send("Try again.")
	equal(t, call.Unsettled, last[*event.ToolResult](r).Cause)
	notes, err := os.ReadFile(filepath.Join(r.Lane(1).StateDir(), "notes.txt"))
	check(t, err)
	equal(t, "a note\n", string(notes))
	settled, err := r.Operator().Reconcile(t.Context(), failed.ID)
	check(t, err)
	equal(t, event.Ran, settled.Settlement)
}
