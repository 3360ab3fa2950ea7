package dialog

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/look"
)

// Button is one answer to a [Confirm]. Its action may be nil.
type Button struct {
	Label string
	Run   desk.Action
}

// Confirm asks yes or no. It starts on No, and no single key says yes. Open it with [desk.Desk.Ask].
type Confirm struct {
	Title string
	Text
	No, Yes Button

	onYes bool
}

// Update implements [desk.Dialog].
func (c *Confirm) Update(msg tea.Msg) desk.Action {
	switch key := Key(msg); {
	case key == "enter" && c.onYes:
		return desk.Close(c.Yes.Run)
	case key == "enter", key == "esc":
		return desk.Close(c.No.Run)
	case key == "left", key == "right":
		c.onYes = key == "right"
	case key == "tab", key == "shift+tab":
		c.onYes = !c.onYes
	default:
		c.Scroll(key)
	}
	return nil
}

// View implements [desk.Dialog].
func (c *Confirm) View(d *desk.Desk, width, height int) desk.Sheet {
	l := d.Look()
	width = min(width, Measure)
	buttons := button(l, c.No.Label, !c.onYes) + "  " + button(l, c.Yes.Label, c.onYes)
	return desk.Sheet{
		Title: c.Title,
		Lines: append(c.Text.View(l, width, height-2), "", look.Fit(buttons, width)),
		Hints: []look.Hint{{Key: "←→", Does: "choose"}, {Key: "enter", Does: "confirm"}, {Key: "esc", Does: strings.ToLower(c.No.Label)}},
	}
}

func button(l *look.Look, label string, chosen bool) string {
	if chosen {
		return l.Accent.Bold(true).Reverse(true).Render(" ▸ " + label + "  ")
	}
	return l.Surface("   "+label, look.Width(label)+5)
}
