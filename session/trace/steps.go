package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
)

// rowOf describes an event that is a step by itself. It gives nil for one that has no row.
func (t *Turn) rowOf(e event.Event) *Row {
	var row *Row
	switch b := e.Body.(type) {
	case *event.Configured:
		row = &Row{Kind: Setup, Head: Line{{Muted, "◆ from here: "}, {Strong, sanitize.Line(b.Label)}}}
	case *event.Cataloged:
		row = cataloged(b)
	case *event.Notice:
		row = t.notice(b)
	case *event.Trimmed:
		row = trimmed(b)
	case *event.Briefed:
		row = briefed(b)
	case *event.ModelCall:
		row = modelCall(b)
	case *event.Routed:
		row = t.routed(b)
	case *event.LateChange:
		row = lateChange(b, t.calls[b.Call].call)
	case *event.Settled:
		row = settled(b)
	case *event.Skipped:
		row = skipped(b)
	case *event.Unseen:
		row = unseen(b)
	case *event.Exited:
		row = exited(b)
	case *event.Checked:
		row = checked(b)
	case *event.Stopped:
		row = stopped(b)
	case *event.Failed:
		row = problem(Failure, Part{Bad, "! error"}, b.Error)
		row.Agent = sanitize.Line(b.Agent)
	}
	if row != nil {
		row.Events, row.state = []event.Event{e}, t.Lane.trace.state()
		row.step = string(row.Kind) + " " + row.step
	}
	return row
}

// maxChanges is how many of a catalog's changes its row lists.
const maxChanges = 8

func cataloged(c *event.Cataloged) *Row {
	if len(c.Changes) == 0 {
		return instructions(c)
	}
	row := &Row{Kind: Catalog, step: c.Server, Head: Line{
		{Warning, "△ " + sanitize.Line(c.Server) + " changed what it offers " + sanitize.Line(c.Principal().Label())},
	}}
	for _, change := range c.Changes[:min(len(c.Changes), maxChanges)] {
		row.Details = append(row.Details, Line{{Plain, Excerpt(change)}})
	}
	if more := len(c.Changes) - maxChanges; more > 0 {
		row.Details = append(row.Details, Line{{Muted, fmt.Sprintf("and %d more", more)}})
	}
	return row
}

func instructions(c *event.Cataloged) *Row {
	if c.Instructions == "" {
		return nil
	}
	opening, _, _ := strings.Cut(c.Instructions, "\n")
	return &Row{
		Kind: Catalog, step: c.Server, Details: []Line{{{Muted, Excerpt(opening)}}},
		Head: Line{{Muted, "· " + sanitize.Line(c.Server) + " gives " + sanitize.Line(c.Principal().Label()) + " instructions for its tools"}},
	}
}

// notice makes a warning quiet if the turn shows it already.
func (t *Turn) notice(n *event.Notice) *Row {
	text := joined(": ", n.Server, n.Text)
	if n.Level != event.Warning {
		return &Row{Kind: Notice, step: text, Head: Line{{Muted, "· " + sanitize.Line(text)}}}
	}
	row := problem(Notice, Part{Warning, "△ warning"}, text)
	row.step = text
	row.Quiet = slices.ContainsFunc(t.Rows, func(earlier *Row) bool {
		same, ok := earlier.Events[0].Body.(*event.Notice)
		return ok && *same == *n
	})
	return row
}

// maxProblemLines is how many lines of an error or a warning stay apart. Any more are run into the last.
const maxProblemLines = 8

// problem keeps the lines of text apart, since it may be several errors, or the end of a server's standard error.
func problem(kind Kind, label Part, text string) *Row {
	lines := strings.SplitN(strings.TrimSpace(text), "\n", maxProblemLines)
	row := &Row{Kind: kind, Head: Line{label, {Plain, "  " + sanitize.Line(lines[0])}}}
	for _, line := range lines[1:] {
		if shown := sanitize.Line(line); shown != "" {
			row.Details = append(row.Details, Line{{Plain, shown}})
		}
	}
	return row
}

func trimmed(t *event.Trimmed) *Row {
	text := fmt.Sprintf(" is sent the last %s; %d more did not fit its context", Count(t.Kept, "turn"), t.Dropped)
	return &Row{Kind: Notice, Agent: sanitize.Line(t.Agent), step: "trimmed", Head: Line{{Warning, "△ "}, agent(t.Agent), {Plain, text}}}
}

