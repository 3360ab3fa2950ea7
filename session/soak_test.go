//go:build linux

package session_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/sys/soak"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
)

// everythingCopied gives each lane a folder, a database, a server, and a program that has a port and leaves a daemon behind.
const everythingCopied = `
state:
  seed: {notes.txt: seed.txt}
  create: [sh, -c, 'mkdir db/$0', "${state_id}", "${state_from}"]
  drop: [sh, -c, 'rmdir db/$0', "${state_id}"]
app:
  command: sh
  args: [-c, '(setsid sh -c "echo started; exec sleep 600" &) | head -1', "${request}"]
  role: writer
servers:
  s:
    command: ${self}
    args: [awkward]
    cwd: ${state}
    disposable: true
    tiers: {write: [write]}
    witness: {path: "${state}/notes.txt"}
`

// openFiles counts this process's descriptors, and so its ports.
func openFiles(t *testing.T) int {
	open, err := os.ReadDir("/proc/self/fd")
	check(t, err)
	return len(open)
}

// This test is not parallel, so that it can count goroutines and descriptors.
func TestLanesLeaveNothingBehind(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	r := open(t, everythingCopied, seeded)
	check(t, os.Mkdir(r.beside("db"), 0o700))
	left := func() []int {
		databases, _ := os.ReadDir(r.beside("db"))
		temporary, _ := os.ReadDir(scratch)
		return []int{len(databases), len(r.copies()), len(temporary)}
	}
	descriptors := 0
	for i := range soak.Size(6, 1000) {
		id, err := r.Fork(session.ForkOptions{Lane: 1})
		check(t, err)
		lane := r.Lane(id)
		check(t, lane.Send(t.Context(), event.Message{Text: "Go."}))
		_, err = lane.Call(t.Context(), event.Operation{Tool: "write"})
		check(t, err)
		equal(t, "a seed\na note\n", r.notesIn(id))
		equal(t, []int{2, 3, 0}, left())

		check(t, lane.Close())
		soak.Await(t, "the lane's folder and database to go", func() bool { return slices.Equal(left(), []int{1, 0, 0}) })
		soak.AwaitProcessesIn(t, filepath.Dir(r.options.Home), 0)
		if i == 0 {
			descriptors = openFiles(t)
		}
		if t.Failed() {
			t.Fatal("at lane", id)
		}
	}
	// The two databases may each have opened a further connection.
	if now := openFiles(t); now > descriptors+4 {
		t.Errorf("%d descriptors are open, and after the first lane there were %d", now, descriptors)
	}
	equal(t, "a seed\n", r.notesIn(1))
	check(t, r.Close())
}

func TestUsersKeepTheirOwnConnectionsInACrowd(t *testing.T) {
	t.Parallel()
	users := []string{"a", "b", "c"}
	r := open(t, strings.Replace(shared, "read_notes]", "read_notes, crash]", 1))
	var lanes sync.WaitGroup
	for seed := range uint64(3) {
		id, err := r.Fork(session.ForkOptions{Lane: 1})
		check(t, err)
		// Two callers share each lane, and so its pool.
		for caller := range uint64(2) {
			lanes.Go(func() {
				random := rand.New(rand.NewPCG(seed, caller))
				for range soak.Size(10, 1000) {
					if err := actAs(t, r.Lane(id), users[random.IntN(len(users))], random.IntN(20)); err != nil {
						t.Error(err)
						return
					}
				}
			})
		}
	}
	lanes.Wait()

	owners, answered := map[int]string{}, 0
	for _, e := range r.events {
		switch b := e.Body.(type) {
		case *event.Connected: // A process id that comes round again is announced again.
			owners[b.PID] = b.User
		case *event.ToolResult:
			if b.Outcome != call.Allowed {
				continue
			}
			answered++
			if b.Text != fmt.Sprint("writer/", b.User, " ", b.PID) || owners[b.PID] != b.User {
				t.Fatalf("a call for %s was answered by %q, which was started for %s", b.User, b.Text, owners[b.PID])
			}
		}
	}
	t.Log(answered, "calls were answered, over", len(seen[*event.Connected](r)), "connections")
}

// actAs asks who a user's server is, after some rolls of the die have ended connections.
func actAs(t *testing.T, lane *session.Lane, user string, roll int) (err error) {
	switch roll {
	case 0:
		_, err = lane.Call(t.Context(), event.Operation{Tool: "crash", User: user})
	case 1:
		err = lane.Configure(t.Context(), event.Setup{User: user})
	}
	if err != nil {
		return err
	}
	result, err := lane.Call(t.Context(), event.Operation{Tool: "whoami", User: user})
	if err == nil && (result.User != user || !strings.HasPrefix(result.Text, "writer/"+user+" ")) {
		err = fmt.Errorf("a call for %s gave %s", user, asJSON(result))
	}
	return err
}
