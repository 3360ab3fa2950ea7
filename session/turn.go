package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/event"
)

// maxMessage is the size of the longest request.
const maxMessage = 1 << 20

// ErrUnanswered is wrapped by the error of a turn that stopped or failed. Its events say the same, so a view need not.
var ErrUnanswered = errors.New("no answer")

// Send runs one turn. Cancelling ctx stops it.
func (l *Lane) Send(ctx context.Context, message event.Message) error {
	return l.occupy(ctx, func(ctx context.Context, c *config) error {
		message.Text = c.expand(message.Text)
		return l.converse(ctx, c, message, nil)
	})
}

// converse runs a turn. again is the parent's run of it, where a fork runs it again.
func (l *Lane) converse(ctx context.Context, c *config, message event.Message, again *rerun) error {
	s := l.session
	switch {
	case strings.TrimSpace(message.Text) == "":
		return errors.New("the request is empty; say what you want done")
	case len(message.Text) > maxMessage:
		return fmt.Errorf("the request is over %d KiB; send a shorter one", maxMessage>>10)
	}
	if err := checkName("agent", message.Agent, c.workspace.AgentNames()); err != nil {
		return err
	}
	if err := l.abandon(); err != nil {
		return err
	}
	if _, err := s.journal.log.CountTurn(s.secrets.Text(message.Text)); err != nil {
		return err
	}
	return l.asOneTurn(func() error {
		begun, err := l.record(&message)
		if err != nil {
			return err
		}
		return l.drive(ctx, &Turn{lane: l, config: c, events: []event.Event{begun}, rerun: again})
	})
}

// drive has the lane's driver take a turn to its end.
func (l *Lane) drive(ctx context.Context, turn *Turn) error {
	s, c := l.session, turn.config
	if stop := s.operator.checkHalt(); stop != nil {
		s.interrupt(stop, func(other *Lane) bool { return other == l })
	}
	if err := l.readyState(ctx, c); err != nil && ctx.Err() == nil {
		l.history = nil // It is read again, with this turn in it.
		_, recordErr := l.record(&event.Failed{Error: err.Error()})
		return cmp.Or(recordErr, fmt.Errorf("%w: %w", ErrUnanswered, err))
	}
	if err := l.beginFlow(ctx, turn); err != nil {
		return err
	}
	err := c.driver().Run(ctx, turn)
	if !s.options.OneTurn {
		c.pool.CheckLateWrites()
	}
	if turn.rerun != nil && ctx.Err() == nil {
		err = cmp.Or(l.reportUntried(ctx, c, turn.rerun), err)
	}
	return s.masked(err)
}

// asOneTurn runs fn as the lane's next turn, and records the turn's end.
func (l *Lane) asOneTurn(fn func() error) error {
	started := time.Now()
	if !l.session.options.NoForks && !l.unfinished.Load() {
		l.warn(l.state.snapshot(int(l.turn.Load())))
	}
	l.busy.Store(true)
	l.unfinished.Store(false)
	err := fn()
	done := &event.Done{Millis: mcpconn.Millis(started)}
	if l.session.options.OneTurn {
		l.config.Load().pool.FinishLateWrites()
	}
	if l.session.options.Attended {
		l.checkLateWritesSoon()
	}
	// The lane is free before anyone hears that the turn is done.
	number := int(l.turn.Add(1)) - 1
	l.busy.Store(false)
	_, doneErr := l.session.journal.record(l.id, number, done)
	if doneErr != nil {
		return doneErr
	}
	return err
}

// readHistory reads the turns of a lane, and of its ancestors, that come before the given one.
func (l *Lane) readHistory(before int) ([]agent.Exchange, error) {
	history := []agent.Exchange{}
	if before == 1 {
		return history, nil
	}
	events, err := l.session.journal.log.All(&event.Message{}, &event.Answer{})
	for _, e := range events {
		if e.Turn < before && l.owner(e.Turn).id == e.Lane {
			history = agent.Remember(history, e.Body)
		}
	}
	return history, err
}

// owner is the lane in which one of l's turns ran: l itself, or the ancestor that it shares the turn with.
func (l *Lane) owner(turn int) *Lane {
	s := l.session
	s.mu.Lock()
	defer s.mu.Unlock()
	for turn < l.forkedAt && l.parent != 0 {
		l = s.lanes[l.parent-1]
	}
	return l
}
