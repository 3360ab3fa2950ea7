package tracepane

import (
	"slices"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/widget/list"
)

// cursor names a row by its first event, which stays the same when its turn is rebuilt. Its zero value selects nothing.
type cursor struct{ turn, seq int }

func seq(row *trace.Row) int { return row.Events[0].Seq }

// Selection is a row and the turn that it belongs to. Turn.Lane is where it happened.
type Selection struct {
	Turn *trace.Turn
	Row  *trace.Row
}

// Selected gives the selected row. Its fields are nil if there is none.
func (p *Pane) Selected() Selection {
	steps, i, side := p.locate()
	if i < 0 {
		return Selection{}
	}
	return Selection{p.board.Turns(p.cursor.turn)[side], steps[i].rows[side]}
}

// recent is how many turns back [Pane.Call] looks.
const recent = 3

// Call gives the call that a command should act on: the selected row, or with none selected the newest of the last few turns.
// Its fields are nil unless match holds for that call's result.
func (p *Pane) Call(match func(*event.ToolResult) bool) Selection {
	fits := func(row *trace.Row) bool { return row.Result() != nil && match(row.Result()) }
	if selected := p.Selected(); selected.Row != nil {
		if fits(selected.Row) {
			return selected
		}
		return Selection{}
	}
	first, last := p.Range()
	for number := last; number >= max(first, last-recent); number-- {
		for _, turn := range p.board.Turns(number) {
			for _, row := range slices.Backward(rows(turn)) {
				if fits(row) {
					return Selection{turn, row}
				}
			}
		}
	}
	return Selection{}
}

func rows(turn *trace.Turn) []*trace.Row {
	if turn == nil {
		return nil
	}
	return turn.Rows
}

// Deselect clears the selection, and follows the newest turn again.
func (p *Pane) Deselect() {
	p.cursor = cursor{}
	p.Follow()
}

// Seek selects the nearest shown row for which match holds: after the selected row, or before it if back is set.
// With none selected, it starts from the far end. It reports whether it found one.
func (p *Pane) Seek(back bool, match func(*trace.Row) bool) bool {
	first, last := p.Range()
	turn, way := first, 1
	if back {
		turn, way = last, -1
	}
	_, from, side := p.locate()
	if from >= 0 {
		turn = p.cursor.turn
	}
	for ; first <= turn && turn <= last; turn, from = p.Next(turn, way), -1 {
		steps := p.drawing(turn).steps
		i := from + way
		if from < 0 && back {
			i = len(steps) - 1
		}
		for ; 0 <= i && i < len(steps); i += way {
			for _, row := range []*trace.Row{steps[i].rows[side], steps[i].rows[1-side]} {
				if row != nil && match(row) {
					p.choose(turn, steps[i], row)
					return true
				}
			}
		}
	}
	return false
}

// Move selects the row n steps down, or up where n is negative. With none selected,
// it takes the row that the pane has scrolled to by itself, or else the newest.
func (p *Pane) Move(n int) {
	anyRow := func(*trace.Row) bool { return true }
	if p.Selected().Row == nil {
		p.cursor = cursor{}
		if p.anchored() {
			p.cursor = p.anchor.row
		}
		if p.Selected().Row == nil {
			p.Seek(true, anyRow)
		}
		return
	}
	for range max(n, -n) {
		if !p.Seek(n < 0, anyRow) {
			p.Scroll(n) // What is left is a divider, or the rest of a row that is taller than the pane.
			return
		}
	}
}

// Cross selects the same step in the left lane (side 0) or the right (side 1), if that lane took it.
func (p *Pane) Cross(side int) {
	if steps, i, _ := p.locate(); i >= 0 && steps[i].rows[side] != nil {
		p.choose(p.cursor.turn, steps[i], steps[i].rows[side])
	}
}

// Jump selects a row of the turn with that number and scrolls to it. It reports whether the row is shown.
func (p *Pane) Jump(turn int, row *trace.Row) bool {
	for _, s := range p.drawing(turn).steps {
		if slices.Contains(s.rows[:], row) {
			p.choose(turn, s, row)
			return true
		}
	}
	return false
}

// Resize keeps the selected row in view, if it was, as a note, the zoom or the window changes the pane's room.
// An anchor is dropped, for [Pane.KeepAnchorInView] to find again.
func (p *Pane) Resize(width, height int) {
	if (width != p.Width || height != p.Height) && p.cursor.seq == 0 && p.anchored() {
		p.anchor = anchor{}
		p.Follow()
	}
	if width == p.Width && height >= p.Height {
		p.Height = height
		return
	}
	steps, i, _ := p.locate()
	inView := i >= 0 && slices.Contains(p.Visible(), list.Line{Item: p.cursor.turn, Index: steps[i].from})
	p.SetWidth(width)
	p.Height = height
	if inView {
		steps, i, _ = p.locate()
		p.Reveal(p.cursor.turn, steps[i].from, steps[i].to)
	}
}

// Click selects the row at a cell of the pane.
func (p *Pane) Click(x, y int) {
	visible := p.Visible()
	if y < 0 || y >= len(visible) {
		return
	}
	side, line := 0, visible[y]
	if p.board.Split() && x > p.board.Column(p.Width) {
		side = 1
	}
	for _, s := range p.drawing(line.Item).steps {
		if s.from <= line.Index && line.Index < s.to && s.rows[side] != nil {
			p.choose(line.Item, s, s.rows[side])
		}
	}
}

func (p *Pane) choose(turn int, s step, row *trace.Row) {
	p.cursor = cursor{turn, seq(row)}
	p.Reveal(turn, s.from, s.to)
}

// locate finds the cursor among its turn's steps. i is -1 if it is on no row that is shown.
func (p *Pane) locate() (steps []step, i, side int) {
	if p.cursor.seq == 0 {
		return nil, -1, 0
	}
	steps = p.drawing(p.cursor.turn).steps
	for i, s := range steps {
		for side, row := range s.rows {
			if row != nil && seq(row) == p.cursor.seq {
				return steps, i, side
			}
		}
	}
	return nil, -1, 0
}
