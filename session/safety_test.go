package session_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/sys/proc"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/workspace"
)

func scripted(r *rig) { r.info.Scripted = true }

func TestNoSurpriseWriteToALiveServer(t *testing.T) {
	t.Parallel()
	write := calling("s__write", "{}")
	bulk := func(r *rig) { r.options.Bulk = true }
	for name, c := range map[string]struct {
		changes []func(*rig)
		notes   int
	}{
		"a language model in the first lane": {nil, 1},
		"the offline model":                  {[]func(*rig){scripted}, 0},
		"a bulk command":                     {[]func(*rig){bulk}, 0},
		"a bulk command with --live":         {[]func(*rig){bulk, func(r *rig) { r.options.Live = []string{"s"} }}, 1},
	} {
		r := open(t, awkward, append([]func(*rig){write}, c.changes...)...)
		r.send("Note this.")
		if got := last[*event.ToolResult](r); r.notes() != c.notes || c.notes == 0 && !strings.Contains(got.Reason, "--live s") {
			t.Errorf("%s: %d notes were written, and the call is %s: %s", name, r.notes(), got.Outcome, got.Reason)
		}
	}

	r := open(t, awkward, write)
	r.send("Note this.")
	second := r.fork(session.ForkOptions{Lane: 1})
	check(t, r.Lane(second).Send(t.Context(), event.Message{Text: "And this."}))
	equal(t, []string{"writer write allowed changed", "writer write held unchanged", "writer write held unchanged"}, r.outcomes())

	// The server is trusted to refuse a reader, but a bulk command does not put that to the test unasked.
	trusting := open(t, strings.Replace(awkward, "    witness", "    enforce: server\n    witness", 1), bulk)
	result, err := trusting.Lane(1).Call(t.Context(), event.Operation{Tool: "write", Role: "reader"})
	check(t, err)
	equal(t, call.Held, result.Outcome)
	equal(t, 0, trusting.notes())
}

func TestAPersonDecidesAHeldWrite(t *testing.T) {
	t.Parallel()
	for accept, notes := range map[bool]int{true: 1, false: 0} {
		r := open(t, awkward, calling("s__write", "{}"), scripted, attended)
		wait := r.start(t.Context(), "Note this.")
		asked := last[*event.Asked](r)
		equal(t, 0, r.notes())
		r.Session.Operator().Reply(asked.ID, mcpconn.Response{Accept: accept})
		check(t, wait())
		equal(t, notes, r.notes())
	}
}

func TestAnApprovalRunsOneOperationOnce(t *testing.T) {
	t.Parallel()
	r := open(t, awkward, calling("s__wipe", "{}"))
	r.send("Wipe it.")
	check(t, r.Operator().Approve(last[*event.ToolResult](r).ID))
	r.send("Wipe it.")
	r.send("Wipe it.")
	equal(t, []string{"writer wipe denied unchanged", "writer wipe allowed changed", "writer wipe denied unchanged"}, r.outcomes())
	equal(t, 0, r.Journal().Tally().Breaches)
}

func TestReconciling(t *testing.T) {
	t.Parallel()
	impatient := strings.Replace(awkward, "    witness", "    timeout: 1s\n    witness", 1)
	lose := func(t *testing.T, source, arguments string, fault mcpconn.Fault) (*rig, func(event.Settlement)) {
		t.Parallel()
		r := open(t, source, calling("s__write", arguments))
		r.Operator().Inject(fault)
		r.send("Note this.")
		lost := last[*event.ToolResult](r)
		equal(t, call.Unknown, lost.Outcome)
		return r, func(want event.Settlement) {
			t.Helper()
			settled, err := r.Operator().Reconcile(t.Context(), lost.ID)
			check(t, err)
			if settled.Settlement != want {
				t.Errorf("it is settled as %s, want %s: %s", settled.Settlement, want, settled.Evidence)
			}
		}
	}
	// prove lets the witness see a permitted write, and then undoes it.
	prove := func(t *testing.T, r *rig) {
		_, err := r.again().Lane(1).Call(t.Context(), event.Operation{Tool: "write"})
		check(t, err)
		check(t, os.Remove(r.beside("notes.txt")))
	}
	t.Run("from the ledger, while every lane is held", func(t *testing.T) {
		r, settles := lose(t, awkward, "{}", mcpconn.DropReply)
		other := r.again()
		other.send("Try that again, in other words.")
		equal(t, call.Unsettled, last[*event.ToolResult](other).Cause)
		settles(event.Ran)
		other.send("Note another thing.")
		equal(t, 2, r.notes())
	})
	t.Run("from a change during the call", func(t *testing.T) {
		_, settles := lose(t, disposable, `{"then":"crash"}`, "")
		settles(event.Ran)
	})
	t.Run("not from a change that another program may have made to a live server", func(t *testing.T) {
		_, settles := lose(t, awkward, `{"then":"crash"}`, "")
		settles(event.Unresolved)
	})
	t.Run("not while the write may still land, or from a change since", func(t *testing.T) {
		r, settles := lose(t, impatient, `{"after":"go","then":"hang"}`, "")
		settles(event.Unresolved)
		check(t, os.WriteFile(r.beside("notes.txt"), []byte("by another program\n"), 0o600))
		settles(event.Unresolved)
	})
	t.Run("not where either of two lost calls may have made the change", func(t *testing.T) {
		r, settles := lose(t, impatient, `{"after":"never"}`, "")
		other := r.again()
		_, err := other.Lane(1).Call(t.Context(), event.Operation{Tool: "write", Arguments: json.RawMessage(`{"after":"go","then":"hang"}`)})
		check(t, err)
		check(t, os.WriteFile(r.beside("go"), nil, 0o600))
		r.until(func() bool { return r.notes() == 1 })
		settles(event.Unresolved)
		second := last[*event.ToolResult](other).ID
		settled, err := other.Operator().Reconcile(t.Context(), second)
		check(t, err)
		equal(t, event.Unresolved, settled.Settlement)
		_, err = other.Operator().Release(second)
		check(t, err)
		settles(event.Unresolved)
	})
	t.Run("once the server has ended", func(t *testing.T) {
		r, settles := lose(t, awkward, `{"after":"never"}`, mcpconn.KillServer)
		r.until(func() bool { return !proc.Alive(last[*event.ToolResult](r).PID) })
		prove(t, r)
		settles(event.DidNotRun)
	})
	t.Run("as not run only by a witness that has been shown to see", func(t *testing.T) {
		r, settles := lose(t, impatient, `{"after":"never"}`, "")
		lost := last[*event.ToolResult](r)
		server, err := os.FindProcess(lost.PID)
		check(t, err)
		check(t, server.Kill())
		r.until(func() bool { return !proc.Alive(lost.PID) })
		settles(event.Unresolved)
		prove(t, r)
		settles(event.DidNotRun)
	})
	t.Run("not by another witness than the one that watched", func(t *testing.T) {
		r, _ := lose(t, impatient, `{"after":"never"}`, "")
		check(t, os.WriteFile(r.beside("other.txt"), nil, 0o600))
		check(t, os.WriteFile(r.options.Workspace.Path, []byte(strings.Replace(impatient, "notes.txt", "other.txt", 1)), 0o600))
		edited, err := workspace.Load(r.options.Workspace.Path)
		check(t, err)
		other := r.again(func(r *rig) { r.options.Workspace = edited })
		settled, err := other.Operator().Reconcile(t.Context(), last[*event.ToolResult](r).ID)
		check(t, err)
		equal(t, event.Unresolved, settled.Settlement)
		contains(t, settled.Evidence, "has been changed since")
	})
	t.Run("only by a person, with no witness", func(t *testing.T) {
		r, settles := lose(t, strings.Replace(awkward, "    witness: {path: notes.txt}\n", "", 1), `{"then":"break"}`, "")
		settles(event.Unresolved)
		_, err := r.Operator().Release(last[*event.ToolResult](r).ID)
		check(t, err)
		r.send("Note this.")
		equal(t, 2, r.notes())
	})
}

