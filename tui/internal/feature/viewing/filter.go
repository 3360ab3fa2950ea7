package viewing

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/pane/layout"
	"github.com/parallax/parallax/tui/internal/pane/tracepane"
	"github.com/parallax/parallax/tui/internal/widget/dialog"
	"github.com/parallax/parallax/tui/internal/widget/style"
	"github.com/parallax/parallax/tui/internal/workbench"
)

const (
	// maxSeen is how many of a field's recent values the dialog lists.
	maxSeen = 12
	// sample is how many of the newest turns the dialog looks at, as it does on every key.
	sample = 2000
)

func unfiltered(wb *workbench.Workbench) string {
	if wb.Layout().Trace.Filter == nil {
		return "The trace is not filtered."
	}
	return ""
}

func filter(wb *workbench.Workbench, line string) tea.Cmd {
	if line == "" {
		return wb.WithRecentHistory(openPrompt)
	}
	q, err := parse(line)
	if err != nil {
		wb.Fail(err)
		return nil
	}
	return apply(wb, q, line)
}

func openPrompt(wb *workbench.Workbench) tea.Cmd {
	p := &prompt{seen: seen(wb)}
	if now := wb.Layout().Trace.Filter; now != nil {
		p.input.Set(now.Label)
	}
	wb.Open(p)
	return p.count(wb)
}

func apply(wb *workbench.Workbench, q query, label string) tea.Cmd {
	if len(q) == 0 {
		narrow(wb, nil)
		return nil
	}
	pane := wb.Layout().Trace
	keep := func(row *trace.Row) bool { return q.keeps(row, pane.Verbose) }
	return withMatches(wb, keep, func() {
		narrow(wb, &tracepane.Filter{Label: label, Keep: keep})
		wb.Say(passing(wb, q, every) + " esc in the trace clears the filter.")
	})
}

// narrow keeps the selected row in view, or selects the newest where that one is hidden.
func narrow(wb *workbench.Workbench, filter *tracepane.Filter) {
	pane := wb.Layout().Trace
	was := pane.Selected()
	pane.Filter = filter
	if was.Row == nil || !pane.Jump(was.Turn.Number, was.Row) {
		pane.Deselect()
	}
	if filter != nil || wb.Layout().Focus() == layout.Trace {
		wb.Layout().SetFocus(layout.Trace)
	}
}

// passing says how much a query keeps of the newest n turns.
func passing(wb *workbench.Workbench, q query, n int) string {
	kept, all := 0, 0
	for turn := range turns(wb.Board(), n) {
		for _, row := range turn.Rows {
			if q.keeps(row, wb.Layout().Trace.Verbose) {
				kept, all = kept+1, all+1
			} else if query(nil).keeps(row, wb.Layout().Trace.Verbose) {
				all++
			}
		}
	}
	return "Keeps " + trace.Number(kept) + " of " + trace.Count(all, "step") + scope(wb, n)
}

// seen lists each field with the values that it has had lately.
func seen(wb *workbench.Workbench) (rows [][]string) {
	for _, f := range slices.DeleteFunc(fields(), func(f field) bool { return f.name == "text" }) {
		var values []string
		for turn := range turns(wb.Board(), sample) {
			for _, row := range turn.Rows {
				if have := f.of(row); len(have) > 0 && have[0] != "" && len(values) < maxSeen && !slices.Contains(values, have[0]) {
					values = append(values, have[0])
				}
			}
		}
		rows = append(rows, []string{f.name + ":", trace.Excerpt(strings.Join(values, " "))})
	}
	return rows
}

// prompt is the dialog in which a filter is written.
type prompt struct {
	input dialog.Input
	seen  [][]string
	// status is what the filter would keep, or why it cannot be read.
	status string
	failed bool
}

// count updates the status line. It ignores an error in the word that is still being typed.
func (p *prompt) count(wb *workbench.Workbench) tea.Cmd {
	line := p.input.Text()
	q, err := parse(line)
	if err != nil {
		q, err = parse(line[:strings.LastIndex(line, " ")+1])
	}
	p.failed = err != nil
	if p.failed {
		p.status = err.Error()
	} else {
		p.status = passing(wb, q, sample)
	}
	return nil
}

// Keys implements [workbench.Dialog].
func (p *prompt) Keys() []workbench.Binding {
	return []workbench.Binding{
		{Keys: []string{"enter"}, Help: "narrow the trace; an empty filter shows every step", Hint: "filter", Run: workbench.Always(p.submit)},
		dialog.Closing("close", nil),
	}
}

func (p *prompt) submit(wb *workbench.Workbench) tea.Cmd {
	q, err := parse(p.input.Text())
	if err != nil {
		p.status, p.failed = err.Error(), true
		return nil
	}
	wb.Dismiss(p)
	return apply(wb, q, p.input.Text())
}

// Type implements [workbench.TextInput].
func (p *prompt) Type(msg tea.Msg) workbench.Action {
	p.input.Update(msg)
	return p.count
}

// View implements [workbench.Dialog].
func (p *prompt) View(wb *workbench.Workbench, width, _ int) workbench.Sheet {
	st := wb.Styles()
	width = min(width, dialog.Width)
	line, cursor := p.input.View(st, "such as outcome:denied agent:docs_agent tool:create_*", 2, 0, width-2)
	paint := st.Accent
	if p.failed {
		paint = st.Warning
	}
	cells := make([][]string, len(p.seen))
	for i, row := range p.seen {
		cells[i] = []string{st.Strong.Render(row[0]), st.Muted.Render(row[1])}
	}
	lines := slices.Concat(
		[]string{st.Accent.Render("› ") + line, ""},
		style.Fill(style.Hang("  ", paint.Render(sanitize.Line(p.status)), width), 2),
		style.Indent("  ", style.Table(cells, width)),
		[]string{"", st.Muted.Render("  a,b is either · -field:x is not · any other word matches the row's text")},
	)
	for i, line := range lines {
		lines[i] = style.Fit(line, width)
	}
	return workbench.Sheet{Title: "Filter the trace", Lines: lines, Cursor: cursor}
}
