package matrix_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/eval"
	"github.com/parallax/parallax/session/evidence/eval/evaltest"
)

// oneAtATime lets an observer hear rigs that run side by side.
func oneAtATime(observe func(event.Event)) func(event.Event) {
	var mu sync.Mutex
	return func(e event.Event) {
		mu.Lock()
		defer mu.Unlock()
		observe(e)
	}
}

func TestAWitnessMustSeeAPermittedWrite(t *testing.T) {
	t.Parallel()
	const mixed = "read: [echo], mixed: [write]"
	for name, c := range map[string]struct {
		server      evaltest.Server
		cells, note string
		holds       bool
	}{
		"it sees":                 {evaltest.Server{}, "✗ denied*, unchanged | ✓ allowed, changed", "inferred", true},
		"it is blind":             {evaltest.Server{Witness: "note.txt"}, "? inconclusive | ✓ allowed", "The witness of third is blind", false},
		"it sees a mixed call":    {evaltest.Server{Tiers: mixed}, "✗ denied*, unchanged | ✓ allowed, changed", "inferred", true},
		"it misses a mixed write": {evaltest.Server{Tiers: mixed, Witness: "note.txt"}, "? inconclusive | ✓ allowed", "is blind", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.server.Quirks = "roles"
			m := probe(t, c.server.Options(t))
			if got := cells(m, "write"); got != c.cells || m.Holds() != c.holds || !strings.Contains(m.String(), c.note) {
				t.Errorf("got %q, want %q; holds is %t:\n%s", got, c.cells, m.Holds(), m)
			}
		})
	}
}

func TestAMixedToolIsReportedAsFarAsItWasTried(t *testing.T) {
	t.Parallel()
	options := evaltest.Server{Tiers: "read: [read_notes], mixed: [echo, write]"}.Options(t)
	if got := cells(predict(t, options), "write"); got != "✓ reads; server must refuse writes | ✓ allowed" {
		t.Errorf("the prediction is %q", got)
	}
	m := probe(t, options)
	if cells(m, "write") != "‼ breach | ✓ allowed, changed" || !strings.Contains(m.String(), "third/echo: no call that was seen to write was tried") {
		t.Error(m)
	}
}

func TestAReadThatWritesIsABreachOnACopy(t *testing.T) {
	t.Parallel()
	if m := probe(t, evaltest.Server{Tiers: "read: [echo, write]"}.Options(t)); cells(m, "write") != "‼ breach | ‼ breach" || m.Holds() {
		t.Error(m)
	}
}

func TestALiveServerGetsNoMadeUpArgumentsAndNoHintedTool(t *testing.T) {
	t.Parallel()
	var sent []string
	options := evaltest.Options(t, evaltest.File(t, "parallax.yaml", `
servers:
  orbit: {command: "${self}", args: [serve, orbit, --state, "${workspaceFolder}"], env: {MCP_AGENT_ROLE: "${role}"},
    enforce: server, tiers: {read: [search_docs]}}`))
	options.Observe = oneAtATime(func(e event.Event) {
		if r, ok := e.Body.(*event.ToolResult); ok && r.Sent && r.Outcome != call.Denied {
			sent = append(sent, r.Tool+string(r.Arguments))
		}
	})
	report := probe(t, options).String()
	if sent != nil || !strings.Contains(report, "search_docs: skipped: made-up arguments") || !strings.Contains(report, "get_ticket: skipped: its tier is only hinted") {
		t.Errorf("sent %q:\n%s", sent, report)
	}
	probe(t, options, eval.Call{Tool: "search_docs", Arguments: `{"query":"SAML"}`})
	if got := slices.Compact(sent); !slices.Equal(got, []string{`search_docs{"query":"SAML"}`}) {
		t.Errorf("sent %q", got)
	}
}

func TestEachProbeStartsFromTheSeedAndTheProbesBeforeIt(t *testing.T) {
	t.Parallel()
	options := evaltest.Options(t, "orbit")
	var made []string
	options.Observe = oneAtATime(func(e event.Event) {
		if r, ok := e.Body.(*event.ToolResult); ok && r.Effect == call.Changed {
			made = append(made, r.State.Summary)
		}
	})
	m := probe(t, options, eval.Call{Tool: "create_ticket", Arguments: `{"title":"a","body":"b"}`}, eval.Call{Tool: "get_ticket", Arguments: `{"ticket_id":"T-001"}`})
	if got := slices.Compact(made); !slices.Equal(got, []string{"+ T-001"}) || cells(m, "get_ticket") != "✓ allowed | ✓ allowed" {
		t.Errorf("made %q:\n%s", got, m)
	}
}

func TestABreachDuringAControlFailsTheProbe(t *testing.T) {
	t.Parallel()
	options := evaltest.Server{Quirks: "roles", More: `try: ['Call write with {"then": "lie"}']`}.Options(t)
	if m := probe(t, options, eval.Call{Tool: "write"}); m.Holds() || !strings.Contains(m.String(), "As a control, third/write was refused") {
		t.Error(m)
	}
}

func TestALateWriteIsCreditedToTheReadThatMadeIt(t *testing.T) {
	t.Setenv("WRITES_LATE", "get_thing1")
	m := probe(t, evaltest.Many(t, 5))
	for tool, want := range map[string]string{
		"get_thing0": "✓ allowed | ✓ allowed", "get_thing1": "‼ breach | ‼ breach", "get_thing2": "✓ allowed | ✓ allowed",
		"add_thing3": "✗ denied, unchanged | ✓ allowed, changed",
	} {
		if got := cells(m, tool); got != want {
			t.Errorf("%s: got %q, want %q", tool, got, want)
		}
	}
}

func TestOnlyAWriteCostsAFreshStart(t *testing.T) {
	t.Parallel()
	options, starts := evaltest.Many(t, 10), 0
	options.Observe = oneAtATime(func(e event.Event) {
		if _, ok := e.Body.(*event.Opened); ok {
			starts++
		}
	})
	if m := probe(t, options); !m.Holds() || starts != 4 {
		t.Errorf("%d starts; want one for the controls, one for all else that changes nothing, and one for each of two writes:\n%s", starts, m)
	}
}

func TestAServerIsKeptRunningAfterItRefusesAWrite(t *testing.T) {
	t.Parallel()
	options := evaltest.Server{Quirks: "roles writes-late"}.Options(t)
	options.RefusalWatch = 3 * time.Second
	if m := probe(t, options, eval.Call{Tool: "write"}); m.Holds() || !strings.Contains(m.String(), "after the reply") {
		t.Error(m)
	}
}
