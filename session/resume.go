package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/parallax/parallax/session/event"
)

// resume claims a stored session, and opens the lanes that were open. It reads only the last turn of each.
func (s *Session) resume() error {
	found, err := s.store.FindResumable(s.options.Resume)
	if err != nil {
		return err
	}
	if found.Scope != s.workspace.ID {
		return fmt.Errorf("session %s belongs to another workspace; resume it with -c %s", found.ID, found.Source)
	}
	log := s.store.Log(found)
	if err := s.claim(log); err != nil {
		return err
	}
	if err := s.journal.reopen(); err != nil {
		return err
	}
	outline, err := log.All(&event.Opened{}, &event.Configured{}, &event.Closed{})
	if err != nil {
		return err
	}
	setups, chosen := s.restoreLanes(outline)
	s.options.Feature, s.options.Model = found.Feature, cmp.Or(s.options.Model, chosen)
	designed, err := s.prepare(s.workspace, event.Setup{})
	if err != nil {
		return err
	}
	if err := s.announce(s.workspace, designed); err != nil {
		return err
	}
	var first *Lane
	for _, l := range s.lanes {
		was, open := setups[l.id]
		if !open {
			continue
		}
		if first == nil {
			first, l.state.Handle = l, s.firstState(l)
		} else {
			l.state.Handle = first.state.Share(l.disconnectState)
		}
		if err := l.reopen(was); err != nil {
			return err
		}
		if l != first && designed.usesState() {
			l.warn(errors.New("this lane's copy of the state was removed when the session ended, so it goes on from the first lane's state"))
		}
	}
	if first == nil {
		return fmt.Errorf("session %s ended before it had a lane, so there is nothing to resume; start a new one", found.ID)
	}
	return nil
}

// restoreLanes returns how each open lane was last configured, and the model that the user last chose.
func (s *Session) restoreLanes(outline []event.Event) (setups map[int]*event.Configured, chosen string) {
	setups = map[int]*event.Configured{}
	for _, e := range outline {
		switch b := e.Body.(type) {
		case *event.Opened:
			chosen = ""
			if b.Chosen {
				chosen = b.Model.Spec
			}
		case *event.Configured:
			for len(s.lanes) < e.Lane {
				s.lanes = append(s.lanes, s.newLane(len(s.lanes)+1, 0, 1))
			}
			if b.Parent != 0 {
				s.lanes[e.Lane-1] = s.newLane(e.Lane, b.Parent, e.Turn)
			}
			setups[e.Lane] = b
		case *event.Closed:
			delete(setups, e.Lane)
		}
	}
	return setups, chosen
}

func (l *Lane) reopen(was *event.Configured) error {
	s := l.session
	c, err := s.prepare(s.workspace, was.Setup)
	if err != nil {
		return fmt.Errorf("the lane %q does not fit the workspace as it is now, so the session can only be exported: %w", was.Label, err)
	}
	c.pool = l.newPool(c, false)
	l.config.Store(c)
	number, err := s.journal.log.LastTurn(l.id)
	if err != nil {
		return err
	}
	l.turn.Store(int64(number))
	events, err := s.journal.log.Turn(l.id, number)
	if err != nil {
		return err
	}
	switch {
	case has[*event.Done](events):
		l.turn.Add(1)
	case has[*event.Message](events) || has[*event.ToolCall](events):
		l.unfinished.Store(true)
		if err := l.markUnknown(events); err != nil {
			return err
		}
	}
	_, err = l.record(c.event(0)) // its policy and its model are those of the workspace as it is now
	return err
}

func has[T event.Body](events []event.Event) bool {
	return slices.ContainsFunc(events, func(e event.Event) bool {
		_, ok := e.Body.(T)
		return ok
	})
}
