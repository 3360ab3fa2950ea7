package space

import (
	"context"
	"errors"
	"fmt"

	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/session/store"
)

// Removal is what became of the sessions that were to be removed.
type Removal struct {
	Removed []string `json:"removed"`
	Kept    []Kept   `json:"kept"`
	// Shrunk is unset where an open session kept the file from being rebuilt. New events then reuse the space.
	Shrunk bool `json:"shrunk"`
}

// Kept is a session that was not removed.
type Kept struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// Remove removes sessions from a store. It keeps one that is open, and one that is needed to settle a lost call in any of the ledgers.
// Spend, private values and the ledgers stay as they are.
func Remove(ctx context.Context, events *store.Store, sessions []store.Summary, ledgers ...*ledger.Ledger) (Removal, error) {
	done := Removal{Removed: []string{}, Kept: []Kept{}}
	needed, err := neededToSettle(ctx, events, sessions, ledgers)
	if err != nil {
		return done, err
	}
	for _, session := range sessions {
		if reason := needed[session.ID]; reason != "" {
			done.Kept = append(done.Kept, Kept{session.ID, reason})
			continue
		}
		switch err := events.Log(session).Remove(); {
		case errors.Is(err, store.ErrInUse):
			done.Kept = append(done.Kept, Kept{session.ID, "it is open"})
		case errors.Is(err, store.ErrNotFound): // It was named twice, or another process was first.
		case err != nil:
			return done, err
		default:
			done.Removed = append(done.Removed, session.ID)
		}
	}
	done.Shrunk, err = events.Purge(ctx)
	return done, err
}

// neededToSettle says, by its id, why each session that made a lost call is needed.
func neededToSettle(ctx context.Context, events *store.Store, sessions []store.Summary, ledgers []*ledger.Ledger) (map[string]string, error) {
	lost, err := lostCalls(ctx, sessions, ledgers)
	if err != nil {
		return nil, err
	}
	needed := map[string]string{}
	for _, request := range lost {
		made, found, err := events.Call(request.ID)
		if err != nil {
			return nil, err
		}
		if found {
			needed[made.Session.ID] = fmt.Sprintf("the outcome of its call %s is unknown; run `parallax reconcile` in its workspace first", made.ID)
		}
	}
	return needed, nil
}

// lostCalls lists the unsettled calls of the sessions' workspaces.
func lostCalls(ctx context.Context, sessions []store.Summary, ledgers []*ledger.Ledger) (lost []ledger.Request, _ error) {
	for _, book := range ledgers {
		scopes := map[string]bool{}
		for _, session := range sessions {
			if book.Shared() { // It knows a workspace by its name.
				scopes[session.Workspace] = true
			} else {
				scopes[session.Scope] = true
			}
		}
		for scope := range scopes {
			unsettled, err := book.Unsettled(ctx, scope)
			if err != nil {
				return nil, err
			}
			lost = append(lost, unsettled...)
		}
	}
	return lost, nil
}
