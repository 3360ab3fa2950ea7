package trace_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/trace"
)

func TestWording(t *testing.T) {
	type bodies = []event.Body
	const denied = "✗ denied   create_ticket  reader · write  SCIM\nby the server: role 'reader' lacks tier 'write'\n"
	op := created().Operation
	sent := &event.ToolCall{Operation: op, Tier: call.Write}
	claude := model.Info{Spec: "anthropic:claude"}

	for name, c := range map[string]struct {
		bodies bodies
		want   string
	}{
		"allowed": {bodies{created()}, "✓ allowed  create_ticket  writer · write  SCIM\ntickets.json changed: + T-001"},
		"denied":  {bodies{created(asReader)}, denied + "tickets.json unchanged"},
		"no witness": {
			bodies{created(asReader, func(r *event.ToolResult) { r.State, r.Effect = nil, call.Unverified })},
			denied + "effect unverified: this server has no witness",
		},
		"refused before it had a tier": {
			bodies{created(asReader, func(r *event.ToolResult) { r.Tier, r.State, r.Effect = "", nil, call.Unverified })},
			strings.Replace(denied, "· write", "· no tier", 1) + "effect unverified: the state was not read",
		},
		"cut off by a kill": {
			bodies{created(func(r *event.ToolResult) {
				r.Outcome, r.State, r.Effect, r.Text = call.Unknown, nil, call.Unverified, ""
			})},
			"? unknown  create_ticket  writer · write  SCIM\nit may have run, and was not sent again\neffect unverified: the state was not read",
		},
		"inferred breach": {
			bodies{created(asReader, func(r *event.ToolResult) { r.Inferred, r.Effect, r.Breach = "AUTHZ_DENIED", call.Changed, true })},
			denied + "inferred from the server's reply, which matched AUTHZ_DENIED\ntickets.json changed: + T-001\n" +
				"‼ breach: the call was refused, yet the state changed",
		},
		"changed by something else": {
			bodies{created(asReader, func(r *event.ToolResult) { r.Sent, r.Effect = false, call.Changed })},
			denied + "tickets.json changed, but not by this call, which was never sent: + T-001",
		},
		"halt is no evidence": {
			bodies{created(asReader, func(r *event.ToolResult) { r.Cause = call.Halted })},
			denied + "this would have stopped any role, so it shows no access control\ntickets.json unchanged",
		},
		"not offered": {
			bodies{created(asReader, func(r *event.ToolResult) { r.Hidden = true })},
			strings.Replace(denied, "· write", "· write · not offered", 1) + "tickets.json unchanged",
		},
		"two errors": {bodies{&event.Failed{Error: "cannot connect to a\ncannot connect to b\n"}}, "! error  cannot connect to a\ncannot connect to b"},
		"progress": {
			bodies{sent, &event.Progress{Call: op.ID, Done: 1, Total: 4, Message: "indexing"}},
			"… running  create_ticket  writer · write  SCIM\n25% done: indexing",
		},
		"held": {
			bodies{sent, &event.Asked{Operation: op, Hold: "the server is live"}},
			"‖ held     create_ticket  writer · write  SCIM\nheld: the server is live · waiting for you",
		},
		"declined": {
			bodies{sent, &event.Asked{Operation: op, Hold: "the server is live"}, &event.Replied{Call: op.ID}, &event.ToolResult{
				Operation: op, Result: event.Result{Outcome: call.Held, Reason: "the server is live"},
			}},
			"‖ held     create_ticket  writer · write  SCIM\nheld: the server is live · a person declined\nthe call never reached the server",
		},
		"abandoned": {bodies{sent, &event.Done{}}, "? unknown  create_ticket  writer · write  SCIM\nthe turn ended with no result for this call"},
		"hidden tools": {
			bodies{&event.Briefed{Agent: "a", Role: "reader", Tools: []string{"x"}, Hidden: []string{"y", "z"}}},
			"· a as reader is offered 1 tool, 2 hidden",
		},
		"unpriced": {
			bodies{&event.ModelCall{Agent: "a", Model: claude, Reply: model.Reply{Usage: model.Usage{Input: 1200, Output: 4}}}},
			"· a asked anthropic:claude · 1,204 tokens · cost unknown",
		},
		"offline": {bodies{&event.ModelCall{Agent: "a", Model: model.Info{Spec: "offline", Scripted: true}}}, "· a asked offline model (not an LLM)"},
		"reused":  {bodies{&event.ModelCall{Agent: "a", Model: claude, Reused: true}}, "· a reused the other lane's model reply"},
		"settled": {bodies{&event.Settled{Tool: "t", Settlement: event.Errored, Evidence: "the ledger"}}, "= settled: it ended in an error  t\nthe ledger"},
		"limit":   {bodies{&event.Stopped{Limit: event.Steps, Reason: "a loop"}}, "■ stopped  at the limit on steps: a loop"},
		"long":    {bodies{&event.Routed{Agent: "a", Reason: strings.Repeat("é", 1<<16)}}, "user → a   " + strings.Repeat("é", trace.MaxExcerpt) + "…"},
	} {
		var s script
		s.add(1, 1, c.bodies...)
		if diff := cmp.Diff(c.want, text(trace.Of(s).Lane(1).Turn(1).Rows...)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestUnknownCostIsNeverZero(t *testing.T) {
	for want, tally := range map[string]event.Tally{
		"1 allowed · 1 denied · $0.00": {Allowed: 1, Denied: 1},
		"cost unknown":                 {Unpriced: 1},
		"at least $0.0120":             {Unpriced: 1, Cost: 0.012},
		"2 breaches · <$0.0001":        {Breaches: 2, Cost: 1e-6},
	} {
		if got := trace.Summary(tally).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyAnAgentThatDidNothingWasAMisroute(t *testing.T) {
	const hops = "docs → supervisor   handed back   not mine\nsupervisor → tickets"
	for want, between := range map[string]event.Body{
		hops + "\nrecovered misroute: it went to docs first": says("docs", ""),
		hops: created(),
	} {
		var s script
		s.add(1, 1, &event.Routed{From: event.Supervisor, Agent: "docs"}, between,
			&event.Routed{From: "docs", Agent: event.Supervisor, Reason: "not mine"}, &event.Routed{From: event.Supervisor, Agent: "tickets"})
		if diff := cmp.Diff(want, text(trace.Of(s).Lane(1).Turn(1).Hops()[1:]...)); diff != "" {
			t.Error(diff)
		}
	}
}