func briefed(b *event.Briefed) *Row {
	text := " is offered " + Count(len(b.Tools), "tool")
	if b.Role != "" {
		text = " as " + sanitize.Line(b.Role) + text
	}
	if len(b.Candidates) > 0 {
		text = " chooses among " + Count(len(b.Candidates), "agent")
	}
	if len(b.Hidden) > 0 {
		text += fmt.Sprintf(", %d hidden", len(b.Hidden))
	}
	return &Row{
		Kind: Brief, Agent: sanitize.Line(b.Agent), step: b.Agent, Quiet: len(b.Hidden) == 0,
		Head: Line{{Muted, "· "}, agent(b.Agent), {Muted, text}},
	}
}

func modelCall(m *event.ModelCall) *Row {
	row := &Row{Kind: ModelCall, Agent: sanitize.Line(m.Agent), step: m.Agent, Quiet: true, Aside: Duration(m.Millis)}
	text := " asked " + Model(m.Model)
	switch {
	case m.Reused:
		text, row.Aside = " reused the other lane's model reply", ""
	case m.Error != "":
		text += " · tokens and cost unknown"
		row.Quiet, row.Details = false, []Line{{{Warning, "incomplete reply: " + Excerpt(m.Error)}}}
	case !m.Model.Scripted:
		text += " · " + usage(m)
	}
	if m.Unquoted != "" {
		row.Quiet, row.Details = false, []Line{{{Muted, "converted from text, as the schema asks: " + Excerpt(m.Unquoted)}}}
	}
	row.Head = Line{{Muted, "· "}, agent(m.Agent), {Muted, text}}
	return row
}

func usage(m *event.ModelCall) string {
	tokens, cost := "tokens unknown", "cost unknown"
	if total := m.Usage.Total(); total > 0 {
		tokens = Count(total, "token")
	}
	if m.Cost != nil {
		cost = Dollars(*m.Cost)
	}
	return tokens + " · " + cost
}

func settled(s *event.Settled) *Row {
	status := Part{Warning, "? unresolved"}
	switch s.Settlement {
	case event.Ran:
		status = Part{Plain, "= settled: it ran"}
	case event.DidNotRun:
		status = Part{Plain, "= settled: it did not run"}
	case event.Errored:
		status = Part{Plain, "= settled: it ended in an error"}
	case event.Released:
		status = Part{Warning, "= released, unverified"}
	}
	row := &Row{Kind: Settlement, step: s.Tool, Head: Line{status, {Plain, "  "}, {Strong, Excerpt(s.Tool)}}}
	if s.Evidence != "" {
		row.Details = []Line{{{Plain, Excerpt(s.Evidence)}}}
	}
	return row
}

func skipped(s *event.Skipped) *Row {
	return &Row{
		Kind: Notice, Agent: sanitize.Line(s.Agent), step: "skipped " + s.Tool,
		Head:    Line{{Warning, "△ skipped"}, {Plain, "  "}, {Strong, Excerpt(s.Tool)}},
		Details: []Line{{{Plain, Excerpt(s.Reason)}}},
	}
}

func checked(c *event.Checked) *Row {
	name := sanitize.Line(string(c.Check)) + " check (a heuristic)"
	row := &Row{Kind: Check, Agent: sanitize.Line(c.Agent), step: name, Quiet: !c.Flagged}
	row.Head = Line{{Muted, "· " + name + " found nothing"}}
	if c.Flagged {
		row.Head = Line{{Warning, "⚑ flagged"}, {Plain, "  " + joined(": ", name, Excerpt(c.Finding))}}
	}
	return row
}

func stopped(s *event.Stopped) *Row {
	return &Row{Kind: Stop, Head: Line{{Warning, "■ stopped"}, {Plain, "  " + joined(": ", stoppedBy(s.Limit), Excerpt(s.Reason))}}}
}

func stoppedBy(limit event.Limit) string {
	switch limit {
	case event.Halt:
		return "by the halt"
	case event.Cancelled:
		return "by the user"
	default:
		return "at the limit on " + sanitize.Line(string(limit))
	}
}
