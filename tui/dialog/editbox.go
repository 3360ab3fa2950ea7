package dialog

import (
	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/tui/composer"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/look"
)

// editRoom keeps a text of up to 1,000 lines or 100 KiB unfolded, and so editable.
const editRoom = 25

// editBox is the dialog for a user who has named no editor.
type editBox struct {
	Edit
	area *composer.Composer
	// untouched is Text as the area holds it, which is without its tabs.
	untouched string
}

func (e Edit) inDialog(draft string) desk.Action {
	return func(d *desk.Desk) tea.Cmd {
		b := &editBox{Edit: e, area: composer.New()}
		b.area.Room = editRoom
		b.area.Set(e.Text)
		b.untouched = b.area.Take()
		b.area.Resize(Measure)
		b.area.Paste(draft)
		d.Open(b)
		return nil
	}
}

// Update implements [desk.Dialog].
func (b *editBox) Update(msg tea.Msg) desk.Action {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		b.area.Paste(msg.Content)
	case tea.KeyPressMsg:
		switch msg.String() {
		case "esc":
			return desk.Close(nil)
		case "enter":
			if b.area.Text() == b.untouched {
				return desk.Saying("Change the text first.")
			}
			return desk.Close(b.finish(b.area.Text()))
		case "ctrl+j", "shift+enter", "alt+enter":
			b.area.Newline()
		default:
			b.area.Press(msg)
		}
	}
	return nil
}

// View implements [desk.Dialog].
func (b *editBox) View(d *desk.Desk, width, _ int) desk.Sheet {
	l := d.Look()
	width = min(width, Measure)
	b.area.Resize(width)
	return desk.Sheet{
		Title: "Edit " + b.Title, Cursor: b.area.Cursor(),
		Lines: append(b.area.View(l, "", true, width), "", l.Muted.Render("Set $EDITOR to edit in your own editor.")),
		Hints: []look.Hint{{Key: "enter", Does: "run"}, {Key: "ctrl+u", Does: "erase"}, {Key: "ctrl+j", Does: "new line"}, {Key: "esc", Does: "cancel"}},
	}
}
