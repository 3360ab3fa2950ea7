package inspect

import (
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

// Update implements [desk.Dialog].
func (v *view) Update(msg tea.Msg) desk.Action {
	step, n := v.steps[v.at], len(v.steps)
	switch key := dialog.Key(msg); {
	case key == "esc", key == "q":
		return desk.Close(nil)
	case key == "tab" && n > 1:
		return func(d *desk.Desk) tea.Cmd { return v.show(d, (v.at+1)%n) }
	case key == "shift+tab" && n > 1:
		return func(d *desk.Desk) tea.Cmd { return v.show(d, (v.at+n-1)%n) }
	case key == "y":
		name, text := v.outline.Selected()
		return copying("“"+name+"”", text, "")
	case key == "Y" && step.Row.Operation() != nil:
		return copyCommand(step)
	case key == "m":
		return Prompted(step)
	default:
		v.outline.Press(key)
		return nil
	}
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

	var hints []look.Hint
	if len(v.steps) > 1 {
		hints = append(hints, look.Hint{Key: "tab", Does: fmt.Sprintf("call %d of %d", v.at+1, len(v.steps))})
	}
	hints = append(hints, look.Hint{Key: "enter", Does: "fold"}, look.Hint{Key: "y", Does: "copy"})
	if step.Row.Operation() != nil {
		hints = append(hints, look.Hint{Key: "Y", Does: "copy as a command"})
	}
	if cause(step) != nil {
		hints = append(hints, look.Hint{Key: "m", Does: "model call"})
	}
	title := fmt.Sprintf("Inspect · turn %d · %s", step.Turn.Number, step.Turn.Label())
	return desk.Sheet{Title: title, Full: true, Lines: lines, Hints: append(hints, look.Hint{Key: "esc", Does: "close"})}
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
