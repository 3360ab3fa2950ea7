package session

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"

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
		if err := checkName("server", name, s.workspace.ServerNames()); err != nil {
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
	if s.lasting, err = open(); err != nil {
		return err
	}
	s.ledger, s.closers = s.lasting, append(s.closers, s.lasting.Close)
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
