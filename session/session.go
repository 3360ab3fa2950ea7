// Package session is the one API under the UI and the commands. A session holds lanes; each lane runs turns
// against its own connections, and everything that happens is stored as an event before anyone hears of it.
//
// A Session is safe for concurrent use. Lanes run in parallel, and what is asked of a busy lane waits for its turn to end.
package session

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/mcpconn/sys/atomicfile"
	"github.com/parallax/parallax/session/event"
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
	// ledger is the one that gates write to. real is the lasting one: the same, unless the session is Bulk.
	ledger, real *ledger.Ledger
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

// Open starts a session, or resumes one. It connects to nothing.
func Open(options Options) (*Session, error) {
	s := &Session{
		options: options, workspace: options.Workspace, secrets: redact.New(options.Secrets...),
		models: map[string]model.Model{},
	}
	s.operator = &Operator{session: s, questions: map[string]chan mcpconn.Response{}}
	s.options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	s.secrets.Add(s.workspace.Secrets...)
	s.ctx, s.cancel = context.WithCancel(context.Background())
	if err := s.open(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.work.Go(s.operator.watchHalt)
	return s, nil
}

func (s *Session) open() (err error) {
	for _, name := range s.options.Live {
		if err := knows("server", name, s.workspace.ServerNames()); err != nil {
			return err
		}
	}
	if s.store, err = OpenStore(s.options.Home); err != nil {
		return err
	}
	s.closers = append(s.closers, s.store.Close)
	if err := s.openLedgers(); err != nil {
		return err
	}
	if s.scope, err = s.workspace.Scope(s.ledger.Shared()); err != nil {
		return err
	}
	s.state, s.copies = state.Main(s.options.Home, s.workspace), state.New(s.options.Home, s.Workspace)
	start := s.begin
	if s.options.Resume != "" {
		start = s.resume
	}
	if err := start(); err != nil {
		return err
	}
	s.firstLane().warn(state.Sweep(s.options.Home, s.workspace))
	return nil
}

func (s *Session) openLedgers() (err error) {
	open := s.options.Ledger
	if open == nil {
		open = func() (*ledger.Ledger, error) { return ledger.Open(LedgerPath(s.options.Home)) }
	}
	if s.real, err = open(); err != nil {
		return err
	}
	s.ledger, s.closers = s.real, append(s.closers, s.real.Close)
	s.operator.readHalt()
	if !s.options.Bulk {
		return nil
	}
	if s.scratch, err = atomicfile.Temporary(); err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { return os.RemoveAll(s.scratch) })
	if s.ledger, err = ledger.OpenScratch(LedgerPath(s.scratch)); err != nil {
		return err
	}
	s.closers = append(s.closers, s.ledger.Close)
	return nil
}

func (s *Session) begin() error {
	ws := s.workspace
	first, err := s.prepare(ws, s.options.Setup)
	if err != nil {
		return err
	}
	s.options.Feature = cmp.Or(s.options.Feature, ws.Name)
	log, err := s.store.Create(store.Summary{
		Workspace: ws.Name, Source: cmp.Or(ws.Path, ws.Name), Scope: ws.ID, Feature: s.options.Feature, Bulk: s.options.Bulk,
	})
	if err != nil {
		return err
	}
	if err := s.claim(log); err != nil {
		return err
	}
	if err := s.announce(ws, first); err != nil {
		return err
	}
	l := s.newLane(0, 0, 1)
	l.state.Handle = s.firstState(l)
	return s.addLane(l, first)
}

// firstState is the state that a session's first lane runs on.
func (s *Session) firstState(l *Lane) *state.Handle {
	if s.options.Bulk {
		return s.copies.FromSeed(l.disconnectState)
	}
	return s.copies.OnMain(l.disconnectState)
}

// claim makes the session the one writer of a log, until it closes.
func (s *Session) claim(log store.Log) error {
	release, err := log.Claim()
	if err != nil {
		return err
	}
	s.closers = append(s.closers, release)
	s.journal = newJournal(log, s.secrets, s.options.Observe)
	s.journal.onlyCopies = s.options.Bulk && len(s.options.Live) == 0
	return nil
}

// announce records the workspace that is in effect from now on.
func (s *Session) announce(ws *workspace.Workspace, designed *config) error {
	opened := openedEvent(ws, designed.policy.Revision(), s.StateLocation())
	opened.Feature, opened.Model, opened.Chosen = s.options.Feature, s.defaultModel(ws, event.Setup{}), s.options.Model != ""
	opened.Ledger = s.ledgerID()
	_, err := s.journal.record(0, 0, opened)
	return err
}

// ledgerID is the session's [event.Opened.Ledger].
func (s *Session) ledgerID() string {
	if !s.ledger.Shared() {
		return ""
	}
	return s.ledger.Digest([]byte(s.scope))
}

func openedEvent(ws *workspace.Workspace, policy string, state call.StateLocation) *event.Opened {
	opened := &event.Opened{Format: event.Format, Workspace: ws.Name, Servers: ws.ServerNames(), Policy: policy, Private: privateNames(ws), State: state}
	for _, name := range ws.Roles {
		opened.Roles = append(opened.Roles, event.Role{Name: name, Tiers: ws.Policy.Roles[name].Tiers})
	}
	for _, name := range ws.Users {
		opened.Users = append(opened.Users, event.User{Name: name, Tiers: ws.Policy.Users[name].Tiers})
	}
	for _, a := range ws.Team.Agents {
		opened.Agents = append(opened.Agents, event.Agent{Name: a.Name, Role: a.Role, Description: a.Description})
	}
	return opened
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
func (s *Session) SharedLedger() bool { return s.real.Shared() }

// Scope is the workspace's part of [Session.Ledger].
func (s *Session) Scope() string { return s.scope }

// StateLocation is the workspace's own ${state}. Events and models name it, whichever copy of the state a lane is on.
func (s *Session) StateLocation() call.StateLocation { return s.state }
