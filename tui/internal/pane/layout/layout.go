// Package layout lays the chat and the trace out for the room that there is, and knows which of them has the focus.
package layout

import (
	"image"

	"github.com/parallax/parallax/tui/internal/pane/board"
	"github.com/parallax/parallax/tui/internal/pane/chat"
	"github.com/parallax/parallax/tui/internal/pane/tracepane"
	"github.com/parallax/parallax/tui/internal/widget/list"
	"github.com/parallax/parallax/tui/internal/widget/style"
)

// Focus is where keys go. Several may be or-ed together, to say where a key works.
type Focus uint8

// The places that take keys.
const (
	Composer Focus = 1 << iota
	Chat
	Trace
	Panes = Chat | Trace
)

const (
	// wide is the width from which one lane's chat and trace stand side by side.
	wide = 100
	// tall is the height from which a blank line stands on each side of a heading.
	tall = 26
	// shortestTrace is how many lines the chat leaves to the trace, however few it has to show.
	shortestTrace = 4
)

// Layout places the chat and the trace.
type Layout struct {
	Chat  *chat.Pane
	Trace *tracepane.Pane
	// Zoom is the pane that fills the screen, or zero.
	Zoom Focus
	// Welcome draws the first screen, which stands in for the panes until a turn begins. It may be nil.
	Welcome func(width, height int) []string

	board *board.Board
	focus Focus
	size  image.Point
	// The panes' places, without their headings. One that is not shown has an empty place.
	chatAt, traceAt image.Rectangle
	// pad is how many blank lines follow a heading.
	pad     int
	verdict []string
}

// New makes a layout with the focus on the composer.
func New(b *board.Board) *Layout {
	return &Layout{Chat: chat.New(b), Trace: tracepane.New(b), board: b, focus: Composer}
}

// Focus is where keys go now.
func (l *Layout) Focus() Focus { return l.focus }

// SetFocus moves the focus, and the zoom with it. Only a trace that has the focus has a selected row.
func (l *Layout) SetFocus(focus Focus) {
	if l.focus == Trace && focus != Trace {
		l.Trace.Deselect()
	}
	l.focus = focus
	if focus == Trace && l.Trace.Selected().Row == nil {
		l.Trace.Move(0)
	}
	if l.Zoom != 0 && focus != Composer {
		l.Zoom = focus
	}
}

// Window is the pane that scrolling keys move: the one with the focus, else the zoomed one, else the chat.
func (l *Layout) Window() *list.Window {
	if l.focus == Trace || l.Zoom == Trace {
		return &l.Trace.Window
	}
	return &l.Chat.Window
}

// welcoming reports whether the first screen is showing.
func (l *Layout) welcoming() bool {
	first, _ := l.board.Range()
	return l.Welcome != nil && l.focus == Composer && l.Zoom == 0 && !l.board.Split() && first <= 1 &&
		l.board.Begun() == nil
}

// Arrange places the panes. It must be called after any change, before the panes are drawn.
func (l *Layout) Arrange(width, height int) {
	l.size, l.pad, l.verdict = image.Pt(width, height), min(1, height/tall), nil
	l.chatAt, l.traceAt = image.Rectangle{}, image.Rectangle{}
	chatWidth, traceWidth := width, width
	beside := l.Zoom == 0 && !l.board.Split() && width >= wide
	if beside {
		chatWidth = (width - style.Gap) / 2
		traceWidth = width - style.Gap - chatWidth
	}
	l.Chat.SetWidth(chatWidth)
	l.Trace.Resize(traceWidth, l.Trace.Height)
	if l.board.Split() {
		l.verdict = append(make([]string, l.pad), l.drawVerdict(width)...)
	}
	top, bottom := 1+l.pad, max(1, height-len(l.verdict))
	switch {
	case l.Zoom == Chat:
		l.chatAt = image.Rect(0, top, width, bottom)
	case l.Zoom == Trace:
		l.traceAt = image.Rect(0, top, width, bottom)
	case beside:
		l.chatAt, l.traceAt = image.Rect(0, top, chatWidth, bottom), image.Rect(chatWidth+style.Gap, top, width, bottom)
	default:
		divide := min(max(1, height*9/20), bottom-1)
		// A long answer may have the lines that a short trace leaves blank, and a long trace those that a short answer does.
		forTrace, forChat := bottom-top-max(shortestTrace, l.Trace.Need(height)), top+l.Chat.Need(height)+l.pad
		if forTrace > divide {
			divide = min(forTrace, max(divide, forChat))
		} else {
			divide = max(forTrace, min(divide, forChat))
		}
		l.chatAt, l.traceAt = image.Rect(0, min(top, divide), width, divide-l.pad), image.Rect(0, divide+top, width, bottom)
	}
	// A pane that is hidden keeps a height, so that it can still be scrolled to a row.
	l.Chat.Height = max(1, l.chatAt.Dy())
	l.Trace.Resize(traceWidth, max(1, l.traceAt.Dy()))
	l.Trace.KeepAnchorInView()
}

// NearStart reports whether a pane in view is about to run out of older turns.
// A filtered trace never is: it would read on for as long as the filter hides what comes.
func (l *Layout) NearStart() bool {
	return !l.chatAt.Empty() && l.Chat.NearStart() || !l.traceAt.Empty() && l.Trace.Filter == nil && l.Trace.NearStart()
}

// Click gives the focus to the pane at a cell, and in the trace selects the row there.
func (l *Layout) Click(at image.Point) {
	switch {
	case l.welcoming():
	case at.In(l.chatAt):
		l.SetFocus(Chat)
	case at.In(l.traceAt):
		l.Trace.Click(at.X-l.traceAt.Min.X, at.Y-l.traceAt.Min.Y)
		l.SetFocus(Trace)
	}
}

// Wheel scrolls the pane at a cell.
func (l *Layout) Wheel(at image.Point, lines int) {
	switch {
	case at.In(l.chatAt):
		l.Chat.Scroll(lines)
	case at.In(l.traceAt):
		l.Trace.Scroll(lines)
	}
}
