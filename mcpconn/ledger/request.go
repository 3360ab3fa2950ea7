package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
)

// stage is how far a request has come.
type stage string

const (
	unsent stage = "unsent"
	sent   stage = "sent"
	// asking is a request that the server answered with a question. It may be sent again, with the answer.
	asking   stage = "asking"
	answered stage = "answered"
)

// maxInFlight is when an unanswered request counts as lost although its gate still runs, which may have failed to store the reply.
const maxInFlight = time.Hour

// Request is what the ledger knows of one non-read call.
type Request struct {
	ID, Server, Tool string
	// Principal has no Agent.
	call.Principal
	Time time.Time
	// Forwarded is set if a gate let the call through. Once the call is marked lost or settled, false is final.
	Forwarded bool
	// InFlight is set while a running gate awaits the reply.
	InFlight bool
	// Response is the server's reply as a JSON-RPC frame, masked. It is nil if none was kept.
	Response json.RawMessage

	scope, operation        string
	lease                   lease
	stage                   stage
	approved, lost, settled bool
}

// withStatus fills in the fields that follow from the stored ones.
func (r Request) withStatus(t tables) Request {
	r.Forwarded = r.stage != unsent
	r.InFlight = r.stage == sent && !r.lost && !r.settled && t.now().Sub(r.Time) < maxInFlight && t.held(r.lease)
	return r
}

// send stores r as on its way to the server, under this process's lease.
func (a *Attempt) send(t tables, r Request) (err error) {
	r.stage, r.Time = sent, t.now()
	if r.lease, err = t.ownLease(); err != nil {
		return err
	}
	a.sending = &r
	return t.putRequest(r)
}

// withdraw marks r as unsent, if the transaction that was to send it did commit, although its gate never heard so.
func (r Request) withdraw(t tables) error {
	stored, _, err := t.request(r.scope, r.ID)
	if stored.stage != sent || stored.lease != r.lease || stored.Time.UnixMilli() != r.Time.UnixMilli() {
		return err
	}
	stored.stage = unsent
	return t.putRequest(stored)
}

func unsettled(t tables, scope string) ([]Request, error) {
	open, err := t.openRequests(scope)
	for i, r := range open {
		open[i] = r.withStatus(t)
	}
	return slices.DeleteFunc(open, func(r Request) bool { return r.InFlight }), err
}

// Unsettled lists the calls that hold their tools: those marked lost, and those whose gate ended before their reply came.
func (l *Ledger) Unsettled(ctx context.Context, scope string) ([]Request, error) {
	return read(ctx, l.store, func(t tables) ([]Request, error) { return unsettled(t, scope) })
}

// Lookup finds a request by its key.
func (l *Ledger) Lookup(ctx context.Context, scope, id string) (r Request, found bool, err error) {
	err = l.store.direct(ctx, func(t tables) (err error) {
		r, found, err = t.request(scope, id)
		if found {
			r = r.withStatus(t)
		}
		return err
	})
	return r, found, err
}

// change stores a request as fn leaves it. A key that no gate has seen is stored as unsent, so that no gate will forward it.
func change(t tables, scope, id string, fn func(*Request)) error {
	r, found, err := t.request(scope, id)
	if err != nil {
		return err
	}
	if !found {
		r = Request{scope: scope, ID: id, Time: t.now(), stage: unsent}
	}
	fn(&r)
	return t.putRequest(r)
}

// note stores what became of a call. It does so even if ctx has ended, which is one of the ways in which a call is lost.
func (l *Ledger) note(ctx context.Context, scope, id string, fn func(*Request)) error {
	write := func(t tables) error { return change(t, scope, id, fn) }
	err := l.store.transact(context.WithoutCancel(ctx), true, write)
	l.backlog.addAfter(err, write)
	return err
}

// MarkLost holds the tool for agents until the call is settled. If no gate has forwarded the call, none will.
// A call that is already settled stays so.
func (l *Ledger) MarkLost(ctx context.Context, scope, server, tool, id string) error {
	return l.note(ctx, scope, id, func(r *Request) {
		r.Server, r.Tool, r.lost = cmp.Or(r.Server, server), cmp.Or(r.Tool, tool), true
	})
}

// Answer stores the reply to a request. One that was marked lost stays held, since its client never saw this.
func (l *Ledger) Answer(ctx context.Context, scope, id string, response json.RawMessage) error {
	write := func(t tables) error {
		return t.putAnswer(Request{scope: scope, ID: id, Time: time.Now(), stage: answered, Response: response})
	}
	err := l.store.commute(context.WithoutCancel(ctx), write)
	l.backlog.addAfter(err, write)
	return err
}

// Unsent notes that an admitted request surely never reached its server.
func (l *Ledger) Unsent(ctx context.Context, scope, id string) error {
	return l.note(ctx, scope, id, func(r *Request) { r.stage = unsent })
}

// Asked notes that the server wants input before it acts, so that the same operation may be sent once more.
func (l *Ledger) Asked(ctx context.Context, scope, id string) error {
	err := l.store.transact(context.WithoutCancel(ctx), true, func(t tables) error {
		return change(t, scope, id, func(r *Request) { r.stage = asking })
	})
	// It is not tried again: if it did commit, the call may have been sent once more by then.
	l.backlog.addAfter(err, func(t tables) error {
		r, keyed, err := t.request(scope, id)
		if !keyed || r.stage != sent {
			return err
		}
		r.lost = true
		return t.putRequest(r)
	})
	return err
}

// AskedWithoutKey is [Ledger.Asked] for a call that cannot be recognised when it is sent again.
// The call counts as answered, and the approval that it spent is given back.
func (l *Ledger) AskedWithoutKey(ctx context.Context, scope, id string) error {
	if err := l.Answer(ctx, scope, id, nil); err != nil {
		return err
	}
	return l.store.transact(context.WithoutCancel(ctx), true, func(t tables) error { return refund(t, scope, id) })
}

// Settle lifts the hold that a lost call put on its tool. If no gate has forwarded the call, none will.
func (l *Ledger) Settle(ctx context.Context, scope, id string) error {
	entry := Record{Action: Settled, Scope: scope, ID: id}
	return l.record(ctx, true, &entry, func(t tables, _ *head) error {
		return change(t, scope, id, func(r *Request) {
			r.settled = true
			entry.Server, entry.Tool, entry.Principal = r.Server, r.Tool, r.Principal
		})
	})
}
