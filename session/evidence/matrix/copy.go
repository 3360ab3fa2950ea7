package matrix

import (
	"context"
	"errors"
	"time"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
)

// stateCopy is a rig that is kept, with its connections, until a call may have changed its state.
type stateCopy struct {
	// rig is nil where none is open. Its state is the seed and the first prepared writes of the suite's probes.
	rig      *rig.Rig
	prepared int

	// watching is set while calls that were not waited on may yet write, and deadline is the end of the wait that they share.
	watching bool
	deadline time.Time
	// keepUntil is when the rig may be closed. Ending a server sooner could cancel a write that it has refused and yet put off.
	keepUntil time.Time
	// disturbed is set once the state has changed during or after such a call.
	disturbed bool
}

// prepare leaves a rig open on the seed, with these writes made.
func (c *stateCopy) prepare(ctx context.Context, options session.Options, writes []event.Operation) (err error) {
	switch {
	case c.prepared > len(writes):
		err = c.discard()
	case c.prepared < len(writes):
		err = c.settle(ctx)
	}
	if err == nil && c.rig == nil {
		c.rig, err = rig.Open(options)
	}
	if err != nil {
		return err
	}
	for _, write := range writes[c.prepared:] {
		_, _ = c.rig.Call(ctx, write) // Its own row reports a failure.
	}
	c.prepared = len(writes)
	return nil
}

// watch notes a call that was made with no wait for a late write.
func (c *stateCopy) watch(r *event.ToolResult) {
	if r.State == nil {
		return
	}
	c.watching = true
	c.disturbed = c.disturbed || r.Effect == call.Changed
	if r.Sent && !c.rig.Workspace().BuiltIn(r.Server) { // A demo server writes before it replies.
		c.deadline = time.Now().Add(mcpconn.LateWriteWindow)
	}
}

// settle waits once for a late write by any of the watched calls, and closes the rig if there was a change.
func (c *stateCopy) settle(ctx context.Context) error {
	if !c.watching {
		return nil
	}
	c.wait()
	err := c.rig.Main().CheckLateWrites(ctx)
	if c.disturbed || c.rig.ChangedLate() {
		return errors.Join(err, c.discard())
	}
	return err
}

func (c *stateCopy) wait() {
	if c.watching && !c.disturbed {
		time.Sleep(time.Until(c.deadline))
	}
}

// discard closes the rig, after the wait for late writes. Closing is the last look for one.
func (c *stateCopy) discard() error {
	if c.rig == nil {
		return nil
	}
	c.wait()
	if !c.disturbed {
		time.Sleep(time.Until(c.keepUntil))
	}
	err := c.rig.Close()
	c.disturbed = c.disturbed || c.watching && c.rig.ChangedLate()
	c.rig, c.prepared, c.watching, c.keepUntil = nil, 0, false, time.Time{}
	return err
}
