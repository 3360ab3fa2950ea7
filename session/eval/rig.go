// Package eval runs suites of cases against a workspace, and scores each from its events:
// the route, the calls, their outcomes and effects, the cost and the answer.
package eval

import (
	"context"
	"slices"
	"sync"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
)

// Rig is a session for an experiment: its ${state} and its ledger are thrown away, nobody attends it,
// and a write to a live server is held unless the options name that server. It runs one turn at a time.
type Rig struct {
	*session.Session

	mu     sync.Mutex
	events []event.Event
}

// Lane is the one that a rig's turns run in.
const Lane = 1

// Open starts a rig on fresh state. It connects nothing.
func Open(options session.Options) (*Rig, error) {
	r := new(Rig)
	observe := options.Observe
	options.Bulk, options.Attended, options.Resume = true, false, ""
	options.Observe = func(e event.Event) {
		r.mu.Lock()
		r.events = append(r.events, e)
		r.mu.Unlock()
		if observe != nil {
			observe(e)
		}
	}
	var err error
	if r.Session, err = session.Open(options); err != nil {
		return nil, err
	}
	return r, nil
}

// Ask runs one turn, and returns its events, which it does even where the turn failed.
func (r *Rig) Ask(ctx context.Context, message event.Message) ([]event.Event, error) {
	from := len(r.Recorded())
	err := r.Send(ctx, Lane, message)
	return r.Recorded()[from:], err
}

// Force makes one call with no model, and returns that turn's events.
func (r *Rig) Force(ctx context.Context, call session.Call) ([]event.Event, error) {
	from := len(r.Recorded())
	_, err := r.Call(ctx, Lane, call)
	return r.Recorded()[from:], err
}

// Recorded gives every event so far.
func (r *Rig) Recorded() []event.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.events)
}

// Bodies picks the events of one type.
func Bodies[B event.Body](events []event.Event) []B {
	var bodies []B
	for _, e := range events {
		if b, ok := e.Body.(B); ok {
			bodies = append(bodies, b)
		}
	}
	return bodies
}
