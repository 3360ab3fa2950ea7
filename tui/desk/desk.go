// Package desk is the workbench as a feature sees it: the session, the panes, the dialogs and the table of commands.
//
// A feature is a package that gives a [Feature]. It changes the desk only on the UI's goroutine,
// and does whatever may block through [Desk.Go] or [Desk.Turn].
package desk

import (
	"context"
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/themes"
	"github.com/parallax/parallax/tui/board"
	"github.com/parallax/parallax/tui/composer"
	"github.com/parallax/parallax/tui/look"
	"github.com/parallax/parallax/tui/stage"
)

// Desk is all of the workbench's state.
type Desk struct {
	// Session is nil in a read-only workbench, which shows events that come from elsewhere.
	Session *session.Session
	// Home is the data folder.
	Home string

	Board    *board.Board
	Stage    *stage.Stage
	Composer *composer.Composer
	// Commands is the one table of bindings, in the order of the features.
	Commands []Command

	// Panel, if set, draws at most height lines above the panes.
	Panel func(width, height int) []string
	// Caption stands above the composer until it is changed.
	Caption string
	// Note stands there until the next key.
	Note Note
	// Halted shows the halt's banner.
	Halted bool
	// Mouse is off where the terminal is to select text itself.
	Mouse bool
	// Chosen is set once the user has chosen a theme. The workbench then sets the terminal's colours, and no longer follows them.
	Chosen bool
	// Colourless is set under NO_COLOR, which no theme overrides.
	Colourless bool

	features []Feature
	dialogs  []opened
	// typed is when the last key came, if it went into a text. It is zero if the key did anything else.
	typed time.Time
	// copied is closed once the last copy has gone to the terminal.
	copied chan struct{}
	work
	history
}

// Note is a passing message to the user.
type Note struct {
	Text   string
	Failed bool
}

// New makes a desk. Ending ctx ends all of its work. s may be nil.
func New(ctx context.Context, s *session.Session, features []Feature) *Desk {
	b := board.New(look.New(themes.ForTerminal(true)))
	d := &Desk{Session: s, Board: b, Stage: stage.New(b), Composer: composer.New(), Mouse: true, features: features}
	d.ctx = ctx
	for _, f := range features {
		d.Commands = append(d.Commands, f.Commands...)
	}
	if s == nil {
		d.Commands = slices.DeleteFunc(d.Commands, func(c Command) bool { return c.Live })
		d.Stage.SetFocus(stage.Trace)
	}
	return d
}

// Start starts every feature.
func (d *Desk) Start() tea.Cmd {
	var cmds []tea.Cmd
	for _, f := range d.features {
		cmds = append(cmds, d.Run(f.Start))
	}
	return tea.Batch(cmds...)
}

// Run runs an action, which may be nil.
func (d *Desk) Run(action Action) tea.Cmd {
	if action == nil {
		return nil
	}
	return action(d)
}

// Add shows new events, and passes each to the features.
func (d *Desk) Add(events ...event.Event) tea.Cmd {
	var cmds []tea.Cmd
	for _, e := range events {
		d.Board.Add(e)
		for _, f := range d.features {
			if f.Observe != nil {
				cmds = append(cmds, f.Observe(d, e))
			}
		}
	}
	return tea.Batch(cmds...)
}

// Look is the present theme's styles.
func (d *Desk) Look() *look.Look { return d.Board.Look }

// ChosenTheme is the theme that the user chose, or nil while the look follows the terminal.
func (d *Desk) ChosenTheme() *themes.Theme {
	if !d.Chosen {
		return nil
	}
	return &d.Look().Theme
}

// Lane is the lane that a command on one lane acts on: that of the selected row, or else the rightmost.
func (d *Desk) Lane() board.Lane {
	lanes := d.Board.Lanes()
	if turn := d.Stage.Trace.Selected().Turn; turn != nil && d.Board.Turns(turn.Number)[0] == turn {
		return lanes[0]
	}
	return lanes[len(lanes)-1]
}

// Say shows a message until the next key.
func (d *Desk) Say(text string) { d.Note = Note{Text: text} }

// Fail shows an error until the next key.
func (d *Desk) Fail(err error) { d.Note = Note{Text: err.Error(), Failed: true} }

// Saying is an action that shows a message.
func Saying(text string) Action {
	return func(d *Desk) tea.Cmd {
		d.Say(text)
		return nil
	}
}

// Failing is an action that shows an error.
func Failing(err error) Action {
	return func(d *Desk) tea.Cmd {
		d.Fail(err)
		return nil
	}
}

// maxCopy bounds a copy. A terminal drops or cuts a longer one without a word.
const maxCopy = 512 << 10

// Copying is an action that sends inert text to the clipboard and says so, followed by a caveat if there is one.
func Copying(name, text, caveat string) Action {
	if len(text) > maxCopy {
		return Failing(fmt.Errorf("%s is over %d KiB, too much for a terminal's clipboard; copy a part of it, or /export jsonl", name, maxCopy>>10))
	}
	return func(d *Desk) tea.Cmd {
		d.Say("Sent " + name + " to the terminal's clipboard. " + caveat)
		return d.setClipboard(text)
	}
}

// setClipboard waits for the copy before it. Bubble Tea runs commands side by side, so that one could otherwise land last.
func (d *Desk) setClipboard(text string) tea.Cmd {
	earlier, done := d.copied, make(chan struct{})
	d.copied = done
	return tea.Sequence(func() tea.Msg {
		if earlier != nil {
			<-earlier
		}
		return nil
	}, tea.SetClipboard(text), func() tea.Msg {
		close(done)
		return nil
	})
}

// Executing is an action that runs a slash command.
func Executing(line string) Action {
	return func(d *Desk) tea.Cmd { return d.Exec(line) }
}
