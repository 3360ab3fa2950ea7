package dialog

import (
	"strings"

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

// Keys implements [desk.Dialog].
func (c *Confirm) Keys() []desk.Binding {
	answer := c.No.Run
	if c.onYes {
		answer = c.Yes.Run
	}
	side := func(way int) desk.Action {
		c.onYes = way > 0
		return nil
	}
	other := func(int) desk.Action {
		c.onYes = !c.onYes
		return nil
	}
	return append(c.Scrolling("", false),
		Stepping("choose no or yes", "choose", side, "left", "right"),
		Cycling("choose the other answer", "", other),
		desk.Binding{Keys: []string{"enter"}, Help: "give the chosen answer", Hint: "confirm", Run: desk.Always(desk.Close(answer))},
		Closing(strings.ToLower(c.No.Label), c.No.Run),
	)
}

// View implements [desk.Dialog].
func (c *Confirm) View(d *desk.Desk, width, height int) desk.Sheet {
	l := d.Look()
	width = min(width, Measure)
	buttons := button(l, c.No.Label, !c.onYes) + "  " + button(l, c.Yes.Label, c.onYes)
	return desk.Sheet{
		Title: c.Title,
		Lines: append(c.Text.View(l, width, height-2), "", look.Fit(buttons, width)),
	}
}

func button(l *look.Look, label string, chosen bool) string {
	if chosen {
		return l.Accent.Bold(true).Reverse(true).Render(" ▸ " + label + "  ")
	}
	return l.Surface("   "+label, look.Width(label)+5)
}
