package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/sys/soak"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
)

// endings gives the result of each call, and checks that each has exactly one, in a turn that has ended.
func endings(t testing.TB, events []event.Event) (results []*event.ToolResult) {
	t.Helper()
	unanswered, unfinished := map[string]int{}, map[[2]int]bool{}
	for _, e := range events {
		switch b := e.Body.(type) {
		case *event.ToolCall:
			unanswered[b.ID]++
			unfinished[[2]int{e.Lane, e.Turn}] = true
		case *event.ToolResult:
			unanswered[b.ID]--
			results = append(results, b)
		case *event.Done:
			delete(unfinished, [2]int{e.Lane, e.Turn})
		}
	}
	for id, n := range unanswered {
		if n != 0 || len(unfinished) > 0 {
			t.Fatalf("call %s has %d results, and these lanes and turns have not ended: %v", id, 1-n, unfinished)
		}
	}
	return results
}

// releaseLost lifts the hold of each call whose outcome is unknown.
func (h host) releaseLost(events []event.Event) {
	for _, e := range events {
		if result, ok := e.Body.(*event.ToolResult); ok && result.Outcome == call.Unknown {
			_ = h.command("reconcile", result.ID, "--release").Run() // A call that no gate had admitted has no hold.
		}
	}
}

// wantWrites checks the number of writes that took place against the outcomes of the calls.
func (h host) wantWrites(made int, results []*event.ToolResult, outcomes map[call.Outcome]int) {
	h.Helper()
	least, most := 0, 0
	for _, result := range results {
		outcomes[result.Outcome]++
		switch result.Outcome {
		case call.Allowed:
			least, most = least+1, most+1
		case call.Unknown:
			most++
		case call.Failed:
		default:
			h.Fatalf("a write is %s: %s", result.Outcome, result.Reason)
		}
	}
	if made < least || made > most {
		h.Fatalf("%d writes were made, and the outcomes allow for %d to %d", made, least, most)
	}
}

func TestAKillDuringAProgramsTurnLeavesNothingAndRepeatsNoWrite(t *testing.T) {
	s, _ := programSeat(t, `app: {command: sh, args: [run.sh, "${request}"], role: writer, env: {`+byURL+"}}"+orbitServer)
	s.write("run.sh", `echo >>runs; setsid sleep 600 >/dev/null 2>&1 & exec agent-program "$1"`)
	h, random := s.host(), rand.New(rand.NewPCG(2027, 5))
	h.env = append(h.env, "TMPDIR="+t.TempDir())
	outcomes, tickets := map[call.Outcome]int{}, 0
	for round := range soak.Size(1, 120) {
		// Lines 3 to 15 are the first lane's turn, and those up to 29 the second's.
		shown := h.signalled(syscall.SIGKILL, 6+random.IntN(22), time.Duration(random.IntN(5000))*time.Microsecond,
			"compare", ticketRequest, "--roles", "writer,writer", "--json")
		soak.AwaitProcessesIn(t, h.dir, 0)
		runs := s.read("runs")

		resumed, _ := h.command("ask", "--resume", shown[0].Session).CombinedOutput() // It refuses to go on.
		stored := h.stored(shown)
		h.releaseLost(stored)
		first := slices.DeleteFunc(stored, func(e event.Event) bool { return e.Lane != 1 })
		before := tickets
		tickets = strings.Count(s.read("home/state/*/tickets.json"), `"T-`)
		h.wantWrites(tickets-before, endings(t, first), outcomes)
		copies, _ := filepath.Glob(filepath.Join(h.home(), "copies", "*", "*"))
		temporary, _ := os.ReadDir(variable(h.env, "TMPDIR"))
		if s.read("runs") != runs || len(copies) > 0 || len(temporary) > 1 {
			t.Fatalf("round %d: the program ran again, or these are left: %v %v\n%s", round, copies, temporary, resumed)
		}
	}
	h.run("audit", "--verify")
	t.Log(outcomes)
}

// recordingGate is a gate that records the session desk, and has been greeted.
type recordingGate struct {
	*exec.Cmd
	in      io.WriteCloser
	replies *bufio.Scanner
}

func (h host) startGate() recordingGate {
	g := recordingGate{Cmd: h.command("gate", "--role", "writer", "--session", "desk")}
	in, errIn := g.StdinPipe()
	out, errOut := g.StdoutPipe()
	if err := errors.Join(errIn, errOut, g.Start()); err != nil {
		h.Fatal(err)
	}
	g.in, g.replies = in, bufio.NewScanner(out)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}}}}`)
	if !g.replies.Scan() {
		h.Fatal("the gate did not answer")
	}
	return g
}

func (g recordingGate) call(tool, arguments string) {
	fmt.Fprintf(g.in, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", tool, arguments)
}

func (g recordingGate) kill() { _, _ = g.Process.Kill(), g.Wait() }

func TestAKilledRecordingGateLeavesNoTurnUnfinished(t *testing.T) {
	s := newSeat(t)
	s.write("parallax.yaml", "servers: {s: {command: awkward, witness: {path: notes.txt}, tiers: {read: [question], write: [write]}}}")
	h, random := s.host(), rand.New(rand.NewPCG(2027, 6))
	load := func() []event.Event {
		events, err := session.Load(h.home(), "desk")
		if err != nil {
			t.Fatal(err)
		}
		return events
	}
	// This gate's call is turn 1, and waits for an answer throughout. Nobody else may finish it.
	survivor := h.startGate()
	survivor.call("question", "{}")
	survivor.replies.Scan()

	outcomes, judged, notes := map[call.Outcome]int{}, len(load()), 0
	for round := range soak.Size(2, 300) {
		gate := h.startGate()
		if round%2 == 0 {
			gate.call("write", `{"then":"hang"}`)
			soak.Await(t, "the write", func() bool { return strings.Count(s.read("notes.txt"), "\n") > notes })
		} else {
			gate.call("write", "{}")
			time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		}
		gate.kill()
		soak.AwaitProcessesIn(t, h.dir, 2)

		added, before := load()[judged:], notes
		judged, notes = judged+len(added), strings.Count(s.read("notes.txt"), "\n")
		h.wantWrites(notes-before, endings(t, added), outcomes)
		h.releaseLost(added)
	}
	survivor.kill()
	results := endings(t, load())
	if last := results[len(results)-1]; last.Tool != "question" || last.Outcome != call.Failed {
		t.Errorf("the surviving gate's call did not end last, as failed: %+v", last)
	}
	if left, _ := filepath.Glob(filepath.Join(h.home(), "locks", "turn-*")); len(left) > 0 {
		t.Errorf("these are left: %v", left)
	}
	h.run("audit", "--verify")
	t.Log(outcomes)
}
