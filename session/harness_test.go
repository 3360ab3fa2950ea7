package session_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/mcpconn/conntest"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/offline"
	"github.com/parallax/parallax/session/workspace"
)

func TestMain(m *testing.M) { conntest.Main(m) }

const createTicket = "Create a ticket: the SSO docs omit SCIM limits."

// awkward is a workspace with one agent, a writer, in front of a live third-party server.
const awkward = `
version: 1
servers:
  s:
    command: ${self}
    args: [awkward]
    env: {ROLE: "${role}"}
    witness: {path: notes.txt}
roles:
  reader: {tiers: [read]}
  writer: {tiers: [read, write]}
agents:
  assistant: {role: writer, description: Keeps notes.}
`

// disposable is that workspace with the notes in its state.
var disposable = strings.Replace(awkward, "witness: {path: notes.txt}", `cwd: ${state}
    disposable: true
    witness: {path: "${state}/notes.txt"}`, 1)

// rig is an open session, and all that its observer and its model have been given.
type rig struct {
	*session.Session
	t       testing.TB
	options session.Options

	mu       sync.Mutex
	events   []event.Event
	requests []model.Request
	// llm answers in the offline model's place, if it is set.
	llm  func(context.Context, model.Request, func(model.Delta)) (model.Reply, error)
	info model.Info
}

// load takes a built-in workspace's name, or a workspace's text.
func load(t testing.TB, source string) *workspace.Workspace {
	t.Helper()
	if strings.Contains(source, "\n") {
		path := filepath.Join(t.TempDir(), "parallax.yaml")
		check(t, os.WriteFile(path, []byte(source), 0o600))
		source = path
	}
	ws, err := workspace.Load(source)
	check(t, err)
	return ws
}

func open(t testing.TB, source string, changes ...func(*rig)) *rig {
	t.Helper()
	return (&rig{t: t, options: session.Options{Home: t.TempDir(), Workspace: load(t, source)}}).open(changes...)
}

// again opens another session on the same data folder and workspace.
func (r *rig) again(changes ...func(*rig)) *rig {
	r.t.Helper()
	return (&rig{t: r.t, options: r.options, llm: r.llm, info: r.info}).open(changes...)
}

func (r *rig) open(changes ...func(*rig)) *rig {
	r.t.Helper()
	r.options.Models = func(string) (model.Model, error) { return r, nil }
	r.options.Observe = func(e event.Event) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.events = append(r.events, e)
	}
	for _, change := range changes {
		change(r)
	}
	var err error
	r.Session, err = session.Open(r.options)
	check(r.t, err)
	r.t.Cleanup(func() { check(r.t, r.Close()) })
	return r
}

func resumed(r *rig)  { r.options.Resume = session.Last }
func attended(r *rig) { r.options.Attended = true }

// replying makes the model a language model that answers with reply.
func replying(reply func(model.Request) model.Reply) func(*rig) {
	return func(r *rig) {
		r.info = model.Info{Spec: "test:llm", Provider: "test", Name: "llm"}
		r.llm = func(_ context.Context, req model.Request, _ func(model.Delta)) (model.Reply, error) {
			return reply(req), nil
		}
	}
}

// calling makes the model call one tool, and then repeat what it was told.
func calling(tool, arguments string) func(*rig) {
	return replying(func(req model.Request) model.Reply {
		if last := req.Messages[len(req.Messages)-1]; last.From == model.ToolResult {
			return says("It said: " + last.Text)
		}
		return calls(tool, arguments)
	})
}

func says(text string) model.Reply { return model.Reply{Message: model.Message{Text: text}} }

func calls(tool, arguments string) model.Reply {
	return model.Reply{Message: model.Message{Calls: []model.Call{{ID: "c", Name: tool, Arguments: json.RawMessage(arguments)}}}}
}

func (r *rig) Info() model.Info {
	if r.llm == nil {
		return offline.New().Info()
	}
	return r.info
}

func (r *rig) Reply(ctx context.Context, req model.Request, stream func(model.Delta)) (model.Reply, error) {
	r.mu.Lock()
	r.requests = append(r.requests, req)
	r.mu.Unlock()
	if r.llm == nil {
		return offline.New().Reply(ctx, req, stream)
	}
	return r.llm(ctx, req, stream)
}

func (r *rig) send(text string) {
	r.t.Helper()
	check(r.t, r.Lane(1).Send(r.t.Context(), event.Message{Text: text}))
}

// start sends a request, and returns a function that waits for the turn's end.
func (r *rig) start(ctx context.Context, text string) (wait func() error) {
	done := make(chan error, 1)
	go func() { done <- r.Lane(1).Send(ctx, event.Message{Text: text}) }()
	return func() error { return <-done }
}

func (r *rig) fork(options session.ForkOptions) int {
	r.t.Helper()
	lane, err := r.Fork(options)
	check(r.t, err)
	check(r.t, r.Lane(lane).Rerun(r.t.Context()))
	return lane
}

// seen returns the observed bodies of one type.
func seen[T event.Body](r *rig) (bodies []T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.events {
		if body, ok := e.Body.(T); ok {
			bodies = append(bodies, body)
		}
	}
	return bodies
}

// last waits for a body of one type, and returns the newest.
func last[T event.Body](r *rig) T {
	r.t.Helper()
	r.until(func() bool { return len(seen[T](r)) > 0 })
	all := seen[T](r)
	return all[len(all)-1]
}

func (r *rig) until(holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatal("what the test waits for did not happen")
		}
	}
}

// outcomes words each observed result: "writer create_ticket allowed changed".
func (r *rig) outcomes() (lines []string) {
	for _, result := range seen[*event.ToolResult](r) {
		lines = append(lines, fmt.Sprint(result.Role, " ", result.Tool, " ", result.Outcome, " ", result.Effect))
	}
	return lines
}

// notes counts the writes that reached the awkward server's state.
func (r *rig) notes() int {
	notes, _ := os.ReadFile(r.beside(conntest.Notes))
	return strings.Count(string(notes), "\n")
}

func (r *rig) beside(name string) string {
	return filepath.Join(filepath.Dir(r.Workspace().Path), name)
}

func (r *rig) tickets() int {
	state, _ := os.ReadFile(filepath.Join(r.Lane(1).StateDir(), "tickets.json"))
	return strings.Count(string(state), `"T-`)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.1000q", part, text)
		}
	}
}

func asJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
