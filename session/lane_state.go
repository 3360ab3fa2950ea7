package session

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/mcpconn/sys/countdown"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/state"
)

// maxSnapshots is how many earlier states a lane keeps for forks to start from. Only a turn that writes adds one.
const maxSnapshots = 10

// laneState is a lane's copy of the workspace's state, and that state as it was before the lane's recent turns.
type laneState struct {
	*state.Handle

	mu sync.Mutex
	// snapshots are oldest first. Each stands for its turn, and for the later ones up to the next snapshot's.
	snapshots []snapshot
}

type snapshot struct {
	turn int
	*state.Handle
}

// snapshot keeps the state as it is before a turn. It costs nothing unless the turn writes.
func (s *laneState) snapshot(turn int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := len(s.snapshots); n > 0 && s.snapshots[n-1].Location() == s.Location() {
		return nil
	}
	s.snapshots = append(s.snapshots, snapshot{turn, s.Share(nil)})
	if len(s.snapshots) <= maxSnapshots+1 {
		return nil
	}
	oldest := s.snapshots[0]
	s.snapshots = s.snapshots[1:]
	return oldest.Release()
}

// fork gives a new lane the state as it was before a turn, and the snapshots up to then.
// If that state is no longer kept, it gives the oldest that is, and reports that it is not exact.
func (s *laneState) fork(into *Lane, turn int, begun bool) (exact bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	start := s.Handle
	for _, kept := range s.snapshots {
		if kept.turn <= turn {
			into.state.snapshots = append(into.state.snapshots, snapshot{kept.turn, kept.Share(nil)})
		}
	}
	switch inherited := len(into.state.snapshots); {
	case !begun:
		exact = true
	case inherited > 0:
		start, exact = s.snapshots[inherited-1].Handle, true
	case len(s.snapshots) > 0:
		start = s.snapshots[0].Handle
	}
	into.state.Handle = start.Share(into.disconnectState)
	return exact
}

func (s *laneState) release() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Handle == nil { // The lane was closed before the session was resumed.
		return nil
	}
	err := s.Release()
	for _, kept := range s.snapshots {
		err = errors.Join(err, kept.Release())
	}
	s.snapshots = nil
	return err
}

// disconnectState ends the lane's servers that run on its copy of the state, which is about to be another.
func (l *Lane) disconnectState() {
	if c := l.config.Load(); c != nil {
		c.pool.Disconnect(c.workspace.UsesState)
	}
}

// readyState sees that the lane's state exists, before a turn needs it.
func (l *Lane) readyState(ctx context.Context, c *config) error {
	if !c.usesState() {
		return nil
	}
	return l.session.masked(l.state.Ready(ctx))
}

func (c *config) usesState() bool {
	return slices.ContainsFunc(c.workspace.ServerNames(), c.workspace.UsesState)
}

// isolate gives the lane a copy of its own before a call that may reach a server and write to it.
func (l *Lane) isolate(ctx context.Context, c *config, server string, expected call.Decision) error {
	stoppedByGate := !expected.Allowed && expected.Cause != call.NeedsAdmin && !c.workspace.ServerEnforces(server)
	if expected.Tier == call.Read || stoppedByGate {
		return nil
	}
	defer countdown.Pause(ctx)() // A large copy is no part of the turn's own time.
	return l.session.masked(l.state.Isolate(ctx))
}

// toCopy rewrites a text that names the workspace's own state so that it names the lane's copy, and fromCopy does the reverse.
// Models, events and forks thus see the same text in every lane.
func (l *Lane) toCopy(text string) string {
	return l.session.StateLocation().Translate(l.state.Location(), text)
}

func (l *Lane) fromCopy(text string) string {
	return l.state.Location().Translate(l.session.StateLocation(), text)
}

// asOnMain applies fromCopy to an event, but leaves a call's frames as they were sent and received.
func (l *Lane) asOnMain(body event.Body) event.Body {
	if l.state.Location() == l.session.StateLocation() {
		return body
	}
	shown := event.Rewrite(body, l.fromCopy, func(raw json.RawMessage) json.RawMessage { return redact.Strings(raw, l.fromCopy) })
	if result, ok := shown.(*event.ToolResult); ok {
		sent := body.(*event.ToolResult)
		result.Request, result.Response = sent.Request, sent.Response
	}
	return shown
}

// expand replaces ${state} and ${state_id} in what a person wrote. Only a third party's server can have a use for them.
func (c *config) expand(text string) string {
	if !call.MayNameState(text) || !slices.ContainsFunc(c.workspace.ServerNames(), func(server string) bool {
		return c.workspace.UsesState(server) && !c.workspace.BuiltIn(server)
	}) {
		return text
	}
	return c.state.Expand(text)
}

// warn puts a failure that stops nothing in the lane's trace.
func (l *Lane) warn(err error) {
	if err != nil {
		_, _ = l.record(&event.Notice{Level: event.Warning, Text: err.Error()}) // If the store is broken, the next turn says so.
	}
}

// StateDir is the folder of the lane's copy of the state, as it is now.
func (l *Lane) StateDir() string { return string(l.state.Location()) }
