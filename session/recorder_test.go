package session_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/gate/gatetest"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/workspace"
)

// hosted is a data folder and a workspace, to which other hosts connect through gates that record the session "desk".
type hosted struct {
	t    *testing.T
	home string
	ws   *workspace.Workspace
}

func newHosted(t *testing.T, source string) hosted { return hosted{t, t.TempDir(), load(t, source)} }

// connect starts a gate with its own handles on the data folder, as another process would have.
func (h hosted) connect(role string) *gatetest.Peer {
	h.t.Helper()
	key := mcpconn.Key{Server: "s", Role: role}
	cfg, err := session.GateConfig(h.home, h.ws, key)
	check(h.t, err)
	cfg.Session, cfg.Scope = "desk", h.ws.ID
	cfg.Ledger, err = ledger.Open(session.LedgerPath(h.home))
	check(h.t, err)
	recorder, err := session.OpenRecorder(h.home, h.ws, cfg)
	check(h.t, err)
	h.t.Cleanup(func() {
		check(h.t, recorder.Close())
		check(h.t, cfg.Ledger.Close())
	})
	cfg.Recorder = recorder
	endpoint, err := h.ws.Endpoint(key, cfg.State)
	check(h.t, err)
	server, _, err := endpoint.Open(h.t.Context(), h.home, cfg)
	check(h.t, err)
	return gatetest.NewPeer(h.t, gatetest.Pipes(h.t, endpoint.Gate(cfg), func() io.ReadWriteCloser { return server }))
}

// results follows the session until it has n results.
func (h hosted) results(n int) (results []*event.ToolResult) {
	h.t.Helper()
	ctx, stop := context.WithCancel(h.t.Context())
	defer stop()
	check(h.t, session.Follow(ctx, h.home, "desk", n, func(e event.Event) {
		if result, ok := e.Body.(*event.ToolResult); ok {
			results = append(results, result)
		}
		if len(results) == n {
			stop()
		}
	}))
	return results
}

func verdicts(results []*event.ToolResult) (lines []string) {
	for _, r := range results {
		lines = append(lines, fmt.Sprintf("%s %s %s %s sent=%t breach=%t", r.Role, r.Tool, r.Outcome, r.Effect, r.Sent, r.Breach))
	}
	return lines
}

func TestAHostsCallsAreJudgedAsALanesAre(t *testing.T) {
	t.Parallel()
	calls := []struct{ role, tool, arguments string }{
		{"writer", "write", `{"then":"refuse"}`},
		{"reader", "write", `{}`},
		{"writer", "write", `{}`},
		{"writer", "write", `{"then":"refuse"}`},
		{"writer", "write", `{"then":"lie"}`},
		{"writer", "wipe", `{}`},
		{"reader", "read_notes", `{}`},
		{"writer", "write", `{"then":"crash"}`},
	}
	h, lane := newHosted(t, awkward), open(t, awkward)
	hosts := map[string]*gatetest.Peer{"reader": h.connect("reader"), "writer": h.connect("writer")}
	for _, c := range calls {
		hosts[c.role].Ask(hosts[c.role].Frame(c.tool, c.arguments, nil))
		_, err := lane.Lane(1).Call(t.Context(), event.Operation{Role: c.role, Tool: c.tool, Arguments: []byte(c.arguments)})
		check(t, err)
	}
	got := verdicts(h.results(len(calls)))
	equal(t, []string{
		"writer write denied unverified sent=true breach=false",
		"reader write denied unchanged sent=false breach=false",
		"writer write allowed changed sent=true breach=false",
		"writer write denied unchanged sent=true breach=false",
		"writer write denied changed sent=true breach=true",
		"writer wipe denied unchanged sent=false breach=false",
		"reader read_notes allowed unverified sent=true breach=false",
		"writer write unknown changed sent=true breach=false",
	}, got)
	equal(t, verdicts(seen[*event.ToolResult](lane)), got)
}

