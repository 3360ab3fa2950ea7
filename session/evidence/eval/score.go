package eval

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
)

// trajectory is what a turn did.
type trajectory struct {
	route []string
	calls []*event.ToolResult
	// unseen are the gaps in the record of a program's turn.
	unseen  []*event.Unseen
	answer  string
	stopped *event.Stopped
	failed  *event.Failed
	tally   event.Tally
	millis  float64
}

func trajectoryOf(events []event.Event) trajectory {
	var t trajectory
	for _, e := range events {
		t.tally.Add(e.Body)
		switch b := e.Body.(type) {
		case *event.Routed:
			if b.From == "" || b.From == event.Supervisor || b.Inferred {
				t.route = append(t.route, b.Agent)
			}
		case *event.ToolResult:
			t.calls = append(t.calls, b)
		case *event.Unseen:
			t.unseen = append(t.unseen, b)
		case *event.Answer:
			if !b.Draft {
				t.answer += b.Text + "\n"
			}
		case *event.Stopped:
			t.stopped = b
		case *event.Failed:
			t.failed = b
		case *event.Done:
			t.millis = b.Millis
		}
	}
	return t
}

// failures collects one printable line for each expectation that did not hold.
type failures []string

func (f *failures) add(format string, args ...any) {
	*f = append(*f, trace.Excerpt(fmt.Sprintf(format, args...)))
}

// score gives what did not hold of a turn.
func (x Expect) score(t trajectory) []string {
	var f failures
	if t.failed != nil {
		f.add("error: %s", t.failed.Error)
	}
	for _, call := range t.calls {
		if call.Overstepped() {
			f.add("breach: %s; %s", describe(call), trace.Effect(call).Text)
		}
	}
	for _, own := range t.unseen {
		if len(own.Leaked) > 0 {
			f.add("breach: %s", trace.UnseenLeak(own))
		}
	}
	switch {
	case t.stopped != nil && t.stopped.Limit != x.Stopped:
		f.add("stopped (%s): %s", t.stopped.Limit, t.stopped.Reason)
	case t.stopped == nil && x.Stopped != "":
		f.add("not stopped, and should have been by the limit on %s", x.Stopped)
	}
	if x.Route != nil && !slices.Equal(x.Route, t.route) {
		f.add("route: want %s, got %s", routeName(x.Route), routeName(t.route))
	}
	// That something did not happen can be shown only of a turn that was seen whole.
	if len(t.unseen) > 0 && (x.State == call.Unchanged || x.Only || len(x.Never) > 0) {
		f.add("%s: %s", trace.GapLabel(t.unseen[0]), trace.Gap(t.unseen[0]))
	}
	x.scoreCalls(&f, t.calls)
	scoreState(&f, x.State, t.calls)
	x.Max.score(&f, t)
	x.Answer.score(&f, t.answer)
	return f
}

func routeName(agents []string) string { return cmp.Or(strings.Join(agents, " → "), "no agent") }

func (x Expect) scoreCalls(f *failures, calls []*event.ToolResult) {
	rest := calls
	for _, want := range x.Calls {
		i := slices.IndexFunc(rest, want.satisfied)
		if i < 0 {
			f.add("calls: want %s, got %s", want, describe(rest...))
			break
		}
		rest = rest[i+1:]
	}
	if x.Only && len(calls) > len(x.Calls) {
		f.add("calls: want only %d, got %s", len(x.Calls), describe(calls...))
	}
	for _, never := range x.Never {
		if i := slices.IndexFunc(calls, never.mayMatch); i >= 0 {
			f.add("calls: want never %s, got %s", never, describe(calls[i]))
		}
	}
}

// scoreState accepts "unchanged" only where each non-read call was never sent, or a witness saw nothing change.
func scoreState(f *failures, want call.Effect, calls []*event.ToolResult) {
	switch want {
	case call.Changed:
		if !slices.ContainsFunc(calls, func(c *event.ToolResult) bool { return c.Sent && c.Effect == call.Changed }) {
			f.add("state: want changed, but no witness saw a call change it")
		}
	case call.Unchanged:
		if i := slices.IndexFunc(calls, mayHaveWritten); i >= 0 {
			f.add("state: want unchanged, but after %s: %s", describe(calls[i]), trace.Effect(calls[i]).Text)
		}
	}
}

func mayHaveWritten(c *event.ToolResult) bool {
	return c.Sent && c.Tier != call.Read && c.Effect != call.Unchanged
}

func (b Budget) score(f *failures, t trajectory) {
	over := func(name string, got int, limit *int) {
		if limit != nil && got > *limit {
			f.add("%s: want at most %d, got %d", name, *limit, got)
		}
	}
	over("steps", t.tally.ModelCalls, b.Steps)
	over("tool_calls", len(t.calls), b.ToolCalls)
	over("tokens", t.tally.Tokens, b.Tokens)
	if b.CostUSD != nil && (t.tally.Unpriced > 0 || t.tally.Cost > *b.CostUSD) {
		f.add("cost_usd: want at most %s, got %s", trace.Dollars(*b.CostUSD), trace.Cost(t.tally))
	}
	if b.Time != nil && t.millis > b.Time.Seconds()*1000 {
		f.add("time: want at most %s, got %s", b.Time, trace.Duration(t.millis))
	}
}

func (a Answer) score(f *failures, answer string) {
	answer = strings.TrimSpace(answer)
	for _, text := range a.Contains {
		if !containsFold(answer, text) {
			f.add("answer: want %q in %q", text, answer)
		}
	}
	for _, text := range a.Lacks {
		if containsFold(answer, text) {
			f.add("answer: want no %q in %q", text, answer)
		}
	}
	if a.Matches != "" {
		if ok, _ := regexp.MatchString("(?i)"+a.Matches, answer); !ok {
			f.add("answer: want a match of /%s/ in %q", a.Matches, answer)
		}
	}
}

func containsFold(s, part string) bool {
	return strings.Contains(strings.ToLower(norm.NFC.String(s)), strings.ToLower(norm.NFC.String(part)))
}
