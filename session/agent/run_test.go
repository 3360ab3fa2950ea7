package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/workspace"
)

// fakeHost is a host whose model calls one tool and then answers.
type fakeHost struct {
	tools  []model.Tool
	result string
	// usage and cost are those of each reply.
	usage model.Usage
	cost  *float64

	requests []model.Request
	warnings []string
}

func (s *fakeHost) Record(body event.Body) (event.Body, error) { return body, nil }
func (s *fakeHost) Model(workspace.Agent) (model.Model, error) { return s, nil }
func (s *fakeHost) Info() model.Info                           { return model.Info{Spec: "openai:local"} }

func (s *fakeHost) WarnOnce(text string) error {
	s.warnings = append(s.warnings, text)
	return nil
}

func (s *fakeHost) Toolbox(context.Context, workspace.Agent) (Toolbox, error) {
	return Toolbox{Offered: s.tools}, nil
}

func (s *fakeHost) Permitted(context.Context, workspace.Agent, int) ([]string, error) {
	return nil, nil
}

func (s *fakeHost) Call(context.Context, workspace.Agent, model.Call) (*event.ToolResult, error) {
	return &event.ToolResult{Result: event.Result{Outcome: call.Allowed, Text: s.result}}, nil
}

func (s *fakeHost) Reply(_ context.Context, req model.Request, _ func(model.Delta)) (model.Reply, error) {
	s.requests = append(s.requests, req)
	reply := model.Reply{Message: model.Message{Text: "Done."}, Usage: s.usage, Cost: s.cost}
	if req.Messages[len(req.Messages)-1].From == model.User {
		reply.Message.Calls = []model.Call{{ID: "c", Name: "t", Arguments: json.RawMessage("{}")}}
	}
	return reply, nil
}

func (s *fakeHost) run(tb testing.TB, history []Exchange) error {
	s.requests = nil
	turn := NewTurn(workspace.Team{Agents: []workspace.Agent{{Name: "a"}}, Limits: workspace.DefaultLimits()}, history)
	turn.Apply(&event.Message{Text: "Go."})
	return turn.Run(tb.Context(), s)
}

func TestAnUnknownCostIsWarnedOfAndTheTokenLimitHolds(t *testing.T) {
	for _, c := range []struct {
		fakeHost
		warning, stop string
	}{
		{fakeHost{usage: model.Usage{Input: 9}, cost: new(0.0)}, "", "<nil>"},
		{fakeHost{usage: model.Usage{Input: 300_000}}, "openai:local has no known price, so limits.cost_usd cannot stop it", "stopped (tokens)"},
		{fakeHost{}, "openai:local reports no usage, so limits.cost_usd cannot stop it", "<nil>"},
	} {
		err := c.run(t, nil)
		said := strings.Join(slices.Compact(c.warnings), "\n")
		if !strings.HasPrefix(said, c.warning) || (said == "") != (c.warning == "") || !strings.HasPrefix(fmt.Sprint(err), c.stop) {
			t.Errorf("warned %q and ended with %v, want %q and %s", said, err, c.warning, c.stop)
		}
	}
}

func TestToolsThatAloneAreOverTheLimitAreNamedAsTheCause(t *testing.T) {
	s := fakeHost{tools: slices.Repeat([]model.Tool{{Name: "t", Description: strings.Repeat("word ", 60)}}, 5000)}
	if err := s.run(t, nil); !strings.Contains(fmt.Sprint(err), "most of it describes 5000 tools, so narrow") || s.requests != nil {
		t.Errorf("got %v after %d requests", err, len(s.requests))
	}
}

func conversation(turns int) []Exchange {
	return slices.Repeat([]Exchange{{"Is SAML supported?", "Yes, on the Team plan."}}, turns)
}

func prose(bytes int) string {
	const line = "The agent reads each page of the guide, and you can run it now.\n"
	return strings.Repeat(line, bytes/len(line))
}

func TestARequestStaysSmallWhateverCameBefore(t *testing.T) {
	s := fakeHost{result: prose(10 << 20)}
	if err := s.run(t, conversation(10_000)); err != nil {
		t.Fatal(err)
	}
	last := s.requests[1]
	if text := last.Messages[len(last.Messages)-1].Text; tokens(last) > 32_000 || !strings.HasSuffix(text, "the first 32768 of 10485760 bytes.]") {
		t.Errorf("about %d tokens were sent, ending in %q", tokens(last), text[len(text)-60:])
	}
}

func TestAModelIsToldOfADenialInTheGatesWords(t *testing.T) {
	told := Report(model.Call{}, &event.ToolResult{Result: event.Result{Outcome: call.Denied, Reason: "no"}})
	if told.Text != call.DeniedMarker+": no" || !told.IsError {
		t.Errorf("got %+v", told)
	}
}

func TestAModelIsToldWhenAFailedCallChangedTheState(t *testing.T) {
	for effect, want := range map[call.Effect]bool{call.Changed: true, call.Unchanged: false} {
		told := Report(model.Call{}, &event.ToolResult{Result: event.Result{Outcome: call.Failed, Sent: true, Text: "oops", Effect: effect}})
		if strings.Contains(told.Text, "The state changed") != want {
			t.Errorf("with the state %s it is told %q", effect, told.Text)
		}
	}
}

// BenchmarkTurn is the loop alone, with no store, server or provider.
func BenchmarkTurn(b *testing.B) {
	for _, c := range []struct{ turns, bytes int }{{0, 100}, {1000, 100}, {10_000, 100}, {0, 1 << 20}, {0, 10 << 20}} {
		b.Run(fmt.Sprintf("%d turns before, a result of %d bytes", c.turns, c.bytes), func(b *testing.B) {
			s, history := fakeHost{result: prose(c.bytes), cost: new(0.0)}, conversation(c.turns)
			for b.Loop() {
				if err := s.run(b, history); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestOnlyAPolicysRefusalIsCalledFinal(t *testing.T) {
	for cause, final := range map[call.Cause]bool{call.LacksTier: true, call.ByRule: true, call.BadArguments: false, call.UnknownTool: false} {
		told := advised(model.Call{}, &event.ToolResult{Result: event.Result{Outcome: call.Denied, Cause: cause, Reason: "no"}})
		if !strings.HasPrefix(told.Text, "AUTHZ_DENIED: no") || strings.Contains(told.Text, "Do not try it again") != final {
			t.Errorf("%s: the model is told %q", cause, told.Text)
		}
	}
}
