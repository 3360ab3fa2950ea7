package tracepane

import (
	"slices"

	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/widget/list"
)

// anchor is the row that the pane last scrolled to by itself, and the first line that was in view then.
type anchor struct {
	row cursor
	top list.Line
}

// anchored reports whether the pane is still where it scrolled to by itself.
func (p *Pane) anchored() bool {
	return p.anchor.row.seq != 0 && !p.Following() && p.Top() == p.anchor.top
}

// KeepAnchorInView scrolls to the step that matters most in two lanes, where following the end of the longer lane would
// hide it. It does so once for each such step, and never while the user has scrolled or selected a row.
func (p *Pane) KeepAnchorInView() {
	row, from, to := p.anchorStep()
	if row == p.anchor.row || p.cursor.seq != 0 || !p.Following() && !p.anchored() {
		return
	}
	p.anchor = anchor{}
	p.Follow()
	if row.seq == 0 {
		return
	}
	p.Reveal(row.turn, from, to)
	if !p.Following() {
		p.anchor = anchor{row, p.Top()}
	}
}

// anchorStep finds, in the newest turn, the rows at which the paths part, and the lines that they take.
// Until those are known, it takes the last row of a lane that is catching up with a finished one.
func (p *Pane) anchorStep() (row cursor, from, to int) {
	newest := p.board.Begun()
	if newest == nil || !p.board.Split() {
		return cursor{}, 0, 0
	}
	d, turns := p.drawing(newest.Number), p.board.Turns(newest.Number)
	wanted := []*trace.Row{d.difference.A, d.difference.B}
	if d.difference.Sentence == "" && turns[0] != nil && turns[0].Done && turns[1] != nil && !turns[1].Done {
		shown := p.shown(turns[1])
		wanted = shown[max(0, len(shown)-1):]
	}
	for _, s := range d.steps {
		for _, r := range s.rows {
			if r == nil || !slices.Contains(wanted, r) {
				continue
			}
			if row.seq == 0 {
				row, from = cursor{newest.Number, seq(r)}, s.from
			}
			to = s.to
		}
	}
	return row, from, to
}
