//go:build interop && unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn/wire"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/modeltest"
)

var ticketOutcome = regexp.MustCompile(`Created T-\d+\.|AUTHZ_DENIED: [^"]*`)

// wholeReplies is [programModel] for the frameworks, which do not stream. It speaks Messages and Responses.
func wholeReplies(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A short body gets a wrong reply, which fails the test.
	tool, arguments := "transfer_to_ticket_agent", `{}`
	if bytes.Contains(wire.Get(body, "tools"), []byte("create_ticket")) {
		tool, arguments = "create_ticket", `{"title":"SCIM","body":"Limits."}`
	}
	block := fmt.Sprintf(`{"type":"tool_use","id":"%s_1","name":%[1]q,"input":%s}`, tool, arguments)
	item := fmt.Sprintf(`{"type":"function_call","call_id":"%s_1","name":%[1]q,"arguments":%q}`, tool, arguments)
	if outcome := ticketOutcome.Find(body); outcome != nil {
		text := "It said: " + string(outcome)
		block = fmt.Sprintf(`{"type":"text","text":%q}`, text)
		item = fmt.Sprintf(`{"type":"message","id":"m","role":"assistant","status":"completed","content":[{"type":"output_text","text":%q,"annotations":[]}]}`, text)
	}
	w.Header().Set("Content-Type", "application/json")
	if model.APIOf(r.URL.Path) == model.Responses {
		fmt.Fprintf(w, `{"id":"r","object":"response","status":"completed","output":[%s]}`, item)
		return
	}
	fmt.Fprintf(w, `{"id":"m","type":"message","role":"assistant","model":"claude-opus-4-8","content":[%s],`+
		`"stop_reason":"end_turn","usage":{"input_tokens":100,"output_tokens":10}}`, block)
}

// frameworkProgram returns a workspace that runs a script of testdata/program, that script's command, and the environment for both.
func frameworkProgram(t testing.TB, name string) (workspace string, command, env []string) {
	script, err := filepath.Abs(filepath.Join("testdata/program", name))
	if err != nil {
		t.Fatal(err)
	}
	models := httptest.NewServer(http.HandlerFunc(wholeReplies))
	t.Cleanup(models.Close)
	env = []string{"LANGSMITH_TRACING=false", "OPENAI_AGENTS_DISABLE_TRACING=1", "ANTHROPIC_API_URL=", "OPENAI_API_BASE="}
	for name, value := range modeltest.Env(models.URL) {
		env = append(env, name+"="+value)
	}
	python := filepath.Join(os.Getenv("PARALLAX_INTEROP"), "frameworks/bin/python")
	workspace = fmt.Sprintf(`app: {command: %q, args: [%q, "${request}"], role: reader, env: {QUEUE: "${state}", %s}}`, python, script, byURL)
	return workspace + orbitServer, []string{python, script}, env
}

func TestFrameworksRunUnderTwoRoles(t *testing.T) {
	// The graph's own connection names the role writer.
	for name, roles := range map[string]string{"graph.py": "designed,reader", "handoffs.py": "writer,reader"} {
		t.Run(name, func(t *testing.T) {
			s := newSeat(t)
			workspace, _, env := frameworkProgram(t, name)
			s.env = append(s.env, env...)
			s.write("parallax.yaml", workspace)
			s.wantSteps(bothLanes, "compare", ticketRequest, "--roles", roles)
			s.wantTickets(1)
			s.want(0, nil, "export", "--format", "jsonl")
			if reused := bytes.Count([]byte(s.read("transcripts/*.jsonl")), []byte(`"reused":true`)); reused != 2 {
				t.Errorf("the second lane reused %d replies, want the hand-off and the call", reused)
			}
		})
	}
}

// BenchmarkProgramLanes reports each lane's time as a multiple of the LangGraph program's alone. The model answers at once,
// which is the worst case for that ratio.
func BenchmarkProgramLanes(b *testing.B) {
	h := newHost(b)
	workspace, command, env := frameworkProgram(b, "graph.py")
	if err := os.WriteFile(filepath.Join(h.dir, "app.yaml"), []byte(workspace), 0o600); err != nil {
		b.Fatal(err)
	}
	run := func(cmd *exec.Cmd) []byte {
		cmd.Env = append(append(os.Environ(), env...), "PARALLAX_HOME="+h.home(), "QUEUE="+filepath.Join(h.dir, "queue"))
		out, err := cmd.Output()
		if err != nil || !bytes.Contains(out, []byte("It said: Created")) {
			b.Fatalf("%v\n%s", err, out)
		}
		return out
	}
	var alone float64
	lanes := map[int]float64{}
	for b.Loop() {
		started := time.Now()
		run(exec.Command(command[0], command[1], ticketRequest))
		alone += time.Since(started).Seconds() * 1000
		events, err := event.Read(bytes.NewReader(run(h.command("-c", "app.yaml", "compare", ticketRequest, "--roles", "writer,reader", "--json"))))
		if err != nil {
			b.Fatal(err)
		}
		for _, e := range events {
			if done, ok := e.Body.(*event.Done); ok {
				lanes[e.Lane] += done.Millis
			}
		}
	}
	b.ReportMetric(alone/float64(b.N), "ms-alone")
	b.ReportMetric(lanes[1]/alone, "x-first-lane")
	b.ReportMetric(lanes[2]/alone, "x-second-lane")
}
