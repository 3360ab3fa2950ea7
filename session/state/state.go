// Package state gives each lane, trial and probe its own copy of a workspace's state, and removes the copies again.
//
// A copy is a folder, with whatever the workspace's create command makes outside it. The main copy is the workspace's
// own, and lasts until it is reset. Every other copy lasts while a [Handle] points at it.
//
// Copying is put off until it is needed: handles share one copy until a lane is about to write.
package state

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/workspace"
)

// Copies keeps track of one session's copies. It is safe for concurrent use.
type Copies struct {
	home      string
	workspace func() *workspace.Workspace
	// making lets the callers that need a copy at the same moment share one attempt to make it.
	making singleflight.Group

	// mu guards each replica's holders, and is held while handles move between replicas.
	mu   sync.Mutex
	main *replica
	// mainKeeper is the one handle that may write to the main copy.
	mainKeeper *Handle
}

// replica is one copy of the state.
type replica struct {
	at      call.StateLocation
	holders []*Handle
	// made is set once the copy exists. Only a session's first copy is made later than it is named.
	made atomic.Bool
	// claim is nil for the main copy.
	claim *claim
}

// New returns a session's copies, of which there is none yet. It asks for the workspace at each use, since that can be reloaded.
func New(home string, workspace func() *workspace.Workspace) *Copies {
	return &Copies{home: home, workspace: workspace, main: &replica{at: Main(home, workspace())}}
}

// OnMain returns a lane's handle on the main copy. disconnect ends the lane's servers whenever the handle moves to another copy.
func (c *Copies) OnMain(disconnect func()) *Handle {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mainKeeper = c.attach(c.main, disconnect)
	return c.mainKeeper
}

// FromSeed is like [Copies.OnMain], but on a new copy that starts from the seed.
func (c *Copies) FromSeed(disconnect func()) *Handle {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.attach(c.newReplica(), disconnect)
}

// Reseed has the next use of the main copy add whatever a reloaded workspace has added to the seed.
func (c *Copies) Reseed() { c.main.made.Store(false) }

func (c *Copies) attach(r *replica, disconnect func()) *Handle {
	h := &Handle{copies: c, disconnect: disconnect}
	h.replica.Store(r)
	r.holders = append(r.holders, h)
	return h
}

// keeper is the handle that stays on a copy when it is written to.
func (c *Copies) keeper(r *replica) *Handle {
	if r == c.main {
		return c.mainKeeper
	}
	for _, h := range r.holders {
		if h.disconnect != nil {
			return h
		}
	}
	return nil
}

// split moves some of a copy's handles to a new copy of it.
func (c *Copies) split(ctx context.Context, from *replica, leaving []*Handle) error {
	if len(leaving) == 0 {
		return nil
	}
	to := c.newReplica()
	if err := c.build(ctx, to, from); err != nil {
		return err
	}
	to.made.Store(true)
	for _, h := range leaving {
		unpin := h.Pin()
		h.move(to)
		unpin()
	}
	return nil
}
