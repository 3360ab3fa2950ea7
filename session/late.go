package session

import (
	"context"
	"time"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/session/event"
)

// idleCheckDelay is how long after a turn the state is read again for a person who is watching.
const idleCheckDelay = 3 * time.Second

// lateChanges returns a call's [mcpconn.Request.Late], which records the change in the turn of that call.
func (l *Lane) lateChanges(c *config, op event.Operation) func(mcpconn.LateChange) {
	s, turn, at := l.session, int(l.turn.Load()), l.state.Location()
	// A person or another process may write to the workspace's own state, and to a live server's.
	private := at != s.state && c.workspace.Disposable(op.Server)
	return func(late mcpconn.LateChange) {
		change := lateChange(op.ID, late)
		change.Breach = private && late.OnlySuspect
		change.State.Summary, change.State.Diff = at.Translate(s.state, late.State.Summary), at.Translate(s.state, late.State.Diff)
		_, _ = s.journal.record(l.id, turn, change) // If the store is broken, the next turn says so.
	}
}

func lateChange(callID string, late mcpconn.LateChange) *event.LateChange {
	return &event.LateChange{Call: callID, State: event.State(late.State), Unexplained: late.Unexplained}
}

// CheckLateWrites reads the state again behind each call that was seen to change nothing, and records any [event.LateChange].
// The end of a request's turn does the same.
func (l *Lane) CheckLateWrites(ctx context.Context) error {
	return l.occupy(ctx, func(_ context.Context, c *config) error {
		c.pool.CheckLateWrites()
		return nil
	})
}

// checkLateWritesSoon corrects an "unchanged" that would otherwise stay on the screen until the next turn.
func (l *Lane) checkLateWritesSoon() {
	time.AfterFunc(idleCheckDelay, func() {
		_ = l.CheckLateWrites(context.Background()) // It fails only once the lane has closed, and closing checks too.
	})
}

// FinishLateWrites is [Lane.CheckLateWrites] after ending the servers of those calls, as closing the session would.
func (l *Lane) FinishLateWrites(ctx context.Context) error {
	return l.occupy(ctx, func(_ context.Context, c *config) error {
		c.pool.FinishLateWrites()
		return nil
	})
}
