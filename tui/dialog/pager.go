package dialog

import (
	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/look"
)

// Text is a body that scrolls where it is taller than its room. It is drawn once for each width and look.
type Text struct {
	Draw func(l *look.Look, width int) []string

	look        *look.Look
	width       int
	lines       []string
	top, height int
}

// Redraw has the text drawn again, after a change to what it shows.
func (t *Text) Redraw() { t.look = nil }

// Scroll takes the keys that scroll, and ignores any other.
func (t *Text) Scroll(key string) {
	switch key {
	case "up", "k":
		t.top--
	case "down", "j":
		t.top++
	case "pgup":
		t.top -= t.height
	case "pgdown", "space":
		t.top += t.height
	case "home", "g":
		t.top = 0
	case "end", "G":
		t.top = len(t.lines)
	}
	t.top = max(0, min(t.top, len(t.lines)-t.height))
}

// View gives the lines in view. Where there are more, the last line says so.
func (t *Text) View(l *look.Look, width, height int) []string {
	if t.look != l || t.width != width {
		t.look, t.width, t.lines = l, width, t.Draw(l, width)
	}
	if t.height = len(t.lines); t.height <= height {
		return look.Fill(t.lines, t.height)
	}
	t.height = max(1, height-1)
	t.Scroll("")
	more := "↑ " + trace.Count(t.top, "line") + " above"
	if below := len(t.lines) - t.top - t.height; below > 0 {
		more = "↓ " + trace.Count(below, "more line")
	}
	return append(look.Fill(t.lines[t.top:], t.height), look.Spread("", l.Accent.Render(more), width))
}

// Pager shows a text in place of the panes.
type Pager struct {
	Title string
	Text
}

// Update implements [desk.Dialog].
func (p *Pager) Update(msg tea.Msg) desk.Action {
	switch key := Key(msg); key {
	case "esc", "q", "?", "enter":
		return desk.Close(nil)
	default:
		p.Scroll(key)
		return nil
	}
}

// View implements [desk.Dialog].
func (p *Pager) View(d *desk.Desk, width, height int) desk.Sheet {
	return desk.Sheet{
		Title: p.Title, Full: true, Lines: p.Text.View(d.Look(), width, height),
		Hints: []look.Hint{{Key: "↑↓", Does: "scroll"}, {Key: "esc", Does: "close"}},
	}
}