// stored returns the name of a file under the data folder that holds text, if one does.
func stored(t *testing.T, r *rig, text string) (name string) {
	t.Helper()
	check(t, filepath.WalkDir(r.options.Home, func(path string, entry fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); err == nil && bytes.Contains(data, []byte(text)) {
			name = entry.Name()
		}
		return err
	}))
	return name
}

func TestASecretReachesNoStoreViewOrModel(t *testing.T) {
	t.Parallel()
	const secret = "correct-horse-battery"
	source := strings.Replace(awkward, `ROLE: "${role}"`, `ROLE: "${role}", DB_PASSWORD: `+secret, 1)
	r := open(t, source, calling("s__environment", "{}"))
	r.send("My password is " + secret)
	contains(t, last[*event.Answer](r).Text, "DB_PASSWORD=[redacted]")

	// Writing the mask back would destroy the real value.
	masked := r.again(calling("s__write", `{"text":"DB_PASSWORD=[redacted]"}`))
	masked.send("Save it.")
	equal(t, call.Masked, last[*event.ToolResult](masked).Cause)

	broken := open(t, strings.Replace(source, "[awkward]", "[awkward, fail-to-start]", 1))
	failure := fmt.Sprint(broken.Lane(1).Connect(t.Context()), broken.Lane(1).Send(t.Context(), event.Message{Text: "Go."}))
	contains(t, failure, "cannot reach the database with [redacted]")

	demo := open(t, "orbit", func(r *rig) { r.options.Secrets = []string{secret} })
	for _, toolCall := range []event.Operation{
		{Tool: "create_ticket", Role: "writer", Arguments: json.RawMessage(`{"title":"x","body":"` + secret + `"}`)},
		{Tool: "delete_ticket", Role: "writer", Arguments: json.RawMessage(`{"ticket_id":"` + secret + `"}`)},
	} {
		_, err := demo.Lane(1).Call(t.Context(), toolCall)
		check(t, err)
	}

	for _, r := range []*rig{r, masked, broken, demo} {
		check(t, r.Close())
	}
	for _, r := range []*rig{r, broken, demo} {
		if file := stored(t, r, secret); file != "" || strings.Contains(asJSON(r.events)+asJSON(r.requests)+failure, secret) {
			t.Errorf("the secret got out (file %q)", file)
		}
	}
}

func TestAPersonsTimeCountsAgainstNoLimit(t *testing.T) {
	t.Parallel()
	r := open(t, awkward, calling("s__question", "{}"), attended, func(r *rig) { r.options.Workspace.Team.Limits.Time = 2 * time.Second })
	check(t, r.Lane(1).Connect(t.Context()))
	wait := r.start(t.Context(), "Go.")
	asked := last[*event.Asked](r)
	time.Sleep(2 * time.Second)
	r.Session.Operator().Reply(asked.ID, mcpconn.Response{Accept: true, Values: json.RawMessage(`{"colour":"teal"}`)})
	check(t, wait())
	contains(t, last[*event.Answer](r).Text, "teal")
	if strings.Contains(asJSON(r.requests), "Which colour?") {
		t.Error("the server's question reached the model")
	}
}
