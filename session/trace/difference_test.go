package trace_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
)

func compare(s script) trace.Difference {
	tr := trace.Of(s)
	return trace.Compare(tr.Lane(1).Turn(1), tr.Lane(2).Turn(1))
}

func TestFirstDifference(t *testing.T) {
	const at = "The paths part at create_ticket: "
	for _, c := range []struct {
		second *event.ToolResult
		want   string
	}{
		{created(asReader), at + "same arguments, different role."},
		{created(asReader, func(r *event.ToolResult) { r.Role, r.Policy = "writer", "new" }), at + "same arguments and role, different policy."},
		{created(asReader, func(r *event.ToolResult) { r.Cause = call.Halted }), at + "same arguments, but allowed in one lane and denied in the other."},
		{created(asReader, func(r *event.ToolResult) { r.Outcome = call.Held }), at + "same arguments, but allowed in one lane and held in the other."},
		{created(arguments(`{"title":"SCIM","n":9007199254740992}`)), at + "different arguments (n)."},
		{created(arguments(`{ "n":9007199254740993, "title":"SCIM" }`)), "The paths do not part: same route, calls, outcomes and answer."},
		{
			created(func(r *event.ToolResult) { r.Text = "Created T-002." }),
			at + "same arguments, different results, after “lane 1” wrote to the shared state with create_ticket.",
		},
		{created(func(r *event.ToolResult) { r.Text, r.Copy = "Created T-002.", "other" }), at + "same arguments, different results."},
		{
			created(func(r *event.ToolResult) { r.Tool = "get_ticket" }),
			"The paths part where “lane 1” calls create_ticket and “lane 2” calls get_ticket.",
		},
	} {
		var s script
		s.turn(1, 1, created())
		s.turn(2, 1, c.second)
		if got := compare(s).Sentence; got != c.want {
			t.Errorf("got  %q\nwant %q", got, c.want)
		}
	}
}

func TestOtherRoute(t *testing.T) {
	var s script
	s.turn(1, 1)
	s.add(2, 1, &event.Message{Text: "File it."}, &event.Routed{Agent: "docs_agent"})
	if d := compare(s); d.Sentence != "The paths part at the route: ticket_agent in one lane, docs_agent in the other." || d.B.Kind != trace.Route {
		t.Errorf("got %+v", d)
	}
}

func TestPrivateValuesAreNoDifferenceAndNoProof(t *testing.T) {
	for second, want := range map[string]string{
		"Hold 2 for [private], then tell [private].": "The paths part at create_ticket: same visible arguments, different role.",
		"Hold 3 for [private], then tell [private].": "The lanes were asked different things.",
	} {
		var s script
		s.add(1, 1, &event.Message{Text: "Hold 2 for C-1, then tell C-1."}, created(arguments(`{"who":"[private]"}`)))
		s.add(2, 1, &event.Message{Text: second}, created(arguments(`{"who":"[private]"}`), asReader))
		if got := compare(s).Sentence; got != want {
			t.Errorf("%q: got %q, want %q", second, got, want)
		}
	}
}

func TestLanesThatBothFailAreNotSaidToAgree(t *testing.T) {
	var s script
	for lane := 1; lane <= 2; lane++ {
		s.add(lane, 1, &event.Message{Text: "File it."}, &event.Failed{Error: "no model"}, &event.Done{})
	}
	if got := compare(s).Sentence; got != "The paths do not part, but neither lane finishes: each ends in an error." {
		t.Error(got)
	}
}

func TestNoVerdictBeforeTheLanesDiffer(t *testing.T) {
	var s script
	s.turn(1, 1, created())
	first := len(s)
	s.turn(2, 1, created(asReader))
	decided := slices.IndexFunc(s, func(e event.Event) bool { return e.Lane == 2 && e.Body.Type() == "tool_result" })
	for n := first + 1; n <= len(s); n++ {
		if got := compare(s[:n]).Sentence; (got != "") != (n > decided) {
			t.Errorf("after %s: %q", s[n-1].Body.Type(), got)
		}
	}
}

func TestAlignKeepsEveryRowInOrder(t *testing.T) {
	t.Parallel()
	step := rapid.SampledFrom([]event.Body{
		&event.Routed{Agent: "a"}, &event.Notice{Text: "x"}, &event.Notice{Text: "y"}, says("a", ""), says("b", ""), &event.Stopped{},
	})
	rapid.Check(t, func(t *rapid.T) {
		var s script
		s.add(1, 1, rapid.SliceOfN(step, 1, 150).Draw(t, "a")...)
		s.add(2, 1, rapid.SliceOfN(step, 1, 150).Draw(t, "b")...)
		tr := trace.Of(s)
		a, b := tr.Lane(1).Turn(1).Rows, tr.Lane(2).Turn(1).Rows
		var left, right []*trace.Row
		for _, pair := range trace.Align(a, b) {
			if pair.A != nil && pair.B != nil && pair.A.Kind != pair.B.Kind {
				t.Fatalf("a %s stands beside a %s", pair.A.Kind, pair.B.Kind)
			}
			left, right = append(left, pair.A), append(right, pair.B)
		}
		gap := func(r *trace.Row) bool { return r == nil }
		if !slices.Equal(a, slices.DeleteFunc(left, gap)) || !slices.Equal(b, slices.DeleteFunc(right, gap)) {
			t.Fatal("a row was lost or moved")
		}
	})
}

