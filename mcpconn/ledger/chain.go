package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"

	"github.com/parallax/parallax/mcpconn/call"
)

// head is the halt and the revocations, and what tells a store that they are still in force. It is never changed once it is read.
type head struct {
	halted  bool
	revoked []Revocation

	// seq and hash are those of the last record, on SQLite.
	seq  int64
	hash string
	// version counts the changes to the halt and the revocations, on PostgreSQL.
	version int64
}

// errStaleHead is why a transaction that relied on a known head must be run again.
var errStaleHead = errors.New("the halt or the revocations changed meanwhile; try again")

func readControls(t controlTable) (h *head, err error) {
	h = &head{}
	if h.halted, err = t.halted(); err != nil {
		return nil, err
	}
	h.revoked, err = t.revocations()
	return h, err
}

// enforce turns the request in r into a refusal if Parallax is halted or its principal is revoked, and reports whether it did.
func (h *head) enforce(r *Record) bool {
	if r.Method == "" || r.Action == Breach {
		return false
	}
	if h.halted {
		r.deny(call.Halted, "Parallax is halted; a person can lift that with `parallax halt --lift`")
		return true
	}
	for _, revocation := range h.revoked {
		if revocation.covers(r.Scope, r.Principal) {
			r.deny(call.Revoked, revocation.reason())
			return true
		}
	}
	return false
}

func chainHash(previous string, record []byte) string {
	sum := sha256.Sum256(append([]byte(previous), record...))
	return hex.EncodeToString(sum[:])
}

// Append records a decision that needs no key and no approval, and returns it as recorded:
// a halt or a revocation turns it into a refusal. With an error, the request must not be sent.
func (l *Ledger) Append(ctx context.Context, r Record) (Record, error) {
	if !l.Shared() {
		if recorded, ok := l.appendOptimistically(ctx, r); ok {
			return recorded, nil
		}
	}
	err := l.record(ctx, false, &r, func(_ tables, h *head) error {
		h.enforce(&r)
		return nil
	})
	return r, err
}

// appendOptimistically needs no transaction, and succeeds if no other process has written since this one did.
func (l *Ledger) appendOptimistically(ctx context.Context, r Record) (Record, bool) {
	l.turn.Lock()
	defer l.turn.Unlock()
	known := l.head.Load()
	if known == nil {
		return r, false
	}
	known.enforce(&r)
	next, err := read(ctx, l.store, func(t tables) (*head, error) { return t.append(*known, &r) })
	if err == nil {
		l.head.Store(next)
	}
	return r, err == nil
}

// record runs fn and appends r, which fn may change, in one transaction. It may run fn again, each time on r as it was given.
func (l *Ledger) record(ctx context.Context, durable bool, r *Record, fn func(tables, *head) error, reads ...requestKey) error {
	// A shared store orders this process's writers itself, and lets them share a transaction.
	if !l.Shared() {
		l.turn.Lock()
		defer l.turn.Unlock()
	}
	given := *r
	var h *head
	try := func(known *head) error {
		return l.store.transact(ctx, durable, func(t tables) (err error) {
			*r = given
			if h, err = t.head(known); err != nil {
				return err
			}
			if err := fn(t, h); err != nil {
				return err
			}
			h, err = t.append(*h, r)
			return err
		}, reads...)
	}
	err := try(l.head.Load())
	if errors.Is(err, errStaleHead) {
		err = try(nil)
	}
	// A record with no method is a person's action, which may have changed the halt or the revocations since they were read.
	if err != nil || r.Method == "" {
		h = nil
	}
	l.head.Store(h)
	return err
}

// Newest returns the Seq of the last record, or 0.
func (l *Ledger) Newest(ctx context.Context) (int64, error) {
	return read(ctx, l.store, func(t tables) (int64, error) {
		seq, _, err := t.end()
		return seq, err
	})
}
