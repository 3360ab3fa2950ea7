// Package ledger is what gates share: the audit chain, request keys, approvals, revocations, pinned hints, data-flow state
// and the halt flag. It is a SQLite file for the gates of one data folder, or a PostgreSQL database for those of a team.
// A scope is one workspace's part of it.
//
// The rules are written against the interfaces in store.go. Only the files named sql*.go and postgres*.go know a database.
//
// A process remembers the halt and the revocations, and appends a record only on condition that neither has changed.
// So recording a read costs one round trip, and no call is let through after a halt has been committed.
package ledger

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"sync"
	"sync/atomic"
)

// Ledger is safe for concurrent use, also by several processes.
type Ledger struct {
	store    store
	location string
	// secret keys the digests.
	secret  []byte
	backlog *backlog

	// turn keeps this process's writers from racing for one position in a local chain.
	turn sync.Mutex
	// head is the chain as this process last saw it, or nil.
	head atomic.Pointer[head]
}

// Open opens the SQLite ledger at path, and creates it if need be.
func Open(path string) (*Ledger, error) {
	s, err := openSQLite(path)
	if err != nil {
		return nil, err
	}
	return newLedger(s, path)
}

// OpenScratch is [Open] for a ledger that is thrown away after use, and so never waits for the disk.
func OpenScratch(path string) (*Ledger, error) {
	s, err := openSQLite(path)
	if err != nil {
		return nil, err
	}
	s.db.NeverSync()
	return newLedger(s, path)
}

// OpenShared opens the ledger in a PostgreSQL database, and creates it if need be. It closes db with the ledger, or on an error.
func OpenShared(db Database, url string) (*Ledger, error) {
	s := newPostgresStore(db)
	if err := s.migrate(postgresMigrations); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return newLedger(s, url)
}

func newLedger(s store, location string) (*Ledger, error) {
	secret, err := read(context.Background(), s, tables.secret)
	if err == nil && len(secret) == 0 {
		err = errors.New("the ledger's table 'secret' is empty; restore it from a backup")
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return &Ledger{store: s, location: location, secret: secret, backlog: &backlog{store: s}}, nil
}

// Close closes the ledger. A gate that still uses it refuses every call, and its calls in flight count as lost.
func (l *Ledger) Close() error {
	l.backlog.close()
	return l.store.close()
}

// Path is where the ledger was opened: a file or, if it is shared, a URL, which may hold a password.
func (l *Ledger) Path() string { return l.location }

// Shared reports whether the ledger is on PostgreSQL, where gates on other machines may use it too.
func (l *Ledger) Shared() bool {
	_, shared := l.store.(*postgresStore)
	return shared
}

// Digest stands for a value in a record. It is keyed, so that a reader of the records cannot test a guess.
func (l *Ledger) Digest(value []byte) string {
	mac := hmac.New(sha256.New, l.secret)
	mac.Write(value)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}
