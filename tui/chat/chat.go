// Package chat is the pane that shows what the user asked and what the agents said, in one lane or two.
package chat

import (
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/board"
	"github.com/parallax/parallax/tui/list"
	"github.com/parallax/parallax/tui/look"
	"github.com/parallax/parallax/tui/markdown"
)

// Pane is a list whose items are turns.
type Pane struct {
	list.Window
	// Unfolded shows the models' thinking, and the whole of a long request.
	Unfolded bool

	board    *board.Board
	markdown *markdown.Renderer
	drawn    list.Cache[key, drawing]
}

type key struct {
	board.Key
	unfolded bool
}

type drawing struct {
	lines []string
	// pinned is the request in one line. replies are each lane's own lines after it, and begin at lines[start].
	pinned  string
	replies [2][]string
	start   int
	// asked is the line on which the request begins.
	asked int
}

// New makes a pane that follows the board's newest turn.
func New(b *board.Board) *Pane {
	p := &Pane{board: b, markdown: markdown.New()}
	p.Source, p.drawn.Size = p, func(d drawing) int { return len(d.lines) }
	return p
}

// Range implements [list.Source].
func (p *Pane) Range() (first, last int) { return p.board.Range() }

// Lines implements [list.Source].
func (p *Pane) Lines(turn int) []string { return p.drawing(turn).lines }

// View gives the lines in view. Where one turn's replies fill the pane, its request stays pinned above them,
// and a lane that said less keeps its last lines in sight.
func (p *Pane) View() []string {
	visible := p.Visible()
	room := len(visible) - 1
	if room < 3 || visible[room].Item != visible[0].Item {
		return list.Texts(visible)
	}
	d := p.drawing(visible[0].Item)
	scrolled := visible[1].Index - d.start
	if scrolled < 0 || visible[0].Index <= d.asked {
		return list.Texts(visible)
	}
	var sides [2][]string
	for side, lines := range d.replies {
		sides[side] = look.Fill(lines[max(0, min(scrolled, len(lines)-room)):], room)
	}
	return append([]string{d.pinned}, p.board.Across(sides[0], sides[1], p.Width)...)
}

func (p *Pane) drawing(number int) drawing {
	k := key{p.board.Key(number, p.Width), p.Unfolded}
	return p.drawn.Get(k, func() drawing {
		var requests, pins, replies [2][]string
		width := p.board.Column(p.Width)
		for side, turn := range k.Turns {
			if turn == nil || !turn.Begun {
				continue
			}
			requests[side], replies[side] = p.request(turn, width), p.replies(turn, width)
			pins[side] = []string{p.said(look.Spread(trace.Excerpt(turn.Request), p.board.Look.Muted.Render("↑ "), width-2), width)}
		}
		if requests[0] == nil && requests[1] == nil {
			return drawing{}
		}
		d := drawing{replies: replies}
		if number > 1 {
			d.lines = p.board.Across([]string{""}, nil, p.Width)
		}
		d.asked = len(d.lines)
		d.lines = append(d.lines, p.board.Across(requests[0], requests[1], p.Width)...)
		d.pinned, d.start = p.board.Across(look.Fill(pins[0], 1), pins[1], p.Width)[0], len(d.lines)
		d.lines = append(d.lines, p.board.Across(replies[0], replies[1], p.Width)...)
		return d
	})
}
