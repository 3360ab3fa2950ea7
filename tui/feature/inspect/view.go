package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/dialog"
	"github.com/parallax/parallax/tui/feature/inspect/outline"
	"github.com/parallax/parallax/tui/look"
	"github.com/parallax/parallax/tui/tracepane"
)

// measure keeps lines readable on a very wide screen.
const measure = 140

// view is the inspector: its steps as the trace shows them, and under them the whole of the chosen one.
type view struct {
	steps   []tracepane.Selection
	at      int
	outline *outline.Outline
	// events is how many of the row's events the outline was made from. A running call gains more.
	events int
}

// show chooses a step. What a model was sent is read from the store, and joins the outline when it comes.
func (v *view) show(d *desk.Desk, at int) tea.Cmd {
	step := v.steps[at]
	tree := outline.New(d.Board, sections(d, step)...)
	v.at, v.outline, v.events = at, tree, len(step.Row.Events)
	if step.Row.Kind != trace.ModelCall {
		return nil
	}
	e, brief, s := step.Row.Events[0], briefOf(step), d.Session
	if s == nil || e.Lane == 0 {
		tree.Append(briefed(brief)...)
		return nil
	}
	return d.Go(func(context.Context) (desk.Action, error) {
		request, err := s.Request(e.Seq)
		return func(*desk.Desk) tea.Cmd {
			if err == nil {
				tree.Append(sent(request, brief)...)
			}
			return nil
		}, err
	})
}

// Keys implements [desk.Dialog].
func (v *view) Keys() []desk.Binding {
	var step tracepane.Selection
	n := len(v.steps)
	if n > 0 {
		step = v.steps[v.at]
	}
	turn := func(way int) desk.Action { return func(d *desk.Desk) tea.Cmd { return v.show(d, (v.at+way+n)%n) } }
	return slices.Concat(
		[]desk.Binding{dialog.When(n > 1, dialog.Cycling("of several calls, show the next or the one before", fmt.Sprintf("call %d of %d", v.at+1, n), turn))},
		cmp.Or(v.outline, new(outline.Outline)).Keys(),
		[]desk.Binding{
			{Keys: []string{"y"}, Help: "copy the value under the cursor", Hint: "copy", Run: v.copyValue},
			{
				Keys: []string{"Y"}, Help: "copy a call as a `parallax call` command", Hint: "copy as a command",
				Off: n == 0 || step.Row.Operation() == nil, Run: desk.Always(copyCommand(step)),
			},
			{
				Keys: []string{"m"}, Help: "open the model call that led to the step", Hint: "model call",
				Off: n == 0 || cause(step) == nil, Run: func(string) desk.Action { return Prompted(step) },
			},
			dialog.Closing("close", nil, "q"),
		},
	)
}

func (v *view) copyValue(string) desk.Action {
	name, text := v.outline.Selected()
	return desk.Copying("“"+name+"”", text, "")
}

// View implements [desk.Dialog].
func (v *view) View(d *desk.Desk, width, height int) desk.Sheet {
	l, step := d.Look(), v.steps[v.at]
	if v.events != len(step.Row.Events) {
		v.outline, v.events = outline.New(d.Board, sections(d, step)...), len(step.Row.Events)
	}
	width = min(width, measure)
	lines := append(v.heads(d, width, max(1, height/3)), "")
	lines = append(lines, v.outline.View(width, height-len(lines))...)
	if v.outline.More() {
		lines = append(lines, look.Spread("", l.Accent.Render("↓ more"), width))
	}

	title := fmt.Sprintf("Inspect · turn %d · %s", step.Turn.Number, step.Turn.Label())
	return desk.Sheet{Title: title, Full: true, Lines: lines}
}

// heads draws the steps in at most height lines: one step whole, and each of several on a line with its first detail.
func (v *view) heads(d *desk.Desk, width, height int) []string {
	l := d.Look()
	if len(v.steps) == 1 {
		return look.Indent("  ", look.Few(d.Board.Row(v.steps[0].Row, width-2), height, width-2))
	}
	top := max(0, v.at-height+1)
	var cells [][]string
	for _, step := range v.steps[top:min(len(v.steps), top+height)] {
		var detail trace.Line
		if len(step.Row.Details) > 0 {
			detail = step.Row.Details[0]
		}
		row := []string{d.Board.Paint(step.Row.Head...), d.Board.Paint(detail...)}
		if first := v.steps[0].Turn.Lane; first != v.steps[len(v.steps)-1].Turn.Lane {
			side := "right"
			if step.Turn.Lane == first {
				side = "left"
			}
			row = slices.Insert(row, 0, l.Muted.Render(side))
		}
		cells = append(cells, row)
	}
	lines := look.Table(cells, width)
	for i, line := range lines {
		mark := "  "
		if top+i == v.at {
			mark = l.Accent.Render("▶ ")
		}
		lines[i] = look.Cut(mark+line, width)
	}
	return lines
}
