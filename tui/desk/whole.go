package desk

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/trace"
)

// Whole runs an action once the board holds the whole session: at once, unless it was resumed and is long.
// A dialog then shows the progress, and keeps the keys that were meant for the action from the panes.
func (d *Desk) Whole(then Action) tea.Cmd {
	if d.unread == 0 {
		return d.Run(then)
	}
	r := &reading{total: d.unread, then: then}
	d.Open(r)
	return r.next(d, nil)
}

// reading is the dialog of [Desk.Whole].
type reading struct {
	total   int
	then    Action
	stopped bool
}

func (r *reading) next(d *Desk, err error) tea.Cmd {
	switch {
	case r.stopped || err != nil:
		d.Dismiss(r)
		return nil
	case d.unread > 0:
		return d.readBack(bulkPage, r.next)
	default:
		d.Dismiss(r)
		return d.Run(r.then)
	}
}

// Keys implements [Dialog].
func (r *reading) Keys() []Binding {
	return []Binding{{Keys: []string{"esc"}, Hint: "stop", Run: func(string) Action {
		r.stopped = true
		return Close(nil)
	}}}
}

// View implements [Dialog].
func (r *reading) View(d *Desk, _, _ int) Sheet {
	return Sheet{Title: "Reading the session", Lines: []string{fmt.Sprintf("%3d%% of %s", 100-100*d.unread/r.total, trace.Count(r.total, "older event"))}}
}
