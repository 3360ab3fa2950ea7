package session

import (
	"context"
	"fmt"

	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/event"
)

// A Driver runs a turn in a lane: it decides which calls to make, and gives the answer.
// Whatever the driver, each call takes the lane's one path through the gate, the witnesses and the journal.
type Driver interface {
	// Run takes a turn from wherever its events leave it to its end. If the turn stops or fails short of an answer,
	// Run records why, and returns an error that wraps [ErrUnanswered].
	Run(ctx context.Context, turn *Turn) error
}

// Turn is one turn of a lane, as its driver is given it.
type Turn struct {
	lane   *Lane
	config *config
	// events are those stored so far. They begin with the message, and go on only where a kill cut the turn off.
	events []event.Event
	// rerun is set where a fork runs its parent's turn again.
	rerun *rerun
}

func (t *Turn) message() *event.Message {
	for _, e := range t.events {
		if message, ok := e.Body.(*event.Message); ok {
			return message
		}
	}
	return &event.Message{}
}

func (c *config) driver() Driver {
	if c.workspace.App != nil {
		return program{}
	}
	return supervisor{}
}

// supervisor is the driver of the workspace's own agents.
type supervisor struct{}

func (supervisor) Run(ctx context.Context, t *Turn) (err error) {
	l := t.lane
	if l.history == nil {
		if l.history, err = l.readHistory(int(l.turn.Load())); err != nil {
			return err
		}
	}
	turn := agent.NewTurn(t.config.team, l.history)
	if t.rerun != nil && !t.rerun.fresh {
		turn.Reuse(t.rerun.events)
	}
	for _, e := range t.events {
		turn.Apply(e.Body)
	}
	h := &host{session: l.session, lane: l, config: t.config, direct: t.message().Agent, rerun: t.rerun}
	h.redo, _ = unansweredCall(t.events)
	err = turn.Run(ctx, h)
	l.history = append(l.history, turn.Exchange())
	if err != nil && turn.Over() {
		return fmt.Errorf("%w: %w", ErrUnanswered, err)
	}
	return err
}
