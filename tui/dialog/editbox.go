package dialog

import (
	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/tui/composer"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/look"
)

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
		b.area.Editing = true
		b.area.Set(e.Text)
		b.untouched = b.area.Take()
		b.area.Resize(Measure, 1)
		b.area.Paste(draft)
		d.Open(b)
		return nil
	}
}

// Keys implements [desk.Dialog].
func (b *editBox) Keys() []desk.Binding {
	return []desk.Binding{
		{Keys: []string{"enter"}, Help: "run the turn with the new text", Hint: "run", Run: b.submit},
		{Keys: []string{"ctrl+u"}, Help: "erase to the start of the line", Hint: "erase", Run: func(string) desk.Action {
			return b.Type(tea.KeyPressMsg{Code: 'u', Mod: tea.ModCtrl})
		}},
		{Keys: composer.NewlineKeys(), Help: "begin a new line", Hint: "new line", Run: func(string) desk.Action {
			b.area.Newline()
			return nil
		}},
		Closing("cancel", nil),
	}
}

func (b *editBox) submit(string) desk.Action {
	if b.area.Text() == b.untouched {
		return desk.Saying("Change the text first.")
	}
	return desk.Close(b.finish(b.area.Text()))
}

// Type implements [desk.Typist].
func (b *editBox) Type(msg tea.Msg) desk.Action {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		b.area.Paste(msg.Content)
	case tea.KeyPressMsg:
		b.area.Press(msg)
	}
	return nil
}

// View implements [desk.Dialog].
func (b *editBox) View(d *desk.Desk, width, height int) desk.Sheet {
	l := d.Look()
	width = min(width, Measure)
	help := "Set $EDITOR to edit in your own editor."
	if b.Example != "" {
		help = "For example:\n" + b.Example + "\n\n" + help
	}
	below := look.Wrap("\n"+help, width)
	for i, line := range below {
		below[i] = l.Muted.Render(line)
	}
	b.area.Resize(width, height-len(below))
	return desk.Sheet{
		Title: "Edit " + b.Title, Cursor: b.area.Cursor(),
		Lines: append(b.area.View(l, "", true, width), below...),
	}
}

// EditKeys gives the keys of the dialog that an [Edit] may open, for the help to list.
func EditKeys() []desk.Binding { return new(editBox).Keys() }
