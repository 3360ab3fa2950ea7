package desk

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/board"
)

const (
	// Page is how many stored events are read at a time as the user scrolls.
	Page = 400
	// bulkPage is how many are read at a time for the whole session: as many as the board takes in without a pause that shows.
	bulkPage = 4000
)

// history is how far back a resumed session has been read.
type history struct {
	// unread is the seq of the newest event that the board does not have.
	unread int
	paging bool
}

// Load gives the board the session's open lanes, its tally and its newest page of events. It does I/O,
// and must run before anything else uses the session. Only later events are to be given to [Desk.Add].
func (d *Desk) Load() error {
	d.unread = d.Session.Len()
	from := max(1, d.unread-Page+1)
	events, err := d.Session.Events(from, d.unread)
	if err != nil {
		return err
	}
	d.prepend(from, events)
	d.Board.Tally = d.Session.Tally()
	for _, lane := range d.Session.Lanes() {
		setup := event.Configured{Setup: lane.Setup, Label: lane.Label, Model: lane.Model, Policy: lane.Policy}
		d.Board.SetLane(board.Lane{ID: lane.ID, Configured: setup})
	}
	for _, e := range events {
		if message, ok := e.Body.(*event.Message); ok && !trace.Masked(message.Text) {
			d.Composer.Remember(message.Text)
		}
	}
	return nil
}

// PageBack reads the next older page, if a pane is about to need it. After an error it reads no more.
func (d *Desk) PageBack() tea.Cmd {
	if d.unread == 0 || d.paging || !d.Stage.NearStart() {
		return nil
	}
	d.paging = true
	return d.readBack(Page, func(d *Desk, err error) tea.Cmd {
		d.paging = err != nil
		return nil
	})
}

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

// readBack gives the board the next n older events, and then calls then. An error is shown as well.
func (d *Desk) readBack(n int, then func(*Desk, error) tea.Cmd) tea.Cmd {
	s, from, to := d.Session, max(1, d.unread-n+1), d.unread
	return d.Go(func(context.Context) (Action, error) {
		events, err := s.Events(from, to)
		return func(d *Desk) tea.Cmd {
			if err == nil {
				d.prepend(from, events)
			}
			return then(d, err)
		}, err
	})
}

// prepend takes events that begin at seq from, less any that another read has brought meanwhile.
func (d *Desk) prepend(from int, events []event.Event) {
	if from <= d.unread {
		d.Board.Prepend(events[:min(len(events), d.unread-from+1)])
		d.unread = from - 1
	}
}
