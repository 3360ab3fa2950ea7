package session_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/sys/proc"
	"github.com/parallax/parallax/mcpconn/sys/soak"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
)

var asReader = event.Setup{Role: "reader"}

func TestOneRequestUnderTwoIdentities(t *testing.T) {
	t.Parallel()
	r := open(t, "orbit")
	r.send(createTicket)
	equal(t, 3, len(r.requests))
	r.fork(session.ForkOptions{Lane: 1, Setup: asReader})

	equal(t, []string{"writer create_ticket allowed changed", "reader create_ticket denied unchanged"}, r.outcomes())
	results := seen[*event.ToolResult](r)
	equal(t, "+ T-001", results[0].State.Summary)
	equal(t, mcpconn.ByServer, results[1].DeniedBy)
	equal(t, string(results[0].Arguments), string(results[1].Arguments))
	equal(t, 1, r.tickets())
	// Only the reply after the differing result is asked for.
	equal(t, 4, len(r.requests))
	contains(t, last[*event.Answer](r).Text, "role 'reader' lacks tier 'write'")

	pids := map[int]bool{}
	for _, connected := range seen[*event.Connected](r) {
		pids[connected.PID] = true
	}
	equal(t, 3, len(pids))

	stored, err := session.Load(r.options.Home, session.Last)
	check(t, err)
	equal(t, asJSON(r.events), asJSON(stored))
}

func TestASecondLaneAttemptsAToolThatItsRoleIsNotShown(t *testing.T) {
	t.Parallel()
	r := open(t, awkward, calling("s__write", "{}"))
	r.send("Note this.")
	r.fork(session.ForkOptions{Lane: 1, Setup: asReader})
	equal(t, []string{"writer write allowed changed", "reader write denied unchanged"}, r.outcomes())
	if brief := last[*event.Briefed](r); !last[*event.ToolResult](r).Hidden || !slices.Contains(brief.Hidden, "s__write") || slices.Contains(brief.Tools, "s__write") {
		t.Errorf("the reader was offered %v", brief.Tools)
	}
}

func TestTheOfflineModelAttemptsAHiddenToolThatIsNamedWithoutItsServer(t *testing.T) {
	t.Parallel()
	r := open(t, strings.Replace(awkward, "role: writer", "role: reader", 1))
	r.send("call write {}")
	equal(t, []string{"reader write denied unchanged"}, r.outcomes())
}

func TestAForkAsksTheModelWhereItsBriefDiffers(t *testing.T) {
	t.Parallel()
	r := open(t, "orbit")
	r.send("Is SAML supported?")
	for name, c := range map[string]struct {
		options session.ForkOptions
		asked   int
	}{
		"nothing changed":         {session.ForkOptions{}, 0},
		"afresh":                  {session.ForkOptions{Fresh: true}, 3},
		"the specialist's prompt": {session.ForkOptions{Setup: event.Setup{Agents: map[string]event.Override{"docs_agent": {Prompt: "Be brief."}}}}, 2},
		"a description":           {session.ForkOptions{Setup: event.Setup{Agents: map[string]event.Override{"docs_agent": {Description: "Knows SAML."}}}}, 3},
	} {
		before := len(r.requests)
		c.options.Lane = 1
		r.fork(c.options)
		if asked := len(r.requests) - before; asked != c.asked {
			t.Errorf("%s: the model was asked %d times, want %d", name, asked, c.asked)
		}
	}
}

func TestALaneNeverSeesTheOthersLaterMessages(t *testing.T) {
	t.Parallel()
	r := open(t, awkward, calling("s__whoami", "{}"))
	r.send("shared")
	r.send("again")
	second := r.fork(session.ForkOptions{Lane: 1, Setup: asReader})
	r.send("only in the first")
	heard := func(r *rig) (texts []string) {
		check(t, r.Lane(second).Send(t.Context(), event.Message{Text: "now"}))
		for _, m := range r.requests[len(r.requests)-2].Messages {
			texts = append(texts, strings.TrimRight(m.Text, " 0123456789"))
		}
		return texts
	}
	want := []string{"shared", "It said: writer", "again", "It said: reader", "now"}
	equal(t, want, heard(r))
	check(t, r.Close())
	equal(t, append(want, "It said: reader", "now"), heard(r.again(resumed)))
}

func TestASwitchDuringACallWaitsForIt(t *testing.T) {
	t.Parallel()
	r := open(t, awkward, calling("s__write", `{"after":"go"}`))
	wait := r.start(t.Context(), "Note this.")
	last[*event.ToolCall](r)
	switched := make(chan error)
	go func() { switched <- r.Lane(1).SwitchRole(t.Context(), "reader") }()
	check(t, os.WriteFile(r.beside("go"), nil, 0o600))
	check(t, errors.Join(wait(), <-switched))
	r.send("Note this.")
	equal(t, []string{"writer write allowed changed", "reader write denied unchanged"}, r.outcomes())
}

// This test is not parallel, so that it can count goroutines.
func TestSwitchesLeaveNothingBehind(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	r := open(t, awkward)
	for i := range soak.Size(20, 10_000) {
		role := []string{"reader", "writer"}[i%2]
		check(t, r.Lane(1).SwitchRole(t.Context(), role))
		result, err := r.Lane(1).Call(t.Context(), event.Operation{Tool: "whoami"})
		check(t, err)
		if result.Text != fmt.Sprint(role, " ", result.PID) {
			t.Fatalf("switch %d to %s was answered by %q", i, role, result.Text)
		}
	}
	check(t, r.Close())
	// An id that was used long ago may be another process's by now.
	connected := seen[*event.Connected](r)
	for _, c := range connected[len(connected)-20:] {
		if proc.Alive(c.PID) {
			t.Errorf("process %d is still there", c.PID)
		}
	}
}

func TestTwoSessionsAtOnce(t *testing.T) {
	t.Parallel()
	first := open(t, "orbit")
	second := first.again()
	var both sync.WaitGroup
	for _, r := range []*rig{first, second} {
		both.Go(func() {
			for range 5 {
				if err := r.Lane(1).Send(t.Context(), event.Message{Text: createTicket}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	both.Wait()
	equal(t, 10, first.tickets())
	for _, r := range []*rig{first, second} {
		stored, err := session.Load(r.options.Home, r.ID())
		check(t, err)
		equal(t, asJSON(r.events), asJSON(stored))
	}
	options := first.options
	options.Resume = first.ID()
	_, err := session.Open(options)
	contains(t, fmt.Sprint(err), "open in another Parallax")
}

func TestAnEditedPolicyReachesTheDemoServer(t *testing.T) {
	t.Parallel()
	r := open(t, "orbit")
	edited := load(t, "orbit")
	edited.Policy.Roles["reader"] = edited.Policy.Roles["writer"]
	check(t, r.Reload(edited))
	check(t, r.Lane(1).Send(t.Context(), event.Message{Text: createTicket, Agent: "docs_agent"}))
	equal(t, []string{"reader create_ticket allowed changed"}, r.outcomes())
	equal(t, last[*event.Opened](r).Policy, last[*event.ToolResult](r).Policy)
}
