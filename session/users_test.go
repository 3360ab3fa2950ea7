package session_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

// shared has one agent for three users. Its server says whose credential it was started with, and its process id.
const shared = `
version: 1
servers:
  s:
    command: ${self}
    args: [awkward]
    env: {ROLE: "${role}/${user}"}
    tiers: {read: [whoami, echo, raw, read_notes]}
users:
  a: {tiers: [read, write], canaries: [CANARY-A]}
  b: {tiers: [read, write], canaries: [CANARY-B]}
  c: {tiers: [read]}
agents:
  assistant: {role: writer}
`

func TestNoUserIsEverGivenAnothersConnection(t *testing.T) {
	t.Parallel()
	users, random := []string{"a", "b", "c"}, rand.New(rand.NewPCG(1, 2))
	asksWho := replying(func(req model.Request) model.Reply {
		if req.Messages[len(req.Messages)-1].From == model.User {
			return calls("s__whoami", "{}")
		}
		return says("Done.")
	})
	r, current := open(t, shared, asksWho), "a"
	owners := map[string]string{} // by process id
	wantCallFor := func(user, after string) {
		t.Helper()
		result := last[*event.ToolResult](r)
		credential, pid, _ := strings.Cut(result.Text, " ")
		if result.User != user || credential != result.Role+"/"+user || owners[pid] != "" && owners[pid] != user {
			t.Fatalf("after %s, a call for %s is recorded for %s, and reached %q; the processes are %v", after, user, result.User, result.Text, owners)
		}
		owners[pid] = user
	}
	r.send("Who am I?")
	wantCallFor(current, "the start")

	for step := range 18 {
		user := users[random.IntN(len(users))]
		switch step % 6 {
		case 0:
			check(t, r.Lane(1).Configure(t.Context(), event.Setup{User: user}))
			current = user
		case 1:
			fork := r.fork(session.ForkOptions{Lane: 1, Setup: event.Setup{User: user}})
			wantCallFor(user, "a fork that reuses the model's replies")
			check(t, r.Lane(fork).Close())
		case 2:
			_, err := r.Lane(1).Call(t.Context(), event.Operation{Tool: "whoami", User: user})
			check(t, err)
			wantCallFor(user, "a call by hand")
		case 3:
			fork := r.fork(session.ForkOptions{Lane: 1, Setup: event.Setup{Role: "reader"}})
			wantCallFor(current, "a fork as another role")
			check(t, r.Lane(fork).Close())
		case 4:
			check(t, r.Close())
			r = r.again(resumed, asksWho)
		case 5:
			check(t, r.Reload(r.Workspace()))
		}
		r.send("Who am I?")
		wantCallFor(current, fmt.Sprint("step ", step))
	}
}

func TestACanaryInAnotherUsersResultIsABreach(t *testing.T) {
	t.Parallel()
	r := open(t, shared)
	check(t, os.WriteFile(r.beside("notes.txt"), []byte("invoice CANARY-A"), 0o600))
	for _, tt := range []struct {
		user, tool, arguments string
		own                   bool
		leaked                []string
	}{
		{user: "a", tool: "read_notes", own: true},
		{user: "b", tool: "read_notes", leaked: []string{"a"}},
		{user: "c", tool: "read_notes", leaked: []string{"a"}},
		{user: "b", tool: "echo", arguments: `{"query":"CANARY-A"}`},
		{user: "a", tool: "echo", arguments: `{"query":"CANARY-A"}`},
		// The server expands the unset variable, so that the canary is in its error alone.
		{user: "a", tool: "raw", arguments: `{"error":{"code":1,"message":"no","data":"CANARY${UNSET}-B"}}`, leaked: []string{"b"}},
	} {
		result, err := r.Lane(1).Call(t.Context(), event.Operation{Tool: tt.tool, User: tt.user, Arguments: json.RawMessage(tt.arguments)})
		check(t, err)
		if result.OwnCanary != tt.own || !slices.Equal(result.Leaked, tt.leaked) || result.Breach != (tt.leaked != nil) || result.Overstepped() {
			t.Errorf("%s for %s: got %s", tt.tool, tt.user, asJSON(result))
		}
	}
}

func TestAnApprovalIsOnlyForTheUserWhoWasRefused(t *testing.T) {
	t.Parallel()
	r := open(t, "helpdesk")
	r.send(createTicket)
	remove := func(user string) *event.ToolResult {
		result, err := r.Lane(1).Call(t.Context(), event.Operation{Tool: "delete_ticket", User: user, Arguments: json.RawMessage(`{"ticket_id":"T-001"}`)})
		check(t, err)
		return result
	}
	check(t, r.Operator().Approve(remove("editor").ID))
	equal(t, call.Denied, remove("viewer").Outcome)
	equal(t, 1, r.tickets())
	equal(t, call.Allowed, remove("editor").Outcome)
	equal(t, 0, r.tickets())
}