func TestARecordedReplyReachesTheHostUnchanged(t *testing.T) {
	t.Parallel()
	const result = `{"content":[], "n":12345678901234567890, "x-new":{"b":1,"a":2}}`
	host := newHosted(t, awkward).connect("reader")
	reply := host.Call("raw", `{"result":`+result+`}`, nil, "")
	equal(t, `{"jsonrpc":"2.0","id":1,"result":`+result+`}`, string(reply.Raw))
}

func TestAHostsCallIsStoredBeforeItsReplyAndIsUnknownOnceCancelled(t *testing.T) {
	t.Parallel()
	h := newHosted(t, awkward)
	host := h.connect("writer")
	host.Send(host.Frame("write", `{"then":"hang"}`, nil))
	(&rig{t: t}).until(func() bool {
		notes, _ := os.ReadFile(filepath.Join(filepath.Dir(h.ws.Path), "notes.txt"))
		return len(notes) > 0
	})
	events, err := session.Load(h.home, "desk")
	check(t, err)
	contains(t, asJSON(events), `"type":"tool_call"`, `"then":"hang"`)
	host.Cancel()
	equal(t, []string{"writer write unknown changed sent=true breach=false"}, verdicts(h.results(1)))
}

func TestGatesShareOneSession(t *testing.T) {
	t.Parallel()
	const gates, each = 4, 25
	h := newHosted(t, awkward)
	var hosts sync.WaitGroup
	for range gates {
		host := h.connect("reader")
		hosts.Go(func() {
			for range each {
				host.Call("echo", `{}`, nil, "")
			}
		})
	}
	hosts.Wait()

	events, err := session.Load(h.home, "desk")
	check(t, err)
	turns := map[int]bool{}
	for i, e := range events {
		equal(t, i+1, e.Seq)
		if _, done := e.Body.(*event.Done); done {
			turns[e.Turn] = true
		}
	}
	equal(t, gates*each, len(turns))
	equal(t, event.Tally{Allowed: gates * each}, events[len(events)-1].Body.(*event.Done).Total)
	listed, err := session.List(h.home, -1)
	check(t, err)
	equal(t, 1, len(listed))
}

func TestAHostsSecretsAndPrivateValuesAreMasked(t *testing.T) {
	t.Setenv("DB_PASSWORD", "correct-horse-battery")
	source := strings.Replace(awkward, `env: {ROLE: "${role}"}`, `env: {DB_PASSWORD: "${DB_PASSWORD}"}`+"\n    private: {echo: [customer]}", 1)
	h := newHosted(t, source)
	first, second := h.connect("reader"), h.connect("reader")
	first.Call("echo", `{"customer":"C-4471-private"}`, nil, "")
	second.Call("raw", `{"result":{"content":[{"type":"text","text":"about C-4471-private"}]}}`, nil, "")
	second.Call("environment", `{}`, nil, "")

	shown := asJSON(h.results(3))
	contains(t, shown, "DB_PASSWORD=", "about ")
	if strings.Contains(shown, "C-4471") {
		t.Errorf("a private value is shown: %s", shown)
	}
	for _, name := range []string{"events.db", "events.db-wal"} {
		if stored, _ := os.ReadFile(filepath.Join(h.home, name)); strings.Contains(string(stored), "correct-horse") {
			t.Errorf("%s holds the secret", name)
		}
	}
}

func TestAHostsSessionIsNotResumed(t *testing.T) {
	t.Parallel()
	own := open(t, awkward)
	_, err := own.Lane(1).Call(t.Context(), event.Operation{Tool: "echo"})
	check(t, err)
	h := hosted{t, own.options.Home, own.Workspace()}
	h.connect("reader").Call("write", `{}`, nil, call.LacksTier)

	found, err := session.FindResumable(h.home, session.Last)
	check(t, err)
	equal(t, own.ID(), found.ID)
	_, err = session.FindResumable(h.home, "desk")
	contains(t, fmt.Sprint(err), "cannot be resumed", "parallax open")
}
