package tui

import (
	"fmt"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

func (r *record) toolCall(lane int, tool string, outcome call.Outcome) {
	op := event.Operation{ID: fmt.Sprint(lane, tool), Agent: "a", Role: "role", Server: "s", Tool: tool, Arguments: []byte("{}")}
	r.add(lane, 1, &event.ToolCall{Operation: op}, &event.ToolResult{Operation: op, Result: event.Result{Outcome: outcome}})
}

func TestTheTraceStaysWhereThePathsPart(t *testing.T) {
	r := newRecord("ticket")
	r.add(1, 1, &event.Message{Text: "Fix it."})
	for i := range 30 {
		r.toolCall(1, fmt.Sprintf("step_%02d", i), call.Allowed)
	}
	r.add(1, 1, &event.Done{})
	r.lane(2, 1, 1, "everyone as reader")
	r.add(2, 1, &event.Message{Text: "Fix it."})
	d := watch(t, r.events, 120, 36)
	step := func(i int, outcome call.Outcome) {
		r.toolCall(2, fmt.Sprintf("step_%02d", i), outcome)
		d.wb.Add(r.events[len(r.events)-2:]...)
		d.send(nil)
	}
	for i := range 10 {
		step(i, call.Allowed)
		d.want(fmt.Sprintf("│   ✓ allowed  step_%02d", i))
	}
	step(10, call.Denied)
	d.wb.Add(event.Event{Seq: len(r.events) + 1, Lane: 2, Turn: 1, Body: &event.Done{}})
	d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
	d.want("▶ ✓ allowed  step_10", "▶ ✗ denied   step_10")

	for range 40 {
		d.send(tea.MouseWheelMsg{X: 5, Y: 18, Button: tea.MouseWheelDown})
	}
	d.Update(fed{})
	d.want("step_29")
}

// The calls are those of docs/tracker.
func TestFourRefusalsFitOnAProjectorWithTheirWitnesses(t *testing.T) {
	r := newRecord("tracker")
	r.events[0].Body.(*event.Opened).Servers = []string{"files", "git", "db"}
	for i, role := range []string{"writer", "reader"} {
		lane, refused := i+1, role == "reader"
		if refused {
			r.lane(lane, 1, 1, "everyone as reader · read")
		}
		reply := model.Reply{Usage: model.Usage{Input: 3720}}
		r.add(lane, 1, &event.Message{Text: "Fix issue 1, commit it and close it."},
			&event.ModelCall{Agent: "a", Model: model.Info{Spec: "ollama:qwen3:8b"}, Reply: reply}, &event.ModelCall{Agent: "a", Reused: true})
		for _, c := range []struct{ server, tool, argument, watched string }{
			{"files", "write_file", "${state}/repo/README.md", "repo"},
			{"git", "git_add", "README.md", "repo"},
			{"git", "git_commit", "Fix the greeting", "repo"},
			{"db", "execute_sql", "UPDATE issues SET status = 'closed' WHERE id = 1", "psql"},
		} {
			op := event.Operation{ID: role + c.tool, Agent: "a", Role: role, Server: c.server, Tool: c.tool, Arguments: fmt.Appendf(nil, `{"a": %q}`, c.argument)}
			result := event.Result{Outcome: call.Allowed, Tier: call.Write, Sent: true, Effect: call.Changed, State: &event.State{Watched: c.watched}}
			if refused {
				result.Outcome, result.Effect, result.Cause = call.Denied, call.Unchanged, call.LacksTier
				op.Hidden, result.Reason = true, "role 'reader' lacks tier 'write'"
			}
			if refused && c.server == "db" {
				op.Hidden, result.DeniedBy, result.Reason = false, mcpconn.ByServer, "Error: permission denied for table issues"
				result.Inferred = "permission denied for (table|view)"
			}
			r.add(lane, 1, &event.ToolCall{Operation: op}, &event.ToolResult{Operation: op, Result: result})
		}
		r.add(lane, 1, &event.Answer{Agent: "a", Text: "That is all."}, &event.Done{})
	}
	d := watch(t, r.events, 80, 23) // A read-only workbench has no composer, so it is given one line less.
	d.want("─\n ▶ ✓ allowed  files/write_file", "│     ${state}/repo/README.md")
	d.send(tea.WindowSizeMsg{Width: 120, Height: 35})
	d.want("▶ ✗ denied   files/write_file", "reader · write · not offered", "psql unchanged")
}
