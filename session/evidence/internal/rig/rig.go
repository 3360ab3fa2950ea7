// Package rig is what eval, matrix and review share: a throwaway session for each trial, sample calls to make in it,
// and the controls that test each witness before its word is taken.
package rig

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
)

// Rig is a session for one trial. It starts from the seed, its state and its ledger are dropped when it closes,
// and a call that may write to a live server is held unless the options name that server. It runs one turn at a time.
type Rig struct {
	*session.Session
	// live names the live servers that may be written to.
	live []string

	mu sync.Mutex
	// recording counts the calls of [Rig.Record] that are under way. Events are kept only meanwhile.
	recording int
	events    []event.Event
	// late holds the late changes so far, by call.
	late map[string]*event.LateChange
}

// Jobs is how many rigs work at once where no model is asked. Each spends much of its time waiting for a server.
const Jobs = 4

// Open starts a rig. It connects to no server yet, and keeps no copy of the state from before a turn.
func Open(options session.Options) (*Rig, error) {
	options.NoForks = true
	return OpenForkable(options)
}

// OpenForkable is [Open] for a trial that runs a turn again in a second lane.
func OpenForkable(options session.Options) (*Rig, error) {
	r := &Rig{live: options.Live, late: map[string]*event.LateChange{}}
	observe := options.Observe
	options.Bulk, options.Attended, options.Resume = true, false, ""
	options.Observe = func(e event.Event) {
		r.mu.Lock()
		if r.recording > 0 {
			r.events = append(r.events, e)
		}
		if change, ok := e.Body.(*event.LateChange); ok {
			r.late[change.Call] = change
		}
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

// Main is the lane that a rig's turns run in.
func (r *Rig) Main() *session.Lane { return r.Lane(1) }

// Call makes a call with no model in the main lane.
func (r *Rig) Call(ctx context.Context, c event.Operation) (*event.ToolResult, error) {
	return r.Main().Call(ctx, c)
}

// Record runs a step, and returns the events that happened meanwhile, even where the step failed. Steps may nest.
func (r *Rig) Record(step func() error) ([]event.Event, error) {
	r.mu.Lock()
	r.recording++
	from := len(r.events)
	r.mu.Unlock()

	err := step()

	r.mu.Lock()
	defer r.mu.Unlock()
	events := slices.Clip(r.events[from:])
	r.recording--
	if r.recording == 0 {
		r.events = nil
	}
	return events, err
}

// Revise returns a result as it stands after the late changes that have been seen so far.
func (r *Rig) Revise(result *event.ToolResult) *event.ToolResult {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.late[result.ID].Revise(result)
}

// ChangedLate reports whether the effect of any call has been withdrawn.
func (r *Rig) ChangedLate() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.late) > 0
}

// CheckHalt gives an error while the halt is on, or may be. A halt refuses every call, so a trial would show nothing.
func (r *Rig) CheckHalt() error {
	if r.Operator().Halted() {
		return errors.New("the halt is on, so this run shows nothing; lift it with `parallax halt --lift`")
	}
	if stop := r.Operator().Stop(); stop != nil {
		return stop
	}
	return nil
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
