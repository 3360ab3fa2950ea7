// Package ledger is what every gate on one data folder shares: the audit chain, request keys, approvals,
// revocations, pinned hints and the halt flag. A scope is one workspace's part of it.
//
// Every change that could alter a decision is itself a record in the chain. So a gate that appends at the
// position it expected knows that nothing has changed, and a read costs one statement.
package ledger

import (
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"sync"

	"github.com/parallax/parallax/mcpconn/sqlite"
)

var migrations = []string{`
CREATE TABLE secret (key BLOB NOT NULL);
INSERT INTO secret VALUES (randomblob(32));
CREATE TABLE audit (seq INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL, hash TEXT NOT NULL);
CREATE TABLE halt (since INTEGER NOT NULL);
CREATE TABLE revocations (scope TEXT, role TEXT, PRIMARY KEY (scope, role)) WITHOUT ROWID;
CREATE TABLE hints (scope TEXT, server TEXT, tool TEXT, hint TEXT NOT NULL, PRIMARY KEY (scope, server, tool)) WITHOUT ROWID;
CREATE TABLE requests (
	scope TEXT NOT NULL, id TEXT NOT NULL, time INTEGER NOT NULL,
	server TEXT NOT NULL DEFAULT '', tool TEXT NOT NULL DEFAULT '', role TEXT NOT NULL DEFAULT '',
	operation TEXT NOT NULL DEFAULT '', pid INTEGER NOT NULL DEFAULT 0, approved INTEGER NOT NULL DEFAULT 0,
	stage TEXT NOT NULL, lost INTEGER NOT NULL DEFAULT 0, settled INTEGER NOT NULL DEFAULT 0, response BLOB,
	PRIMARY KEY (scope, id));
CREATE INDEX requests_open ON requests (scope) WHERE NOT settled AND (lost OR stage = 'sent');
CREATE INDEX requests_done ON requests (time) WHERE settled OR NOT lost AND stage != 'sent';
CREATE TABLE approvals (
	scope TEXT NOT NULL, id TEXT NOT NULL, time INTEGER NOT NULL,
	server TEXT NOT NULL, tool TEXT NOT NULL, role TEXT NOT NULL, arguments BLOB,
	operation TEXT NOT NULL, policy TEXT NOT NULL, expires INTEGER NOT NULL DEFAULT 0, spent_by TEXT,
	PRIMARY KEY (scope, id));
CREATE INDEX approvals_operation ON approvals (operation);
CREATE INDEX approvals_time ON approvals (time);
`}

// Ledger is safe for concurrent use, also by several processes.
type Ledger struct {
	db     *sqlite.DB
	path   string
	key    []byte
	insert *sql.Stmt

	// mu is held while appending.
	mu sync.Mutex
	// head is the chain as this process last saw it, or nil.
	head *head
}

// Open opens the ledger at path, and creates it if need be.
func Open(path string) (*Ledger, error) {
	db, err := sqlite.Open(path, migrations)
	if err != nil {
		return nil, err
	}
	l := &Ledger{db: db, path: path}
	if err = db.QueryRow("SELECT key FROM secret").Scan(&l.key); err == nil {
		l.insert, err = db.Prepare("INSERT INTO audit VALUES (?, ?, ?)")
	}
	if err != nil {
		return nil, errors.Join(db.Explain(err), db.Close())
	}
	return l, nil
}

// Close closes the ledger. A gate that still uses it refuses every call.
func (l *Ledger) Close() error { return l.db.Close() }

// Path is the file that the ledger was opened at.
func (l *Ledger) Path() string { return l.path }

// Digest stands for a value in a record. It is keyed, so that a reader of the records cannot test a guess.
func (l *Ledger) Digest(value []byte) string {
	mac := hmac.New(sha256.New, l.key)
	mac.Write(value)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// querier is a database or a transaction.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// collect returns a query's rows, each scanned into the fields that into names.
func collect[T any](q querier, into func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(into(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// changed runs a statement, and reports whether it touched a row.
func changed(tx *sql.Tx, query string, args ...any) (bool, error) {
	result, err := tx.Exec(query, args...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}
