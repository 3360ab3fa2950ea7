package desk

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/tui/stage"
)

// An Action changes the desk. Dialogs return one, and so may any [tea.Cmd]: the root model runs it.
// It runs on the UI's goroutine, so it does no I/O: see [Desk.Go] and [Desk.Turn]. Nil does nothing.
type Action func(*Desk) tea.Cmd

// Feature is what a package adds to the workbench. Every field is optional.
type Feature struct {
	Commands []Command
	// Start runs once, as the workbench opens.
	Start Action
	// Observe sees each new event, after the board has. It does not see the history of a resumed session.
	Observe func(*Desk, event.Event) tea.Cmd
}

// Group is a heading in the help and in the documentation.
type Group string

// The groups. [Groups] gives their order.
const (
	Lanes     Group = "Lanes"
	Evidence  Group = "Evidence"
	Debugging Group = "Debugging"
	Operating Group = "Operating"
	Viewing   Group = "Viewing"
	Writing   Group = "Writing"
	Moving    Group = "Moving"
)

// Groups lists the groups in the order in which they are shown.
func Groups() []Group {
	return []Group{Lanes, Evidence, Debugging, Operating, Viewing, Writing, Moving}
}

// Command is one row of the table that drives the keys, the footer, the help, the palette and docs/keys.md.
type Command struct {
	// Name is what follows the slash, and Args describes what may follow that: "[ROLE]".
	Name, Args string
	// Keys are spelt as [tea.KeyPressMsg.String] does. One that types a character works in the composer only while it is empty.
	Keys []string
	// Where says under which focus the keys work. Zero is everywhere.
	Where stage.Focus
	Group Group
	// Help says what it does, in a short phrase.
	Help string
	// Hint, if set, is the word beside its first key in the footer.
	Hint string
	// Live is set on a command that needs a session, and so is left out of a read-only workbench.
	Live bool
	// Dialog is the table of keys of the dialog that it opens, for the help to list.
	Dialog []Binding
	// Unavailable, if set, says why the command cannot run now, or gives "". It is asked on every frame.
	Unavailable func(*Desk) string
	// Run is given what followed the name, or "" for a key. Like an [Action], it does no I/O.
	Run func(d *Desk, args string) tea.Cmd
}

// Do makes a command's Run of a function that takes no arguments and starts no work.
func Do(change func(*Desk)) func(*Desk, string) tea.Cmd {
	return func(d *Desk, _ string) tea.Cmd {
		change(d)
		return nil
	}
}

// Usage gives the command as it is typed: "/role [ROLE]".
func (c Command) Usage() string { return strings.TrimSpace("/" + c.Name + " " + c.Args) }

// Why says why the command cannot run now, or gives "".
func (c Command) Why(d *Desk) string {
	if c.Unavailable == nil {
		return ""
	}
	return c.Unavailable(d)
}

// Bound reports whether the command's keys work under a focus.
func (c Command) Bound(focus stage.Focus) bool { return c.Where == 0 || c.Where&focus != 0 }

// Press runs the first command that is bound to a key and can run, and reports whether the key was taken.
// A key whose commands cannot run says why, unless it can be typed instead.
func (d *Desk) Press(key tea.KeyPressMsg) (cmd tea.Cmd, taken bool) {
	d.typed = time.Time{}
	typing := key.Text != "" && d.Stage.Focus() == stage.Composer
	if typing && !d.Composer.Empty() {
		return nil, false
	}
	why := ""
	for _, c := range d.Commands {
		if c.Bound(d.Stage.Focus()) && slices.Contains(c.Keys, key.String()) {
			if why = c.Why(d); why == "" {
				return c.Run(d, ""), true
			}
		}
	}
	if why == "" || typing {
		return nil, false
	}
	d.Say(why)
	return nil, true
}

// Compose gives the composer a key that no command took.
func (d *Desk) Compose(key tea.KeyPressMsg) {
	d.typed = time.Now()
	d.Composer.Press(key)
}

// Exec runs a slash command, as the user would type it: "/role reader". It is also how a script drives the workbench.
func (d *Desk) Exec(line string) tea.Cmd {
	name, args := SplitWord(strings.TrimPrefix(strings.TrimSpace(line), "/"))
	i := slices.IndexFunc(d.Commands, func(c Command) bool { return strings.EqualFold(c.Name, name) })
	if i < 0 {
		d.Composer.Remember(" " + line)
		d.Fail(fmt.Errorf("there is no command /%s; / lists them, and up recalls the line as a message", name))
		return nil
	}
	if why := d.Commands[i].Why(d); why != "" {
		d.Say(why)
		return nil
	}
	return d.Commands[i].Run(d, args)
}

// SplitWord parts a line's first word from the rest.
func SplitWord(line string) (word, rest string) {
	if i := strings.IndexFunc(line, unicode.IsSpace); i >= 0 {
		return line[:i], strings.TrimSpace(line[i:])
	}
	return line, ""
}
