package review

import (
	"cmp"
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/access"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/sanitize"
)

// maxPolicyCalls bounds the calls that are made in search of one example of a rule, and those of one mixed tool by one caller.
const maxPolicyCalls = 6

// policyCalls are real calls that show what the tiers cannot: each rule at work, and what each account behind a mixed tool can do.
type policyCalls struct {
	rules []ruleCalls
	mixed []*event.ToolResult
}

// ruleCalls has a call on each side of a rule. Either is nil where none was found.
type ruleCalls struct {
	policy.Statement
	allowed, denied *event.ToolResult
}

func (r ruleCalls) reason() string { return cmp.Or(r.Reason(), r.Title+", which gives no @reason") }

func (r ruleCalls) shown() bool { return r.allowed != nil && r.denied != nil }

// tryPolicy makes those calls, and writes to no live server.
func (l lab) tryPolicy() (calls policyCalls, err error) {
	l.options.Live = nil
	r, err := l.try(func(x *experiment) Judgement {
		for _, rule := range x.Rules.Statements() {
			calls.rules = append(calls.rules, x.tryRule(rule))
		}
		return Judgement{}
	})
	if err != nil {
		return policyCalls{}, err
	}
	for i, rule := range calls.rules {
		calls.rules[i].allowed, calls.rules[i].denied = r.recorded(rule.allowed), r.recorded(rule.denied)
	}
	calls.mixed, err = l.tryMixed()
	return calls, err
}

// recorded returns the run's own event for a result, or nil. Only that is fit to leave this machine.
func (r run) recorded(made *event.ToolResult) *event.ToolResult {
	return first(rig.Bodies[*event.ToolResult](r.events), func(own *event.ToolResult) bool { return made != nil && own.ID == made.ID })
}

func (t *target) operation(who call.Principal) call.Operation {
	return call.Operation{Principal: who, Capability: t.Capability, Arguments: t.Arguments}
}

// tryRule looks among the team's own calls first, and then among those with an argument moved to either side of the rule's constants.
func (x *experiment) tryRule(rule policy.Statement) ruleCalls {
	found := ruleCalls{Statement: rule}
	if x.open() == nil {
		return found
	}
	state := x.opened.StateLocation()
	covered := filter(x.candidates, func(t *target) bool {
		return slices.ContainsFunc(x.Principals, func(who call.Principal) bool { return rule.Applies(t.operation(who), t.Tier) })
	})
	for _, t := range covered[:min(len(covered), rig.MaxControls)] {
		for _, boundary := range x.Rules.Boundaries(rule, t.Capability) {
			if len(boundary.Path) == 1 {
				covered = append(covered, mapped(boundary.Values, func(value any) *target { return t.with(boundary.Path[0], value) })...)
			}
		}
	}
	var forbidden []*target
	for _, e := range x.Workspace.Examples {
		for _, row := range x.Find(e.Server, e.Tool) {
			if !e.Allow {
				forbidden = append(forbidden, &target{Sample: rig.NewSample(row, rig.FromExample, redact.Strings(e.Arguments, state.Expand))})
			}
		}
	}

	rules, callers := x.Rules.InState(state), x.Principals
	found.denied = x.firstCall(rules, slices.Concat(forbidden, covered), callers, func(o call.Outcome, cause call.Cause, by string) bool {
		return o == call.Denied && cause == call.ByRule && by == rule.Citation
	})
	if found.denied != nil {
		callers = slices.Concat([]call.Principal{found.denied.Principal()}, callers)
	}
	found.allowed = x.firstCall(rules, covered, callers, func(o call.Outcome, _ call.Cause, _ string) bool { return o == call.Allowed })
	return found
}

// firstCall makes only calls that the policy is expected to decide as wanted, and returns the first that ends so, or nil.
func (x *experiment) firstCall(rules *policy.Policy, targets []*target, callers []call.Principal, wanted func(call.Outcome, call.Cause, string) bool) *event.ToolResult {
	made := 0
	for _, who := range callers {
		for _, t := range targets {
			d := rules.Decide(t.operation(who))
			if made == maxPolicyCalls || !wanted(d.Outcome(), d.Cause, d.Rule) || x.Withheld(t.Sample, nil) != "" {
				continue
			}
			made++
			if r := x.call(t.As(who)); wanted(r.Outcome, r.Cause, r.Rule) {
				return r
			}
		}
	}
	return nil
}

// tryMixed takes a fresh copy of the state after each change, or a write that repeats an earlier one would seem to change nothing.
func (l lab) tryMixed() (results []*event.ToolResult, err error) {
	for pending := l.mixedCalls(); len(pending) > 0 && err == nil; {
		var made []*event.ToolResult
		var r run
		r, err = l.try(func(x *experiment) Judgement {
			for len(pending) > 0 && !slices.ContainsFunc(made, changed) {
				made, pending = append(made, x.call(pending[0])), pending[1:]
			}
			return Judgement{}
		})
		results = append(results, mapped(made, r.recorded)...)
	}
	return filter(results, func(r *event.ToolResult) bool { return r != nil }), err
}

// mixedCalls lists the team's own calls of each mixed tool under every identity: first those that may only read, which should change nothing.
func (l lab) mixedCalls() (calls []event.Operation) {
	written := filter(l.candidates, func(t *target) bool {
		return t.Tier == call.Mixed && t.Source != rig.MadeUp && l.Workspace.Disposable(t.Server)
	})
	for _, readOnly := range []bool{true, false} {
		for row, targets := range grouped(written, func(t *target) *access.Row { return t.Row }) {
			var distinct []*target
			for _, alike := range grouped(targets, func(t *target) string { return sanitize.Compact(t.Arguments) }) {
				distinct = append(distinct, alike[0])
			}
			for _, who := range l.Workspace.Identities() {
				if cell := row.Cells[who]; cell.Allowed && cell.ReadOnly == readOnly {
					calls = append(calls, mapped(distinct[:min(len(distinct), maxPolicyCalls)], func(t *target) event.Operation { return t.As(who) })...)
				}
			}
		}
	}
	return calls
}
