package session

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

var errClosed = errors.New("the session is closed")

// Lane describes one line of conversation.
type Lane struct {
	ID     int
	Label  string
	Setup  event.Setup
	Model  model.Info
	Policy string
	// Parent is the lane that this one was forked from, and ForkedAt the first turn that is its own.
	Parent, ForkedAt int
	// Turn is the last turn that was begun.
	Turn int
	Busy bool
	// Unfinished is set where a kill cut that turn off. [Session.Continue] goes on with it.
	Unfinished bool
}

type lane struct {
	id, parent, forkedAt int
	// config is nil once the lane is closed.
	config atomic.Pointer[config]
	// turn is the number that the lane's events bear: that of the turn under way, or of the next.
	turn       atomic.Int64
	busy       atomic.Bool
	unfinished atomic.Bool

	// seat is held by whatever runs in the lane or changes it, and guards the fields below.
	seat chan struct{}
	// history is read from the store when it is first needed, and is nil until then.
	history []agent.Exchange
	// rerun is what a fork has yet to run again.
	rerun *rerun

	// cancel ends what holds the seat. Session.mu guards it.
	cancel context.CancelCauseFunc
}

func newLane(id, parent, forkedAt int) *lane {
	l := &lane{id: id, parent: parent, forkedAt: forkedAt, seat: make(chan struct{}, 1)}
	l.turn.Store(int64(forkedAt))
	return l
}

// lastTurn is the number of the last turn that was begun.
func (l *lane) lastTurn() int {
	if l.busy.Load() || l.unfinished.Load() {
		return int(l.turn.Load())
	}
	return int(l.turn.Load()) - 1
}

// Lanes returns the open lanes, oldest first.
func (s *Session) Lanes() []Lane {
	s.mu.Lock()
	defer s.mu.Unlock()
	var open []Lane
	for _, l := range s.lanes {
		if c := l.config.Load(); c != nil {
			open = append(open, Lane{
				ID: l.id, Label: c.label(), Setup: c.setup, Model: c.model, Policy: c.policy.Revision(),
				Parent: l.parent, ForkedAt: l.forkedAt, Turn: l.lastTurn(), Busy: l.busy.Load(), Unfinished: l.unfinished.Load(),
			})
		}
	}
	return open
}

// addLane opens a lane whose first own turn is forkedAt.
func (s *Session) addLane(c *config, parent, forkedAt int) (*lane, error) {
	s.mu.Lock()
	if s.ctx.Err() != nil {
		s.mu.Unlock()
		return nil, errClosed
	}
	l := newLane(len(s.lanes)+1, parent, forkedAt)
	c.pool = s.newPool(l, c, parent != 0)
	l.config.Store(c)
	s.lanes = append(s.lanes, l)
	s.mu.Unlock()
	_, err := s.record(l, c.event(parent))
	return l, err
}

func (s *Session) record(l *lane, body event.Body) (event.Event, error) {
	return s.journal.record(l.id, int(l.turn.Load()), body)
}

// lane finds a lane, open or closed.
func (s *Session) lane(id int) (*lane, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id < 1 || id > len(s.lanes) {
		return nil, fmt.Errorf("there is no lane %d", id)
	}
	return s.lanes[id-1], nil
}

// use runs fn on an open lane, under a context that also ends with the session. Close waits for it.
func (s *Session) use(ctx context.Context, id int, fn func(context.Context, *lane, *config) error) error {
	l, err := s.lane(id)
	if err != nil {
		return err
	}
	s.mu.Lock()
	if s.ctx.Err() != nil {
		s.mu.Unlock()
		return errClosed
	}
	s.work.Add(1)
	s.mu.Unlock()
	defer s.work.Done()

	c := l.config.Load()
	if c == nil {
		return fmt.Errorf("lane %d is closed", id)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	return fn(ctx, l, c)
}

// occupy is [Session.use] with the lane's seat held, so that nothing else runs in the lane or changes it.
func (s *Session) occupy(ctx context.Context, id int, fn func(context.Context, *lane, *config) error) error {
	return s.use(ctx, id, func(ctx context.Context, l *lane, _ *config) error {
		select {
		case l.seat <- struct{}{}:
			defer func() { <-l.seat }()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		c := l.config.Load() // it may have been replaced during the wait
		if c == nil {
			return fmt.Errorf("lane %d is closed", id)
		}
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		s.mu.Lock()
		l.cancel = cancel
		s.mu.Unlock()
		return fn(ctx, l, c)
	})
}

// interrupt ends whatever runs in the lanes that match.
func (s *Session) interrupt(cause error, match func(*lane) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.lanes {
		if l.cancel != nil && match(l) {
			l.cancel(cause)
		}
	}
}

// CloseLane cancels a lane's turn, and ends its connections. The last open lane cannot be closed.
func (s *Session) CloseLane(id int) error {
	if open := s.Lanes(); len(open) == 1 && open[0].ID == id {
		return errors.New("the only lane cannot be closed")
	}
	s.interrupt(nil, func(l *lane) bool { return l.id == id })
	return s.occupy(context.Background(), id, func(_ context.Context, l *lane, c *config) error {
		l.config.Store(nil)
		s.work.Go(c.pool.Close)
		_, err := s.record(l, &event.Closed{})
		return err
	})
}
