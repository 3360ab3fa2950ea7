package desk

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/tui/look"
)

// Pause is how long the keyboard must have been still before a dialog opened with [Desk.Ask] takes a key.
const Pause = 400 * time.Millisecond

// A Dialog lies over the panes, and takes all input while it is on top. It must be a pointer.
type Dialog interface {
	// Update is given keys and pastes; the wheel comes as up and down keys. It changes nothing but the dialog itself.
	Update(tea.Msg) Action
	// View draws the dialog's contents in at most width by height cells.
	View(d *Desk, width, height int) Sheet
}

// Sheet is a dialog's contents. The root model draws the frame around it, as wide as its widest line.
type Sheet struct {
	// Title is plain text.
	Title string
	Lines []string
	Hints []look.Hint
	// Cursor, if set, is counted from the first cell of Lines.
	Cursor *tea.Cursor
	// Full makes it a view in place of the panes, with no frame.
	Full bool
	// Clear leaves the panes behind it in their colours.
	Clear bool
}

type opened struct {
	Dialog
	// wary is set on a dialog that ignores keys in flight, and stirred is when it came up or last ignored one.
	wary    bool
	stirred time.Time
}

// Open puts a dialog on top.
func (d *Desk) Open(dialog Dialog) { d.dialogs = append(d.dialogs, opened{Dialog: dialog}) }

// Ask puts a dialog on top whose answer matters. It ignores keys until there has been a [Pause] in them,
// so that nothing typed for another purpose can answer it.
func (d *Desk) Ask(dialog Dialog) {
	d.dialogs = append(d.dialogs, opened{Dialog: dialog, wary: true, stirred: time.Now()})
}

// Top is the dialog that takes input, or nil.
func (d *Desk) Top() Dialog {
	if len(d.dialogs) == 0 {
		return nil
	}
	return d.dialogs[len(d.dialogs)-1].Dialog
}

// Dismiss closes a dialog, wherever it lies and if it is still open.
func (d *Desk) Dismiss(dialog Dialog) {
	uncovers := d.Top() == dialog
	d.dialogs = slices.DeleteFunc(d.dialogs, func(o opened) bool { return o.Dialog == dialog })
	if n := len(d.dialogs); uncovers && n > 0 {
		d.dialogs[n-1].stirred = time.Now()
	}
}

// Tell gives input to the dialog on top, and runs the action that it returns.
func (d *Desk) Tell(msg tea.Msg) tea.Cmd {
	top := &d.dialogs[len(d.dialogs)-1]
	if top.wary && time.Since(top.stirred) < Pause {
		top.stirred = time.Now()
		return nil
	}
	return d.Run(top.Update(msg))
}

// Close is the action with which a dialog closes itself, and then runs another, which may be nil.
func Close(then Action) Action {
	return func(d *Desk) tea.Cmd {
		d.Dismiss(d.Top())
		return d.Run(then)
	}
}

// Opening is an action that opens a dialog.
func Opening(dialog Dialog) Action {
	return func(d *Desk) tea.Cmd {
		d.Open(dialog)
		return nil
	}
}
