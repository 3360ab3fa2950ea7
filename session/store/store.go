// Package store keeps every session's events in one SQLite file, which any number of processes share.
package store

import (
	"database/sql"
	"path/filepath"

	"github.com/parallax/parallax/mcpconn/sys/sqlite"
)

// marked is the condition of the index on the few types of event that are looked up by type. A query must repeat it to use that index.
const marked = `type IN ('session', 'lane', 'lane_closed', 'catalog', 'message', 'answer', 'done')`

// migrations is the format's history. Only append to it: its length is the format's version.
//
// An event's id is its session's number in the high 32 bits and its seq in the low, so a session is one range of the table.
var migrations = []string{`
CREATE TABLE sessions (
	n         INTEGER PRIMARY KEY,
	id        TEXT NOT NULL UNIQUE,
	workspace TEXT NOT NULL,
	source    TEXT NOT NULL,
	scope     TEXT NOT NULL,
	feature   TEXT NOT NULL,
	bulk      INTEGER NOT NULL,
	pid       INTEGER NOT NULL,
	title     TEXT NOT NULL DEFAULT '',
	turns     INTEGER NOT NULL DEFAULT 0,
	updated   INTEGER NOT NULL
);
CREATE INDEX recent ON sessions (updated);

CREATE TABLE events (
	id   INTEGER PRIMARY KEY,
	time INTEGER NOT NULL,
	lane INTEGER NOT NULL,
	turn INTEGER NOT NULL,
	type TEXT NOT NULL,
	body TEXT NOT NULL
);
CREATE INDEX turns ON events (id >> 32, lane, turn);
CREATE INDEX marks ON events (type) WHERE type IN ('session', 'lane', 'lane_closed', 'catalog', 'message', 'answer', 'done');
CREATE INDEX calls ON events (body ->> 'id') WHERE type = 'tool_call';

CREATE TABLE private_values (n INTEGER PRIMARY KEY, scope TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (scope, value));

CREATE TABLE spend (
	time    INTEGER NOT NULL,
	event   INTEGER NOT NULL,
	agent   TEXT NOT NULL,
	model   TEXT NOT NULL,
	input   INTEGER NOT NULL,
	output  INTEGER NOT NULL,
	cost    REAL,
	PRIMARY KEY (time, event)
) WITHOUT ROWID;
`, `
ALTER TABLE sessions ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX names ON sessions (name, scope) WHERE name <> '';
`}

// Store is the file of events.
type Store struct {
	db *sqlite.DB
	// locks is the folder of the files that are locked for an open session or turn.
	locks string
}

// Open opens the store at path, and creates it if need be.
func Open(path string) (*Store, error) {
	db, err := sqlite.Open(path, migrations)
	if err != nil {
		return nil, err
	}
	return &Store{db, filepath.Join(filepath.Dir(path), "locks")}, nil
}

// Close closes the file.
func (s *Store) Close() error { return s.db.Close() }

func collect[T any](db *sqlite.DB, query string, args []any, scan func(*sql.Rows) (T, error)) ([]T, error) {
	all, err := sqlite.Collect(db, scan, query, args...)
	return all, db.Explain(err)
}

func scanText(rows *sql.Rows) (text string, err error) {
	err = rows.Scan(&text)
	return text, err
}

func (s *Store) exec(query string, args ...any) error {
	_, err := s.db.Exec(query, args...)
	return s.db.Explain(err)
}
