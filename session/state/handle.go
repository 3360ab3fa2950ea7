package state

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/parallax/parallax/mcpconn/call"
)

// Handle points at the state as one lane has it, or as it was at one moment.
type Handle struct {
	copies  *Copies
	replica atomic.Pointer[replica]
	// disconnect ends the servers that run on the handle's copy. It is nil for a snapshot, which has none.
	disconnect func()
	// inUse is held during a call, which the handle must not be moved under.
	inUse sync.Mutex
}

// Share returns another handle on the state as it is now, and copies nothing. With a nil disconnect, that is a snapshot.
func (h *Handle) Share(disconnect func()) *Handle {
	h.copies.mu.Lock()
	defer h.copies.mu.Unlock()
	return h.copies.attach(h.replica.Load(), disconnect)
}

// Location is where the handle's copy is now.
func (h *Handle) Location() call.StateLocation { return h.replica.Load().at }

// Ready makes the handle's copy from the seed, if it does not exist yet. A failure is tried again at the next call.
func (h *Handle) Ready(ctx context.Context) error {
	c, r := h.copies, h.replica.Load()
	if r.made.Load() {
		return nil
	}
	_, err, _ := c.making.Do(string(r.at), func() (_ any, err error) {
		switch {
		case r.made.Load():
		case r == c.main:
			err = Prepare(ctx, c.home, c.workspace())
		default:
			err = c.build(ctx, r, nil)
		}
		r.made.Store(err == nil)
		return nil, err
	})
	return err
}

// Pin keeps the handle on its copy until unpin is called.
func (h *Handle) Pin() (unpin func()) {
	h.inUse.Lock()
	return h.inUse.Unlock
}

// Isolate gives a lane a copy that no other handle shares, so that it can write. It must not be called on a pinned handle.
// The lane that has been on a copy longest stays there, with its servers running, and the other handles move to a new one.
func (h *Handle) Isolate(ctx context.Context) error {
	c := h.copies
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := h.Ready(ctx); err != nil {
		return err
	}
	shared := h.replica.Load()
	if c.keeper(shared) != h {
		return c.split(ctx, shared, []*Handle{h})
	}
	return c.split(ctx, shared, without(shared.holders, h))
}

// move points the handle at another copy, and ends its servers. The handle must be pinned.
func (h *Handle) move(to *replica) {
	from := h.replica.Swap(to)
	from.holders, to.holders = without(from.holders, h), append(to.holders, h)
	if h.disconnect != nil {
		h.disconnect()
	}
}

// Adopt makes a lane's state the main copy, once the lane that had the main copy is released. On failure the lane keeps its own.
func (h *Handle) Adopt(ctx context.Context) error {
	c := h.copies
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := h.replica.Load()
	if kept == c.main {
		c.mainKeeper = h
		return nil
	}
	if err := c.split(ctx, c.main, c.main.holders); err != nil {
		return err
	}
	for _, holder := range kept.holders {
		defer holder.Pin()()
		if holder.disconnect != nil {
			holder.disconnect() // A server may save its last writes only as it ends.
		}
	}
	if err := replaceMain(ctx, c.home, c.workspace(), kept.at); err != nil {
		return err
	}
	c.main.made.Store(true)
	for _, holder := range kept.holders {
		holder.move(c.main)
	}
	c.mainKeeper = h
	return kept.claim.remove(c.workspace())
}

// Release gives the handle up, and removes its copy if no other handle needs that. The lane's servers must have ended.
func (h *Handle) Release() error {
	c := h.copies
	c.mu.Lock()
	r := h.replica.Load()
	held := slices.Contains(r.holders, h)
	r.holders = without(r.holders, h)
	unused := held && len(r.holders) == 0 && r.claim != nil
	c.mu.Unlock()
	if !unused {
		return nil
	}
	return r.claim.remove(c.workspace())
}

// KeepsMain reports whether this is the handle that writes to the main copy.
func (h *Handle) KeepsMain() bool {
	h.copies.mu.Lock()
	defer h.copies.mu.Unlock()
	return h.copies.mainKeeper == h
}

func without(handles []*Handle, h *Handle) []*Handle {
	return slices.DeleteFunc(slices.Clone(handles), func(other *Handle) bool { return other == h })
}
