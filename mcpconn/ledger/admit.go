package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
)

const (
	// Freshness is how far a keyed request's time may be from the gate's clock.
	Freshness = 5 * time.Minute
	// keysKept is how long an answered request is kept. A replay after that is stale, so it cannot run either.
	keysKept = 7 * 24 * time.Hour
)

// Attempt is a non-read call that its policy allows, delegates, or refuses only because it needs an approval.
// It is a read only if it is Unvouched.
type Attempt struct {
	Record
	// Keyed is set where the client chose the record's ID, at the time Made.
	Keyed bool
	Made  time.Time
	// Hold is why the call must wait for a person, if it must.
	Hold string
	// Unvouched is why the data-flow check holds the call until a person approves it, if it does.
	Unvouched string
	// Shown is what a person sees of the arguments before approving them.
	Shown json.RawMessage

	// sending is the request that was stored for the call, if one was.
	sending *Request
}

// Admit decides whether the call is sent, and returns its record. The record, the key and the spending of an approval
// are one transaction, which is on the disk when Admit returns. With an error, the call must not be sent.
func (l *Ledger) Admit(ctx context.Context, a Attempt) (Record, error) {
	var key []requestKey
	if a.Keyed {
		key = []requestKey{{a.Scope, a.ID}}
	}
	err := l.record(ctx, true, &a.Record, func(t tables, h *head) error {
		if h.enforce(&a.Record) {
			return nil
		}
		if !a.Keyed {
			return a.admitNew(t)
		}
		first, known, err := t.request(a.Scope, a.ID)
		switch {
		case err != nil:
			return err
		case known:
			return a.admitAgain(t, first)
		case t.now().Sub(a.Made).Abs() > Freshness:
			a.deny(call.Stale, fmt.Sprintf("the request's time is more than %d minutes from the gate's clock; send a new request", Freshness/time.Minute))
			return nil
		}
		return a.admitNew(t)
	}, key...)
	if a.sending != nil {
		l.backlog.addAfter(err, a.sending.withdraw)
	}
	return a.Record, err
}

// admitAgain judges a call whose key is known.
func (a *Attempt) admitAgain(t tables, first Request) error {
	switch {
	case first.stage == unsent:
		a.deny(call.Stale, "the request was given up before it arrived; send a new request")
		return nil
	case first.operation != a.Operation || first.User != a.User:
		a.deny(call.KeyReused, "the request's key was used for another operation; give each call a key of its own")
		return nil
	case first.approved:
		a.grant()
	case a.Cause == call.NeedsAdmin:
		return nil
	}
	if first.stage != asking || first.lost || first.settled {
		a.Action = Repeated
		return nil
	}
	return a.send(t, first)
}

// admitNew judges a call that has no key, or a key that is not known.
func (a *Attempt) admitNew(t tables) (err error) {
	var approval *Approval
	if a.Cause == call.NeedsAdmin || a.Unvouched != "" {
		if approval, err = a.approval(t); err != nil {
			return err
		}
		if approval == nil {
			a.awaitApproval()
			return a.offer(t)
		}
	}
	if err := a.applyHolds(t); err != nil || a.Action == Held {
		return err
	}
	if approval != nil {
		a.grant()
		approval.spentBy = a.ID
		if err := t.putApproval(*approval); err != nil {
			return err
		}
	}
	if a.Tier == call.Read {
		return nil
	}
	if err := t.pruneRequests(t.now().Add(-keysKept)); err != nil {
		return err
	}
	return a.send(t, Request{
		scope: a.Scope, ID: a.ID, Server: a.Server, Tool: a.Tool, Principal: a.Principal, operation: a.Operation, approved: a.Approved,
	})
}

// applyHolds holds the call if it must wait for a person.
func (a *Attempt) applyHolds(t tables) error {
	if !a.Keyed || a.Agent != "" { // Any other call is a person's own.
		lost, err := unsettled(t, a.Scope)
		if err != nil {
			return err
		}
		for _, r := range lost {
			if a.waitsFor(r) {
				a.hold(call.Unsettled, fmt.Sprintf("the outcome of call %s to '%s' is unknown; a person must reconcile or release it first", r.ID, r.Tool))
				return nil
			}
		}
	}
	if a.Hold != "" {
		a.hold(call.LiveServer, a.Hold)
	}
	return nil
}

// waitsFor reports whether a lost call holds this one. An agent of ours waits whatever its arguments.
// A call with no key is another host's, whose user may know nothing of holds, so only a repeat of the lost call waits.
func (a *Attempt) waitsFor(lost Request) bool {
	if a.Keyed {
		return lost.Server == a.Server && lost.Tool == a.Tool
	}
	return lost.operation == a.Operation && lost.User == a.User
}

// awaitApproval holds an unvouched call. An admin call stays refused, and whoever approves it is told of the doubt.
func (a *Attempt) awaitApproval() {
	switch {
	case a.Unvouched == "":
	case a.Cause == call.NeedsAdmin:
		a.Reason += "; " + a.Unvouched
	default:
		a.hold(call.DataFlow, a.Unvouched+"; a person can approve this one call")
	}
}

// grant allows the call on a person's approval. That gives no role a tier: a delegated call is still the server's to refuse.
func (a *Attempt) grant() {
	if a.Action == Delegated {
		a.Approved = true
		return
	}
	a.Action, a.Approved = Allowed, true
	a.Decision = call.Decision{Allowed: true, Tier: a.Tier, Hinted: a.Hinted, Revision: a.Revision, Rule: "a person's approval"}
}
