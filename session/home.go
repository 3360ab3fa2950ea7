package session

import (
	"context"
	"errors"
	"path/filepath"
	"unicode/utf8"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/state"
	"github.com/parallax/parallax/session/store"
	"github.com/parallax/parallax/session/workspace"
)

// LedgerPath is where a data folder keeps its audit, approvals and halt.
func LedgerPath(home string) string { return filepath.Join(home, "ledger.db") }

// StateDir is what ${state} stands for in a workspace.
func StateDir(home string, ws *workspace.Workspace) string {
	return string(state.Main(home, ws))
}

// OpenStore opens a data folder's events.
func OpenStore(home string) (*store.Store, error) {
	return store.Open(filepath.Join(home, "events.db"))
}

// GateConfig is the gate in front of one of a workspace's servers, for a host other than a session. It lacks only its Ledger and Scope.
// If the server runs on the workspace's state, that is seeded first.
func GateConfig(home string, ws *workspace.Workspace, key mcpconn.Key) (gate.Config, error) {
	config := gateConfig(home, ws, key)
	config.State, config.Masker, config.HideDenied = StateDir(home, ws), redact.New(ws.Secrets...), !ws.ShowDenied
	config.Canaries = ws.Canaries
	if ws.UsesState(key.Server) {
		if err := state.Prepare(context.Background(), home, ws); err != nil {
			return config, errors.New(config.Masker.Text(err.Error()))
		}
	}
	var err error
	config.Policy, err = policy.Compile(ws.Policy)
	return config, err
}

func gateConfig(home string, ws *workspace.Workspace, key mcpconn.Key) gate.Config {
	config := gate.Config{Server: key.Server, Principal: key.Principal(), Guarded: ws.Guarded(home)}
	for _, s := range ws.Servers {
		if s.Name == key.Server {
			config.Private = s.Private
		}
	}
	return config
}

func withStore[T any](home string, read func(*store.Store) (T, error)) (result T, err error) {
	events, err := OpenStore(home)
	if err != nil {
		return result, err
	}
	defer events.Close()
	return read(events)
}

// List returns the sessions that were used last, newest first. A negative limit means all.
func List(home string, limit int) ([]store.Summary, error) {
	return withStore(home, func(events *store.Store) ([]store.Summary, error) {
		sessions, err := events.List(limit)
		if err != nil {
			return nil, err
		}
		maskers := map[string]*redact.Masker{}
		for i, listed := range sessions {
			if maskers[listed.Scope] == nil {
				private, _, err := events.Log(listed).Private(0)
				if err != nil {
					return nil, err
				}
				maskers[listed.Scope] = redact.NewPrivate(private...)
			}
			if utf8.RuneCountInString(listed.Title) == store.MaxTitle {
				listed.Title, _ = maskers[listed.Scope].Settled(listed.Title) // the cut may lie within a value
			}
			sessions[i].Title = maskers[listed.Scope].Text(listed.Title)
		}
		return sessions, nil
	})
}

// Find returns the session with this id or name, with an id that begins or ends so, or the [Last].
func Find(home, id string) (store.Summary, error) {
	return withStore(home, func(events *store.Store) (store.Summary, error) { return events.Find(id) })
}

// FindResumable is [Find] among the sessions that can be resumed.
func FindResumable(home, id string) (store.Summary, error) {
	return withStore(home, func(events *store.Store) (store.Summary, error) { return events.FindResumable(id) })
}

// MadeCall returns the id of the session that made a call. It is empty for a call that another host made through a gate.
func MadeCall(home, callID string) (string, error) {
	return withStore(home, func(events *store.Store) (string, error) {
		call, _, err := events.Call(callID)
		return call.Session.ID, err
	})
}
