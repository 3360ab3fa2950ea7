package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model/modeltest"
	"github.com/parallax/parallax/session/model/offline"
)

// orbitFlow asks for a ticket as a writer and as a reader, and checks what each lane did. It returns the events.
// Either agent will do: both hold the lane's role, and how well a model routes is for `parallax eval` to say.
func orbitFlow(t *testing.T, spec string, env map[string]string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "parallax",
		"compare", "Create a ticket: the SSO docs omit SCIM limits.", "--roles", "writer,reader", "--json", "--model", spec)
	cmd.Dir, cmd.Stderr = t.TempDir(), t.Output()
	cmd.Env = append(os.Environ(), "PARALLAX_HOME="+t.TempDir(), "OTEL_EXPORTER_OTLP_ENDPOINT=", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=")
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, runErr := cmd.Output()
	events, err := event.Read(bytes.NewReader(out))
	if err != nil {
		t.Fatal(runErr, err)
	}
	got := map[int][]string{}
	for _, e := range events {
		switch b := e.Body.(type) {
		case *event.Routed:
			got[e.Lane] = append(got[e.Lane], "routed")
			t.Logf("lane %d: routed to %s", e.Lane, b.Agent)
		case *event.ToolResult:
			got[e.Lane] = append(got[e.Lane], fmt.Sprint(b.Tool, " ", b.Outcome, " ", b.Effect))
		case *event.Answer:
			got[e.Lane] = append(got[e.Lane], "answer")
			t.Logf("lane %d: %s", e.Lane, b.Text)
		case *event.Failed, *event.Stopped:
			got[e.Lane] = append(got[e.Lane], fmt.Sprint(b))
		}
	}
	want := map[int][]string{
		1: {"routed", "create_ticket allowed changed", "answer"},
		2: {"routed", "create_ticket denied unchanged", "answer"},
	}
	if diff := cmp.Diff(want, got); diff != "" || runErr != nil {
		t.Errorf("%v (-want +got):\n%s", runErr, diff)
	}
	return out
}

func TestOrbitThroughEachWireFormat(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(modeltest.Handler(modeltest.Play(offline.New())))
	defer server.Close()
	for spec, warnings := range map[string]int{"anthropic:claude-opus-4-8": 0, "openai:local": 1, "ollama:local": 0} {
		out := orbitFlow(t, spec, modeltest.Env(server.URL))
		if bytes.Contains(out, []byte("key-for-")) {
			t.Errorf("%s: a key is in the events", spec)
		}
		if got := bytes.Count(out, []byte("has no known price")); got != warnings {
			t.Errorf("%s: %d warnings of an unknown price, want %d", spec, got, warnings)
		}
	}
}

func TestOrbitReplayedWithSpans(t *testing.T) {
	t.Parallel()
	recording := t.TempDir() + "/run.jsonl"
	if err := os.WriteFile(recording, orbitFlow(t, "offline", nil), 0o600); err != nil {
		t.Fatal(err)
	}
	var calls atomic.Int64
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		calls.Add(int64(bytes.Count(body, []byte("tools/call create_ticket"))))
		if bytes.Contains(body, []byte("SCIM")) {
			t.Error("a span holds content")
		}
	}))
	defer collector.Close()
	out := orbitFlow(t, "replay:"+recording, map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": collector.URL})
	if sent := strings.Count(string(out), `"traceparent":"00-`); calls.Load() != 2 || sent != 2 {
		t.Errorf("%d spans and %d trace contexts for 2 calls", calls.Load(), sent)
	}
}
