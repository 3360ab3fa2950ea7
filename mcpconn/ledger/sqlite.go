package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/parallax/parallax/mcpconn/sys/sqlite"
)

// sqliteStore is a store in one local file. A context that has ended keeps work from starting, and interrupts none:
// each statement is brief, and the wait for another process's lock has a limit of its own.
type sqliteStore struct {
	db     *sqlite.DB
	leases *lockFiles
}

func openSQLite(path string) (*sqliteStore, error) {
	db, err := sqlite.Open(path, migrations)
	if err != nil {
		return nil, err
	}
	return &sqliteStore{db: db, leases: &lockFiles{dir: path + ".leases"}}, nil
}

func (s *sqliteStore) direct(ctx context.Context, fn func(tables) error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return s.db.Explain(fn(s.tables(s.db)))
}

func (s *sqliteStore) transact(ctx context.Context, durable bool, fn func(tables) error, _ ...requestKey) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return s.db.Write(durable, func(tx *sql.Tx) error { return fn(s.tables(tx)) })
}

func (s *sqliteStore) commute(ctx context.Context, fn func(tables) error) error {
	return s.transact(ctx, true, fn)
}

func (s *sqliteStore) close() error { return errors.Join(s.db.Close(), s.leases.release()) }

func (s *sqliteStore) tables(q sqlite.Querier) tables {
	return sqliteTables{sqlTables{sqliteQuerier{q}, "json_each"}, s.leases}
}

// sqliteTables runs its statements on the database, or in one transaction.
type sqliteTables struct {
	sqlTables
	*lockFiles
}

func (sqliteTables) now() time.Time { return time.Now() }

// head always reads, since that costs less than a second try would.
func (t sqliteTables) head(*head) (*head, error) {
	h, err := readControls(t)
	if err == nil {
		h.seq, h.hash, err = t.end()
	}
	return h, err
}

// append takes the position after h. Every halt and revocation is itself a record, so neither has changed if that is free.
func (t sqliteTables) append(h head, r *Record) (*head, error) {
	r.Seq, r.Time = h.seq+1, t.now().UTC()
	text, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	h.seq, h.hash = r.Seq, chainHash(h.hash, text)
	return &h, t.exec("INSERT INTO chain VALUES (?, ?, ?)", h.seq, string(text), h.hash)
}

func (t sqliteTables) pruneRequests(before time.Time) error {
	return t.exec("DELETE FROM requests WHERE time < ? AND (settled OR NOT lost AND stage != 'sent')", before.UnixMilli())
}

type sqliteQuerier struct{ sqlite.Querier }

func (q sqliteQuerier) exec(statement string, args ...any) error {
	_, err := q.Exec(statement, args...)
	return err
}

func (q sqliteQuerier) query(statement string, args []any, each func(Scanner) error) error {
	_, err := sqlite.Collect(q, func(rows *sql.Rows) (struct{}, error) { return struct{}{}, each(rows.Scan) }, statement, args...)
	return err
}