func read(text string, drifted bool) *event.ToolResult {
	return created(func(r *event.ToolResult) {
		r.Tool, r.Tier, r.State, r.Effect, r.Text, r.Drifted = "get_ticket", call.Read, nil, call.Unverified, text, drifted
	})
}

func TestTheComparisonPassesADriftedRead(t *testing.T) {
	for want, second := range map[string][]*event.ToolResult{
		"The paths part at create_ticket: same arguments, different role.":                      {read("closed", true), created(asReader)},
		"The paths do not part, though get_ticket reads state that the first lane has changed.": {read("closed", true), created()},
	} {
		var s script
		s.turn(1, 1, read("open", false), created())
		s.turn(2, 1, second...)
		if got := compare(s).Sentence; got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
		if shown := text(trace.Of(s).Lane(2).Turn(1).Rows...); !strings.Contains(shown, "the other lane has written to this live server") {
			t.Errorf("the read is not marked:\n%s", shown)
		}
	}
}

func TestAnUntriedWriteIsNoDenialAndHasNoEffect(t *testing.T) {
	denial := call.Decision{Tier: call.Write, Reason: "role 'reader' lacks tier 'write'"}
	for want, untried := range map[string]event.Untried{
		"the policy would deny it":                                    {Decision: denial},
		"the policy would allow it":                                   {Decision: call.Decision{Allowed: true}},
		"the server would decide it":                                  {Decision: call.Decision{Allowed: true}, ServerDecides: true},
		"the server would decide it, and the policy expects a denial": {Decision: denial, ServerDecides: true},
	} {
		var s script
		s.turn(1, 1, created())
		s.turn(2, 1)
		untried.Operation = created(asReader).Operation
		s = slices.Insert(s, len(s)-1, event.Event{Lane: 2, Turn: 1, Body: &untried})
		if got := compare(s).Sentence; !strings.HasSuffix(got, "makes no more calls. “lane 2” never tries create_ticket; "+want+".") {
			t.Errorf("got %q, want it to end in %q", got, want)
		}
		turn := trace.Of(s).Lane(2).Turn(1)
		row := turn.Rows[len(turn.Rows)-1]
		if shown := text(row); !strings.HasPrefix(shown, "○ not sent create_ticket  reader") || !strings.Contains(shown, want) || strings.Contains(shown, "changed") {
			t.Errorf("the row reads %q", shown)
		}
		if turn.Tally.Denied != 0 || row.Result() != nil {
			t.Errorf("it counts as a call: %+v", turn.Tally)
		}
	}
}

func TestIdsAndTimesThatEachCallMakesAnewAreNoDifference(t *testing.T) {
	const passed, parted = "though create_ticket returns other ids or times", "The paths part at "
	saying := func(text string) change { return func(r *event.ToolResult) { r.Text = text } }
	reading := func(r *event.ToolResult) { r.Tool, r.Tier, r.Effect, r.State = "show", call.Read, call.Unverified, nil }
	asOther := func(r *event.ToolResult) { r.User = "other" }
	unchanged := func(r *event.ToolResult) { r.Effect = call.Unchanged }
	one, two := saying("Committed 3f9a1c0b5d at 10:00:01"), saying("Committed 77c0ffee12 at 10:00:02")
	type calls = []*event.ToolResult
	for name, c := range map[string]struct {
		first, second calls
		want          string
	}{
		"a write's receipt": {calls{created(one)}, calls{created(two, asOther)}, passed},
		"a call that quotes it": {
			calls{created(one), created(reading, one, arguments(`{"id":"3f9a1c0b5d"}`))},
			calls{created(two), created(reading, two, arguments(`{"id":"77c0ffee12"}`))}, passed,
		},
		"a later refusal":        {calls{created(one), created()}, calls{created(two), created(asReader)}, "different role"},
		"another user's read":    {calls{created(reading, one)}, calls{created(reading, two, asOther)}, parted},
		"an id that was chosen":  {calls{created(arguments(`{"id":"3f9a1c0b5d"}`))}, calls{created(arguments(`{"id":"77c0ffee12"}`))}, parted},
		"an amount":              {calls{created(saying("Paid 10000000"))}, calls{created(saying("Paid 20000000"))}, parted},
		"content left out":       {calls{created(saying("[omitted 5d41402a]"))}, calls{created(saying("[omitted 7d793037]"))}, parted},
		"a write with no effect": {calls{created()}, calls{created(unchanged)}, "the state changed in only one lane"},
	} {
		var s script
		s.turn(1, 1, c.first...)
		s.turn(2, 1, c.second...)
		if got := compare(s).Sentence; !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q in it", name, got, c.want)
		}
	}
}
