package review

import (
	"cmp"
	"fmt"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/matrix"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
)

func (p *Packet) accessPage() page {
	pg := page{file: "access.md", title: "The policy"}
	if len(p.policy.rules) > 0 {
		t := table{Header: []string{"Rule", "A call that it allowed", "A call that it denied"}}
		for _, rule := range p.policy.rules {
			t.row(rule.reason()+" – "+rule.Citation, example(rule.allowed), example(rule.denied))
		}
		pg.add(heading("Rules"), t)
	}
	pg.add(heading("Who may call what"),
		paragraph("Tools that are alike share a row. Each was called once by every caller, unless the row says less. "+p.survey.startingState("call")),
		p.accessTable())
	if notes := p.matrix.Notes(); notes != nil {
		pg.traces = []block{bullets(notes)}
	}
	if len(p.policy.mixed) > 0 {
		t := table{Header: []string{"Caller", "Call", "Result"}}
		for _, r := range p.policy.mixed {
			result := ending(r)
			if r.Outcome != call.Allowed {
				result += ": " + trace.Excerpt(r.Reason)
			}
			t.row(r.Principal().Label()+", with "+p.survey.account(r.Server, r.Principal()), spell(r), result)
		}
		pg.add(heading("What each account can do"),
			paragraph("A tool that runs SQL or commands can do whatever the caller's account can. "+
				"These calls, each made on the state of the seed, show only a part of that."), t)
	}
	if len(p.matrix.Reach) > 0 {
		pg.add(heading("Reach by delegation"), table(p.matrix.ReachTable()))
	}
	return pg
}

func spell(r *event.ToolResult) string {
	return r.Server + "/" + r.Tool + " " + trace.Excerpt(sanitize.Compact(r.Arguments))
}

func example(r *event.ToolResult) trace.Part {
	if r == nil {
		return trace.Part{Tone: trace.Warning, Text: "none was made; add one under examples"}
	}
	return trace.Part{Tone: trace.Plain, Text: spell(r) + " as " + r.Principal().Identity().Label()}
}

// accessTable groups the tools of one server that have the same tier, the same callers and the same evidence.
func (p *Packet) accessTable() table {
	type alike struct {
		server          string
		tier            call.Tier
		allowed, denied string
		tested          trace.Part
	}
	sv := p.survey
	t := table{Header: []string{"Server", "Tools", "Tier", "Allowed to", "Denied to", "Real calls"}}
	for same, rows := range grouped(p.matrix.Rows, func(row matrix.Row) alike {
		var allowed, denied []call.Principal
		for i, c := range row.Cells {
			if c.Allowed {
				allowed = append(allowed, sv.Principals[i])
			} else {
				denied = append(denied, sv.Principals[i])
			}
		}
		return alike{row.Server, row.Tier, sv.nameCallers(allowed), sv.nameCallers(denied), tested(row.Cells)}
	}) {
		names := trace.Some(mapped(rows, func(row matrix.Row) string { return row.Name }))
		t.row(same.server, names, cmp.Or(string(same.tier), "none"), same.allowed, same.denied, same.tested)
	}
	return t
}

func withVerdict(cells []matrix.Cell, v matrix.Verdict) int {
	return len(filter(cells, func(c matrix.Cell) bool { return c.Observed != nil && c.Observed.Verdict == v }))
}

// tested says how far real calls confirmed a row.
func tested(cells []matrix.Cell) trace.Part {
	confirmed := withVerdict(cells, matrix.Confirmed)
	switch {
	case withVerdict(cells, matrix.Contradicted) > 0:
		return trace.Part{Tone: trace.Alarm, Text: "‼ contradicted"}
	case confirmed == len(cells):
		return trace.Part{Tone: trace.Good, Text: "✓ confirmed"}
	case withVerdict(cells, matrix.Skipped) == len(cells):
		return trace.Part{Tone: trace.Muted, Text: "– skipped"}
	case confirmed == 0:
		return trace.Part{Tone: trace.Warning, Text: "? not confirmed"}
	}
	return trace.Part{Tone: trace.Warning, Text: fmt.Sprintf("? confirmed for %d of %d callers", confirmed, len(cells))}
}
