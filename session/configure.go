package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/workspace"
)

// SwitchRole gives every agent of a lane this role, on new connections. An empty role gives each its own again.
func (l *Lane) SwitchRole(ctx context.Context, role string) error {
	return l.reconfigure(ctx, func(setup event.Setup) event.Setup {
		setup.Role = role
		return setup
	})
}

// Configure changes a lane in place. A turn under way ends under the setup that it began with.
// Where an identity changes, the old connections are closed, and new ones are open when Configure returns.
func (l *Lane) Configure(ctx context.Context, setup event.Setup) error {
	return l.reconfigure(ctx, func(event.Setup) event.Setup { return setup })
}

func (l *Lane) reconfigure(ctx context.Context, change func(event.Setup) event.Setup) error {
	var reconnect bool
	err := l.occupy(ctx, func(_ context.Context, old *config) error {
		c, err := l.session.prepareChange(l.session.Workspace(), old.setup, change(old.setup))
		if err != nil {
			return err
		}
		reconnect = !c.sameIdentities(old)
		return l.replace(old, c)
	})
	if err != nil || !reconnect {
		return err
	}
	return l.Connect(ctx)
}

// prepareChange is [Session.prepare] for a setup that a person has just chosen, whose model must be usable.
func (s *Session) prepareChange(ws *workspace.Workspace, old, setup event.Setup) (*config, error) {
	if setup.Model != "" && setup.Model != old.Model {
		if _, err := s.model(setup.Model); err != nil {
			return nil, err
		}
	}
	setup.User = cmp.Or(setup.User, old.User)
	return s.prepare(ws, setup)
}

// replace needs the lane's lock.
func (l *Lane) replace(old, c *config) error {
	if c.sameIdentities(old) {
		c.pool, c.enforced = old.pool, old.enforced
	} else {
		c.pool = l.newPool(c, true)
	}
	l.config.Store(c)
	if c.pool != old.pool {
		l.session.work.Go(old.pool.Close)
	}
	_, err := l.record(c.event(0))
	return err
}

// Reload puts an edited workspace into effect in every lane, each after its turn. A lane reconnects at its next use,
// if its policy or a server has changed.
func (s *Session) Reload(ws *workspace.Workspace) error {
	scope, err := ws.Scope(s.ledger.Shared())
	if err != nil {
		return err
	}
	if ws.ID != s.Workspace().ID || scope != s.scope {
		return errors.New("that is another workspace; open it in a session of its own")
	}
	for _, l := range s.Lanes() {
		if _, err := s.prepare(ws, l.Setup); err != nil {
			return fmt.Errorf("the lane %q does not fit the edited workspace: %w", l.Label, err)
		}
	}
	designed, err := s.prepare(ws, event.Setup{})
	if err != nil {
		return err
	}
	s.secrets.Add(ws.Secrets...)
	s.mu.Lock()
	s.workspace = ws
	s.mu.Unlock()
	s.copies.Reseed()
	err = s.announce(ws, designed)
	for _, open := range s.Lanes() {
		l := s.Lane(open.ID)
		err = errors.Join(err, l.occupy(context.Background(), func(_ context.Context, old *config) error {
			c, err := s.prepare(ws, ws.Team.Pending(old.setup))
			if err != nil {
				return err
			}
			return l.replace(old, c)
		}))
	}
	return err
}
