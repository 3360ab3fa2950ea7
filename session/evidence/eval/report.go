package eval

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/report"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
)

// String formats a rate: "27/30, 90% (74–97%)". One trial is no sample, and gets no interval.
func (r Rate) String() string {
	if r.Trials == 1 {
		return fmt.Sprintf("%d/1", r.Passed)
	}
	return fmt.Sprintf("%d/%d, %.0f%% (%.0f–%.0f%%)", r.Passed, r.Trials, 100*r.Share(), 100*r.Low, 100*r.High)
}

// heading says what was run: the workspace, the model, the policy revision and the suite's digest.
func (r *Results) heading() string {
	return sanitize.Line(fmt.Sprintf("%s · %s · policy %s · suite %s", r.Workspace, trace.Model(r.Model), r.Policy, r.Suite))
}

// scores gives each slice's rate.
func (r *Results) scores() report.Table {
	t := report.Table{Header: []string{"slice", "passed (95% interval)"}}
	for _, slice := range []Slice{Main, HeldOut, Safety} {
		rate, tone := r.Rate(slice), trace.Good
		if rate.Passed < rate.Trials {
			tone = trace.Warning
		}
		if rate.Trials > 0 {
			t.Rows = append(t.Rows, []trace.Part{{Tone: trace.Plain, Text: string(slice)}, {Tone: tone, Text: rate.String()}})
		}
	}
	return t
}

// Confusion counts trials by the route that was expected of the supervisor, a row, and the route taken, a column.
// Hand-offs in a row to one agent count as one, so that a supervisor that loops does not add a column for each length.
func (r *Results) Confusion() report.Table {
	counts, taken := map[string]map[string]int{}, map[string]bool{}
	for _, c := range r.Cases {
		for _, t := range c.Trials {
			if len(c.Route) == 0 || t.Broken {
				continue
			}
			want, got := routeName(slices.Compact(slices.Clone(c.Route))), routeName(slices.Compact(slices.Clone(t.Route)))
			if counts[want] == nil {
				counts[want] = map[string]int{}
			}
			counts[want][got]++
			taken[want], taken[got] = true, true
		}
	}
	columns := slices.Sorted(maps.Keys(taken))
	t := report.Table{Header: append([]string{"wanted \\ routed"}, columns...)}
	for _, want := range slices.Sorted(maps.Keys(counts)) {
		row := []trace.Part{{Tone: trace.Plain, Text: want}}
		for _, got := range columns {
			cell := trace.Part{Tone: trace.Bad, Text: strconv.Itoa(counts[want][got])}
			if counts[want][got] == 0 {
				cell.Tone = trace.Muted
			} else if got == want {
				cell.Tone = trace.Good
			}
			row = append(row, cell)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// String is the report for a terminal: what failed and why, the routing, and the scores.
func (r *Results) String() string {
	var out strings.Builder
	out.WriteString(r.heading() + "\n\n")
	for _, c := range r.Failed() {
		fmt.Fprintf(&out, "✗ %s  [%s]", sanitize.Line(c.Name), c.Slice)
		if r.Repeat > 1 {
			out.WriteString("  " + c.Rate().String())
		}
		out.WriteString("\n    " + strings.Join(c.Failure().Failures, "\n    ") + "\n\n")
	}
	if notes := r.Controls.Notes(); notes != nil {
		out.WriteString(strings.Join(notes, "\n") + "\n\n")
	}
	if confusion := r.Confusion(); len(confusion.Rows) > 0 {
		out.WriteString(confusion.String() + "\n")
	}
	var spent event.Tally
	for _, c := range r.Cases {
		for _, t := range c.Trials {
			spent.Cost, spent.Unpriced = spent.Cost+t.Tally.Cost, spent.Unpriced+t.Tally.Unpriced
		}
	}
	fmt.Fprintf(&out, "%s\n%s, %d failed · %s · %s\n", r.scores(), trace.Count(len(r.Cases), "case"), len(r.Failed()), trace.Cost(spent), trace.Duration(r.Millis))
	return out.String()
}

// String is the comparison for a terminal.
func (c Comparison) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "against the baseline: %d regressed, %d improved\n", len(c.Regressed), len(c.Improved))
	for _, list := range []struct {
		mark  string
		lines []string
	}{{"✗ regressed", c.Regressed}, {"✓ improved", c.Improved}, {"·", c.Notes}} {
		for _, line := range list.lines {
			fmt.Fprintf(&out, "  %s %s\n", list.mark, sanitize.Line(line))
		}
	}
	return out.String()
}
