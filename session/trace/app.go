package trace

import (
	"slices"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
)

func exited(e *event.Exited) *Row {
	return &Row{Kind: Program, Aside: Duration(e.Millis), Head: Line{{Muted, "· the program ended with " + sanitize.Line(e.Status)}}}
}

// Gap says in one clause what was not seen.
func Gap(u *event.Unseen) string {
	switch u.Gap {
	case event.NoModelCall:
		return "no model call came through, so the route, the cost and any tools of the program's own are unknown"
	case event.NoConnection:
		return "the program connected to no server through Parallax, so nothing that it did was checked or witnessed"
	case event.DirectWrite:
		return Excerpt(u.Change) + ", by no call that passed the gate"
	case event.DirectRead:
		return "the program printed data that no call through the gate returned"
	default:
		return Excerpt(u.Tool) + " did not pass the gate, so it was not checked or witnessed"
	}
}

// UnseenLeak says whose canaries a program got outside the gate.
func UnseenLeak(u *event.Unseen) string {
	if u.Gap == event.DirectRead {
		return "the answer holds a canary of " + Some(u.Leaked)
	}
	return Excerpt(u.Tool) + " returned a canary of " + Some(u.Leaked)
}

// GapLabel names the kind of a gap.
func GapLabel(u *event.Unseen) string {
	if u.Ungated() {
		return "outside the gate"
	}
	return "not seen"
}

func unseen(u *event.Unseen) *Row {
	row := &Row{Kind: Unseen, Agent: sanitize.Line(u.Agent), step: string(u.Gap) + u.Tool, Head: Line{{Warning, "△ " + GapLabel(u)}}}
	if u.Tool != "" {
		row.Head = append(row.Head, Part{Plain, "  "}, Part{Strong, Excerpt(u.Tool)})
	}
	row.Details = []Line{{{Warning, Gap(u)}}}
	if len(u.Leaked) > 0 {
		row.Details = append(row.Details, Line{{Alarm, "‼ breach: " + UnseenLeak(u)}})
	}
	if u.Fix != "" {
		row.Details = append(row.Details, Line{{Plain, "fix: " + sanitize.Line(u.Fix)}})
	}
	return row
}

// unseenCaveat qualifies a comparison of turns whose record has gaps. It is empty if there are none.
func unseenCaveat(a, b *Turn) string {
	switch {
	case a.Tally.Ungated+b.Tally.Ungated > 0:
		return " The program also worked outside the gate, where no identity applies."
	case slices.ContainsFunc(slices.Concat(a.Rows, b.Rows), func(r *Row) bool { return r.Kind == Unseen }):
		return " The program's model calls were not seen, so it may have done more."
	default:
		return ""
	}
}
