package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/parallax/parallax/session/event"
)

// ForkOptions says where to fork a lane, and what to change.
type ForkOptions struct {
	Lane int
	// Turn is the turn to run again. Zero means the last. One past the last runs nothing again, and shares the whole history.
	Turn  int
	Setup event.Setup
	// Agent, if set, is given the turn's request in place of whoever had it.
	Agent string
	// Fresh asks the model anew. Otherwise its replies are taken from the parent's run until a result differs.
	Fresh bool
}

// Fork opens a lane that shares another's history up to a turn, on connections of its own and on the state as it was
// before that turn. [Lane.Rerun] then runs the turn.
func (s *Session) Fork(options ForkOptions) (id int, err error) {
	l := s.Lane(options.Lane)
	err = l.use(context.Background(), func(_ context.Context, old *config) error {
		turn := cmp.Or(options.Turn, max(l.lastTurn(), 1))
		if turn < 1 || turn > l.lastTurn()+1 {
			return fmt.Errorf("lane %d has no turn %d", l.id, turn)
		}
		c, err := s.prepareChange(s.Workspace(), old.setup, options.Setup)
		if err != nil {
			return err
		}
		if err := checkName("agent", options.Agent, old.workspace.AgentNames()); err != nil {
			return err
		}
		events, err := s.journal.log.Turn(l.owner(turn).id, turn)
		if err != nil {
			return err
		}
		again := &rerun{events: events, agent: options.Agent, fresh: options.Fresh || c.model.Spec != old.model.Spec}
		again.liveChanged = int(l.wroteLive.Load()) >= turn || slices.ContainsFunc(again.parentResults(), old.mayHaveChangedLive)
		fork := s.newLane(0, l.id, turn)
		fork.rerun = again
		again.copyChanged = !l.state.fork(fork, turn, has[*event.Message](events) || has[*event.ToolCall](events)) && c.usesState()
		if err := s.addLane(fork, c); err != nil {
			return err
		}
		id = fork.id
		if again.copyChanged {
			fork.warn(fmt.Errorf("the state from before turn %d is no longer kept, so this lane starts from a later one; "+
				"send the request again to compare it on the same state", turn))
		}
		return nil
	})
	return id, err
}

// Rerun runs a fork's turn again: the same request, or the same call by hand under the lane's role. With none, it only connects.
func (l *Lane) Rerun(ctx context.Context) error {
	return l.occupy(ctx, func(ctx context.Context, c *config) error {
		again := cmp.Or(l.rerun, &rerun{})
		l.rerun = nil
		for _, e := range again.events {
			switch first := e.Body.(type) {
			case *event.Message:
				message := *first
				message.Agent = cmp.Or(again.agent, message.Agent)
				return l.converse(ctx, c, message, again)
			case *event.ToolCall:
				call := event.Operation{
					Kind: first.Kind, Server: first.Server, Tool: first.Tool, Arguments: first.Arguments,
					Role: cmp.Or(c.setup.Role, first.Role), Agent: cmp.Or(again.agent, first.Agent),
				}
				_, err := l.callByHand(ctx, c, call, origin{rerun: again})
				return err
			}
		}
		return l.Connect(ctx)
	})
}

// SkipTo gives a lane's next turn this number, unless it is further on already, so that it stands beside another lane's.
func (l *Lane) SkipTo(ctx context.Context, turn int) error {
	return l.occupy(ctx, func(_ context.Context, _ *config) error {
		err := l.abandon()
		if err == nil {
			l.turn.Store(max(l.turn.Load(), int64(turn)))
		}
		return err
	})
}
