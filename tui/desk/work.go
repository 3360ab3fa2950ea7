package desk

import (
	"context"
	"errors"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/tui/board"
)

// Work is what may block. It runs on a goroutine of its own, so it must not touch the desk:
// it returns an action that does, or nil. Its error is shown to the user.
type Work func(context.Context) (Action, error)

// work is the part of the desk that knows what is running.
type work struct {
	ctx context.Context
	// cancel is set while a turn runs.
	cancel  context.CancelFunc
	waiting []Action
	// owed waits too, and outlasts a cancel.
	owed []Action
	// running is held, for reading, by each piece of work.
	running sync.RWMutex
}

// Go does work in the background, beside any turn.
func (d *Desk) Go(work Work) tea.Cmd { return d.start(d.ctx, work, nil) }

// Turn does work that uses the lanes. Such work runs one at a time, in order, and [Desk.Cancel] ends it.
// Where the work depends on what came before it, prepare it inside [Desk.WhenIdle].
func (d *Desk) Turn(work Work) tea.Cmd {
	return d.WhenIdle(func(d *Desk) tea.Cmd {
		ctx, cancel := context.WithCancel(d.ctx)
		d.cancel = cancel
		return d.start(ctx, work, func() {
			cancel()
			d.cancel = nil
		})
	})
}

// InLanes is a [Desk.Turn] that does the same in each lane in view, all at once.
func (d *Desk) InLanes(work func(context.Context, board.Lane) error) tea.Cmd {
	return d.WhenIdle(func(d *Desk) tea.Cmd {
		lanes := d.Board.Lanes()
		return d.Turn(func(ctx context.Context) (Action, error) {
			errs := make([]error, len(lanes))
			var running sync.WaitGroup
			for i, lane := range lanes {
				running.Go(func() { errs[i] = news(work(ctx, lane)) })
			}
			running.Wait()
			return nil, errors.Join(errs...)
		})
	})
}

// WhenIdle runs an action now, or else once the running turn and all that waits behind it have ended.
func (d *Desk) WhenIdle(action Action) tea.Cmd {
	if !d.Busy() {
		return d.Run(action)
	}
	d.waiting = append(d.waiting, action)
	return nil
}

// AfterTurn is [Desk.WhenIdle] for what must not be lost: it goes ahead of the queue, and [Desk.Cancel] does not drop it.
func (d *Desk) AfterTurn(action Action) tea.Cmd {
	if !d.Busy() {
		return d.Run(action)
	}
	d.owed = append(d.owed, action)
	return nil
}

// Busy reports whether a turn is running.
func (d *Desk) Busy() bool { return d.cancel != nil }

// Waiting is how many actions wait for the running turn.
func (d *Desk) Waiting() int { return len(d.waiting) }

// Cancel ends the running turn, and drops all that waits behind it.
func (d *Desk) Cancel() {
	if d.waiting = nil; d.Busy() {
		d.cancel()
	}
}

// Settle gives the work that still runs a time in which to finish its files and clear up after itself.
// Call it once the desk's context has ended.
func (d *Desk) Settle(patience time.Duration) {
	settled := make(chan struct{})
	go func() {
		d.running.Lock()
		defer d.running.Unlock()
		close(settled)
	}()
	select {
	case <-settled:
	case <-time.After(patience):
	}
}

// news drops an error that the user has seen already: their own cancelling, or a turn's end that the trace shows.
func news(err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, session.ErrUnanswered) {
		return nil
	}
	return err
}

// start runs work, and then on the UI's goroutine: ended, the work's own action, and whatever waited.
func (d *Desk) start(ctx context.Context, work Work, ended func()) tea.Cmd {
	return func() tea.Msg {
		d.running.RLock()
		defer d.running.RUnlock()
		then, err := work(ctx)
		return Action(func(d *Desk) tea.Cmd {
			if ended != nil {
				ended()
			}
			if news(err) != nil {
				d.Fail(err)
			}
			cmds := []tea.Cmd{d.Run(then)}
			for _, queue := range []*[]Action{&d.owed, &d.waiting} {
				for len(*queue) > 0 && !d.Busy() {
					next := (*queue)[0]
					*queue = (*queue)[1:]
					cmds = append(cmds, d.Run(next))
				}
			}
			return tea.Batch(cmds...)
		})
	}
}
