//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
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

// host runs the binary on one data folder.
type host struct {
	testing.TB
	dir string
	// env is added to the test's own.
	env []string
}

func newHost(t testing.TB) host { return host{TB: t, dir: t.TempDir()} }

func (s *seat) host() host { return host{s.t, s.dir, s.env} }

func (h host) command(args ...string) *exec.Cmd {
	cmd := exec.Command("parallax", args...)
	cmd.Dir, cmd.Env = h.dir, slices.Concat(os.Environ(), h.env, []string{"PARALLAX_HOME=" + h.home()})
	return cmd
}

func (h host) home() string { return filepath.Join(h.dir, "home") }

func (h host) run(args ...string) []byte {
	h.Helper()
	out, err := h.command(args...).CombinedOutput()
	if err != nil {
		h.Fatalf("parallax %q: %v\n%s", args, err, out)
	}
	return out
}

// signalled sends sig a moment after the nth line of output, and returns the events that were shown.
func (h host) signalled(sig os.Signal, nth int, moment time.Duration, args ...string) (shown []event.Event) {
	h.Helper()
	cmd := h.command(args...)
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		h.Fatalf("parallax did not start: %v", err)
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		var e event.Event
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			break // the kill cut this line
		}
		if shown = append(shown, e); len(shown) == nth {
			time.Sleep(moment)
			_ = cmd.Process.Signal(sig) // it may have finished
		}
	}
	_ = cmd.Wait() // it was meant to die
	return shown
}

// stored checks that every event that was shown is in the store, and returns all that are.
func (h host) stored(shown []event.Event) []event.Event {
	h.Helper()
	stored, err := session.Load(h.home(), shown[0].Session)
	var was, is bytes.Buffer
	if err != nil || event.Write(&was, shown...) != nil || event.Write(&is, stored...) != nil || !bytes.HasPrefix(is.Bytes(), was.Bytes()) {
		h.Fatalf("%v\nshown:\n%s\nstored:\n%s", err, &was, &is)
	}
	return stored
}

func TestKillsLoseNothingAndRepeatNoWrite(t *testing.T) {
	t.Parallel()
	h, random := newHost(t), rand.New(rand.NewPCG(2027, 1))
	outcomes := map[call.Outcome]int{}
	for i := range soak.Size(6, 1000) {
		title := fmt.Sprintf("Fault %d occurs", i)
		// Lines 3 to 17 are the turn. The write is sent after the 13th.
		nth := []int{3 + random.IntN(15), 13}[i%2]
		shown := h.signalled(syscall.SIGKILL, nth, time.Duration(random.IntN(3000))*time.Microsecond, "ask", "--json", "Create a ticket: "+title)
		id := shown[0].Session
		if stored := h.stored(shown); stored[len(stored)-1].Body.Type() != "done" {
			h.run("ask", "--resume", id)
		}
		var result *event.ToolResult
		for _, e := range h.stored(shown) {
			if r, ok := e.Body.(*event.ToolResult); ok {
				result = r
			}
		}
		outcomes[result.Outcome]++
		want := map[call.Outcome][2]int{call.Allowed: {1, 1}, call.Unknown: {0, 1}}[result.Outcome]
		if result.Outcome == call.Unknown {
			switch said, _ := h.command("reconcile", "--json").Output(); {
			case bytes.Contains(said, []byte(`"ran"`)):
				want[0] = 1
			case bytes.Contains(said, []byte(`"did_not_run"`)):
				want[1] = 0
			default:
				h.run("reconcile", result.ID, "--release")
			}
		}
		states, _ := filepath.Glob(filepath.Join(h.home(), "state", "*", "tickets.json"))
		var tickets []byte
		if len(states) > 0 {
			tickets, _ = os.ReadFile(states[0])
		}
		if n := strings.Count(string(tickets), `"title": "`+title); n < want[0] || n > want[1] || result.Outcome != call.Allowed && result.Outcome != call.Unknown {
			t.Fatalf("round %d: the write is %s (%s), and was made %d times", i, result.Outcome, result.Reason, n)
		}
	}
	h.run("audit", "--verify")
	t.Log(outcomes)
}

func TestAKilledExportIsWholeOrAbsent(t *testing.T) {
	t.Parallel()
	h, random := newHost(t), rand.New(rand.NewPCG(2027, 2))
	id, folder := h.grow(2, 40), filepath.Join(h.dir, "transcripts")
	// take removes the exports that have a name, and returns what they held.
	take := func() (exports []string) {
		paths, _ := filepath.Glob(filepath.Join(folder, "[^.]*"))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err := errors.Join(err, os.Remove(path)); err != nil {
				t.Fatal(err)
			}
			exports = append(exports, string(text))
		}
		return exports
	}
	absent := 0
	for _, format := range []string{"md", "html", "jsonl"} {
		began := time.Now()
		h.run("export", id, "--format", format)
		lasts, whole := time.Since(began), take()[0]
		for range soak.Size(2, 334) {
			cmd := h.command("export", id, "--format", format)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Duration(random.Int64N(int64(lasts))))
			_, _ = cmd.Process.Kill(), cmd.Wait() // it may have finished
			if left := take(); len(left) == 0 {
				absent++
			} else if len(left) > 1 || left[0] != whole {
				t.Fatalf("a killed export left %d %s files, the first with %d of %d bytes", len(left), format, len(left[0]), len(whole))
			}
		}
	}
	h.run("export", id)
	if left, _ := os.ReadDir(folder); len(left) != 1 {
		t.Errorf("the next export did not clear up after those that were killed: %v", left)
	}
	t.Log(absent, "were killed before they had a name")
}

func TestASignalEndsATurnInGoodOrder(t *testing.T) {
	t.Parallel()
	for _, sig := range []os.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT} {
		h := newHost(t)
		shown := h.signalled(sig, 13, 0, "ask", "--json", "--fault", "delay", "Create a ticket: it is slow")
		stored := h.stored(shown)
		stopped, ok := stored[len(stored)-2].Body.(*event.Stopped)
		if !ok || stopped.Limit != event.Cancelled {
			t.Errorf("%s: the turn ended with %+v", sig, stored[len(stored)-2].Body)
		}
		for _, e := range stored {
			if connected, ok := e.Body.(*event.Connected); ok && syscall.Kill(connected.PID, 0) == nil {
				t.Errorf("%s: the server %d was left behind", sig, connected.PID)
			}
		}
	}
}

func TestAClosedPipeDoesNotCutATurn(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	cmd := h.command("ask", "Is SAML supported?")
	out, _ := cmd.StdoutPipe()
	out.Close()
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != 1 || complaints.Len() > 0 {
		t.Errorf("it ended with %s, saying %q", cmd.ProcessState, &complaints)
	}
	if stored, err := session.Load(h.home(), session.Last); err != nil || stored[len(stored)-1].Body.Type() != "done" {
		t.Errorf("the turn is not whole: %v", err)
	}
}

// BenchmarkColdAsk is the whole process on Orbit: two servers started, a routed read, and everything closed.
func BenchmarkColdAsk(b *testing.B) {
	h := newHost(b)
	for b.Loop() {
		h.run("ask", "Is SAML supported?")
	}
}
