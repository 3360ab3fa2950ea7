package access

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/eval"
	"github.com/parallax/parallax/session/eval/matrix"
	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/transcript"
	"github.com/parallax/parallax/tui/board"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/dialog"
	"github.com/parallax/parallax/tui/look"
)

// pinned is how many columns stay in sight: the tool and its tier.
const pinned = 2

// Matrix gives /matrix. It runs in a throwaway session of its own, opened with options on the workspace in effect.
func Matrix(options session.Options) desk.Feature {
	return desk.Feature{Commands: []desk.Command{{
		Name: "matrix", Group: desk.Evidence, Live: true, Help: "show who may call what, and probe it",
		Run: func(d *desk.Desk, _ string) tea.Cmd {
			v := &matrixView{options: options}
			v.options.Workspace = d.Session.Workspace()
			d.Open(v)
			return v.fill(d, "Listing each server's tools under each role…", matrix.Predict)
		},
	}}}
}

func probe(ctx context.Context, options session.Options) (*matrix.Matrix, error) {
	suite, err := eval.Default(options.Workspace)
	if err != nil {
		return nil, err
	}
	return matrix.Probe(ctx, options, suite.Probes)
}

type matrixView struct {
	options session.Options
	matrix  *matrix.Matrix
	// doing is set while a matrix is being made, and stop ends that.
	doing string
	stop  context.CancelFunc

	// skipped is how many actors' columns are scrolled off to the left, and clipped is set where some run off to the right.
	skipped int
	clipped bool
	header  string
	body    dialog.Text
}

func (v *matrixView) fill(d *desk.Desk, doing string, build func(context.Context, session.Options) (*matrix.Matrix, error)) tea.Cmd {
	wanted, stop := context.WithCancel(context.Background())
	v.doing, v.stop = doing, stop
	return d.Go(func(ctx context.Context) (desk.Action, error) {
		defer context.AfterFunc(ctx, stop)()
		m, err := build(wanted, v.options)
		return func(d *desk.Desk) tea.Cmd {
			if v.doing = ""; err == nil {
				v.matrix, v.body.Draw = m, func(_ *look.Look, width int) []string { return v.draw(d.Board, width) }
				v.body.Redraw()
			} else if v.matrix == nil {
				d.Dismiss(v)
			}
			return nil
		}, err
	})
}

// Update implements [desk.Dialog].
func (v *matrixView) Update(msg tea.Msg) desk.Action {
	switch key := dialog.Key(msg); {
	case key == "esc", key == "q":
		v.stop()
		return desk.Close(nil)
	case key == "p" && v.doing == "":
		return func(d *desk.Desk) tea.Cmd { return v.fill(d, "Making each call, on throwaway state…", probe) }
	case (key == "right" || key == "l") && v.clipped:
		v.skipped++
		v.body.Redraw()
	case (key == "left" || key == "h") && v.skipped > 0:
		v.skipped--
		v.body.Redraw()
	default:
		v.body.Scroll(key)
	}
	return nil
}

// View implements [desk.Dialog]. The table's header stays while the rest scrolls.
func (v *matrixView) View(d *desk.Desk, width, height int) desk.Sheet {
	l := d.Look()
	sheet := desk.Sheet{Title: "Access matrix", Full: true, Lines: []string{look.Cut(l.Accent.Render("◐ "+v.doing), width)}}
	if v.matrix != nil {
		if v.doing == "" {
			sheet.Lines[0] = look.Cut(l.Muted.Render(v.matrix.Heading()), width)
		}
		body := v.body.View(l, width, height-3)
		sheet.Lines = slices.Concat(sheet.Lines, []string{"", v.header}, body)
		sheet.Hints = []look.Hint{{Key: "p", Does: "probe with real calls"}, {Key: "↑↓", Does: "scroll"}}
	}
	if v.clipped || v.skipped > 0 {
		sheet.Hints = append(sheet.Hints, look.Hint{Key: "←→", Does: "more columns"})
	}
	sheet.Hints = append(sheet.Hints, look.Hint{Key: "esc", Does: "close"})
	return sheet
}

func (v *matrixView) draw(b *board.Board, width int) []string {
	l, m := b.Look, v.matrix
	v.skipped = min(v.skipped, max(0, len(m.Actors)-1))
	rows := cells(b, m.Table())
	for i, row := range m.Rows {
		rows[i+1][0] = look.CutQualified(inert.Line(row.String()), width/3)
	}
	for i, row := range rows {
		rows[i] = slices.Delete(row, pinned, pinned+v.skipped)
	}
	lines := look.Table(rows, width/3)
	v.clipped = look.Widest(lines) > width && v.skipped < len(m.Actors)-1
	for i, line := range lines {
		lines[i] = look.Cut(line, width)
	}
	v.header, lines = lines[0], lines[1:]

	for i, note := range m.Notes() {
		if i == 0 {
			lines = append(lines, "")
		}
		lines = append(lines, look.Wrap(l.Muted.Render(note), width)...)
	}
	lines = append(lines, "", l.Heading(l.Muted.Render("reach by delegation"), min(width, max(dialog.Measure, look.Width(v.header)))))
	if len(m.Reach) == 0 {
		return append(lines, look.Wrap("No agent can cause more through another than it may do itself.", width)...)
	}
	for _, row := range m.ReachTable().Rows {
		text := fmt.Sprintf("A request that starts at %s can go through %s, and so cause %s.", paint(b, row[0]), paint(b, row[1]), paint(b, row[2]))
		lines = append(lines, look.Wrap(text, width)...)
	}
	return lines
}

func cells(b *board.Board, table transcript.Table) [][]string {
	rows := make([][]string, 1+len(table.Rows))
	for _, name := range table.Header {
		rows[0] = append(rows[0], paint(b, trace.Part{Tone: trace.Strong, Text: name}))
	}
	for i, row := range table.Rows {
		for _, cell := range row {
			rows[i+1] = append(rows[i+1], paint(b, cell))
		}
	}
	return rows
}

func paint(b *board.Board, part trace.Part) string {
	part.Text = inert.Line(part.Text)
	return b.Paint(part)
}
