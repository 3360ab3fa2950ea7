// Package session is the one API under the UI and the commands. A session holds lanes; each lane runs turns
// against its own connections, and everything that happens is stored as an event before anyone hears of it.
//
// A Session is safe for concurrent use. Lanes run in parallel, and what is asked of a busy lane waits for its turn to end.
package session

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/state"
	"github.com/parallax/parallax/session/store"
	"github.com/parallax/parallax/session/workspace"
)

// Session is an open conversation.
type Session struct {
	options  Options
	store    *store.Store
	journal  *Journal
	operator *Operator
	secrets  *redact.Masker
	readings mcpconn.Readings
	// ledger is the one that gates write to. lasting is the one that outlives the session. They differ only in a Bulk session.
	ledger, lasting *ledger.Ledger
	// scope is the workspace's part of ledger.
	scope string
	// scratch is the folder of a Bulk session's ledger.
	scratch string
	copies  *state.Copies
	// state is where the main copy is.
	state call.StateLocation

	// ctx ends when the session closes, and work counts what Close must then wait for.
	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup
	// warned holds the text of each warning that is given only once.
	warned sync.Map
	// closers run at Close, last first.
	closers []func() error

	mu        sync.Mutex
	workspace *workspace.Workspace
	// lanes holds every lane that was ever opened. A lane's id is its index plus one.
	lanes  []*Lane
	models map[string]model.Model
}

// Close cancels every turn, waits until each has recorded how it ended, ends every server, and removes the copies of the state.
func (s *Session) Close() error {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.work.Wait()

	s.mu.Lock()
	lanes, closers := s.lanes, s.closers
	s.closers = nil
	s.mu.Unlock()
	var pools sync.WaitGroup
	for _, l := range lanes {
		if c := l.config.Load(); c != nil && c.pool != nil {
			pools.Go(c.pool.Close)
		}
	}
	pools.Wait()

	var err error
	for _, l := range lanes {
		err = errors.Join(err, s.masked(l.state.release()))
	}
	for _, closer := range slices.Backward(closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// ID identifies the session to `export` and `--resume`.
func (s *Session) ID() string { return s.journal.log.ID() }

// Workspace is the workspace in effect.
func (s *Session) Workspace() *workspace.Workspace {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.workspace
}

// Journal holds the session's events.
func (s *Session) Journal() *Journal { return s.journal }

// Operator holds a person's controls over the session's calls.
func (s *Session) Operator() *Operator { return s.operator }

// Ledger is the ledger that the session's gates use.
func (s *Session) Ledger() *ledger.Ledger { return s.ledger }

// SharedLedger reports whether the lasting ledger is a team's. A Bulk session only obeys its halt.
func (s *Session) SharedLedger() bool { return s.lasting.Shared() }

// Scope is the workspace's part of [Session.Ledger].
func (s *Session) Scope() string { return s.scope }

// StateLocation is the workspace's own ${state}. Events and models name it, whichever copy of the state a lane is on.
func (s *Session) StateLocation() call.StateLocation { return s.state }
