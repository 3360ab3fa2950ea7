package desk

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/board"
)

// Page is how many stored events are read at a time.
const Page = 400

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
	events, err := d.Session.Events(d.nextPage(), d.unread)
	if err != nil {
		return err
	}
	d.prepend(d.nextPage(), events)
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
	return d.readFrom(d.nextPage(), func(d *Desk) tea.Cmd {
		d.paging = false
		return nil
	})
}

// Whole runs an action once the board holds the whole session: at once, unless it was resumed and is long.
func (d *Desk) Whole(then Action) tea.Cmd {
	if d.unread == 0 {
		return d.Run(then)
	}
	return d.readFrom(1, then)
}

func (d *Desk) nextPage() int { return max(1, d.unread-Page+1) }

func (d *Desk) readFrom(from int, then Action) tea.Cmd {
	s, to := d.Session, d.unread
	return d.Go(func(context.Context) (Action, error) {
		events, err := s.Events(from, to)
		if err != nil {
			return nil, err
		}
		return func(d *Desk) tea.Cmd {
			d.prepend(from, events)
			return d.Run(then)
		}, nil
	})
}

// prepend takes events that begin at seq from, less any that another read has brought meanwhile.
func (d *Desk) prepend(from int, events []event.Event) {
	if from <= d.unread {
		d.Board.Prepend(events[:min(len(events), d.unread-from+1)])
		d.unread = from - 1
	}
}
