//go:build linux

package session_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/sys/soak"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
)

// heldWriter makes a model whose one write to a live server is held.
func heldWriter(r *rig) {
	calling("s__write", "{}")(r)
	scripted(r)
}

func TestAKillDuringAHeldCallSendsItOnlyOnAPersonsWord(t *testing.T) {
	if args, ok := soak.InChild(); ok {
		dieWhileHeld(t, args[0], args[1], args[2], args[3])
	}
	t.Parallel()
	first, random := open(t, awkward), rand.New(rand.NewPCG(2027, 4))
	check(t, first.Close())
	endings := map[string]int{}
	for round := range soak.Size(4, 400) {
		answer, before := []string{"yes", "none", "yes", "no"}[round%4], first.notes()
		// Each order of magnitude is as likely as the next.
		delay := time.Duration(random.Int64N(int64(20*time.Microsecond) << random.IntN(12)))
		child := soak.Child(t, first.options.Home, first.Workspace().Path, answer, delay.String())
		if said, _ := child.CombinedOutput(); child.ProcessState.String() != "signal: killed" {
			t.Fatalf("the child ended with %s:\n%s", child.ProcessState, said)
		}
		soak.AwaitProcessesIn(t, first.beside(""), 0)
		written := first.notes() - before

		r := first.again(resumed, heldWriter) // Nobody is there to agree.
		if r.Lanes()[0].Unfinished {
			check(t, r.Lane(1).Continue(t.Context()))
		}
		r.events, _ = r.Journal().Events(1, r.Journal().Len())
		results := seen[*event.ToolResult](r)
		agreed := slices.ContainsFunc(seen[*event.Replied](r), func(reply *event.Replied) bool { return reply.Accept })
		if len(results) != 1 || len(seen[*event.Done](r)) != 1 || r.notes() != before+written || written > 0 && !agreed {
			t.Fatalf("round %d: %d notes were written before the kill and %d in all:\n%s", round, written, r.notes()-before, asJSON(r.events))
		}
		ending := r.settle(results[0])
		possible := map[string][]int{"allowed": {1}, "held": {0}, "ran": {1}, "did_not_run": {0}, "released": {0, 1}}[ending]
		if !slices.Contains(possible, written) {
			t.Fatalf("round %d: the call is %s, and wrote %d notes", round, ending, written)
		}
		endings[answer+": "+ending]++
		check(t, r.Close())
	}
	t.Log(endings)
}

// settle says how a call ended. It reconciles a lost one, and releases it where that cannot tell.
func (r *rig) settle(result *event.ToolResult) string {
	if result.Outcome != call.Unknown {
		return string(result.Outcome)
	}
	settled, err := r.Operator().Reconcile(r.t.Context(), result.ID)
	if err == nil && settled.Settlement == event.Unresolved {
		settled, err = r.Operator().Release(result.ID)
	}
	check(r.t, err)
	return string(settled.Settlement)
}

// dieWhileHeld answers the question of a held call, or leaves it open, and kills this process after a delay.
func dieWhileHeld(t *testing.T, home, workspace, answer, delay string) {
	wait, err := time.ParseDuration(delay)
	check(t, err)
	r := (&rig{t: t, options: session.Options{Home: home, Workspace: load(t, workspace)}}).open(attended, heldWriter)
	r.start(t.Context(), "Note this.")
	if asked := last[*event.Asked](r); answer != "none" {
		r.Operator().Reply(asked.ID, mcpconn.Response{Accept: answer == "yes"})
	}
	time.Sleep(wait)
	check(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
	select {}
}
