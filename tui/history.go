package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/tui/board"
	"github.com/parallax/parallax/tui/desk"
)

// page is how many stored events are read at a time.
const page = 400

// history reads a resumed session backwards, only as far as the user scrolls.
type history struct {
	// unread is the seq of the newest event that the board does not have.
	unread  int
	reading bool
}

// resume gives the desk the session's open lanes, its tally and its newest page.
// It must run before anything else uses the session, so that no event is both read here and fed.
func resume(d *desk.Desk, feed *Feed) (history, error) {
	feed.take()
	h := history{unread: d.Session.Len()}
	events, err := d.Session.Events(h.oldest(), h.unread)
	if err != nil {
		return h, err
	}
	h.unread = h.oldest() - 1
	d.Board.Prepend(events)
	d.Board.Tally = d.Session.Tally()
	for _, lane := range d.Session.Lanes() {
		setup := event.Configured{Setup: lane.Setup, Label: lane.Label, Model: lane.Model, Policy: lane.Policy}
		d.Board.SetLane(board.Lane{ID: lane.ID, Configured: setup})
	}
	for _, e := range events {
		if message, ok := e.Body.(*event.Message); ok {
			d.Composer.Remember(message.Text)
		}
	}
	feed.Halt(d.Session.Halted())
	return h, nil
}

// oldest is the seq at which the next page begins.
func (h *history) oldest() int { return max(1, h.unread-page+1) }

// more reads the next page if a pane is about to need it. After an error it reads no more.
func (h *history) more(d *desk.Desk) tea.Cmd {
	if h.unread == 0 || h.reading || !d.Stage.NearStart() {
		return nil
	}
	h.reading = true
	s, from, to := d.Session, h.oldest(), h.unread
	return d.Go(func(context.Context) (desk.Action, error) {
		events, err := s.Events(from, to)
		if err != nil {
			return nil, err
		}
		return func(d *desk.Desk) tea.Cmd {
			d.Board.Prepend(events)
			h.unread, h.reading = from-1, false
			return nil
		}, nil
	})
}
