package ledger

import (
	"database/sql/driver"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
)

// Scanner copies the columns of one row into fields, as [database/sql.Rows.Scan] does.
type Scanner func(fields ...any) error

// querier runs statements, whose parameters are written $1, $2 and so on.
type querier interface {
	// exec may put the statement off. Its error is then that of the next query, or of the transaction.
	exec(statement string, args ...any) error
	query(statement string, args []any, each func(Scanner) error) error
}

// sqlTables has the statements that are the same on SQLite and on PostgreSQL.
type sqlTables struct {
	querier
	// jsonEach names the function that gives the key and the text of each member of a JSON object.
	jsonEach string
}

func (t sqlTables) secret() ([]byte, error) { return scalar[[]byte](t, "SELECT key FROM secret") }

func (t sqlTables) end() (int64, string, error) {
	last, err := one(t, func(e *chainEntry) []any { return []any{&e.seq, &e.hash} }, `SELECT
		(SELECT coalesce(max(seq), 0) FROM (SELECT max(seq) AS seq FROM chain UNION ALL SELECT seq FROM reached) AS ends),
		coalesce((SELECT hash FROM chain ORDER BY seq DESC LIMIT 1), '')`)
	return last.seq, last.hash, err
}

func (t sqlTables) entriesAfter(seq int64, limit int) ([]chainEntry, error) {
	return collect(t, entryFields, "SELECT seq, record, hash FROM chain WHERE seq > $1 ORDER BY seq LIMIT $2", seq, limit)
}

func (t sqlTables) entriesBefore(seq int64, limit int) ([]chainEntry, error) {
	return collect(t, entryFields, "SELECT seq, record, hash FROM chain WHERE seq < $1 ORDER BY seq DESC LIMIT $2", seq, limit)
}

func entryFields(e *chainEntry) []any { return []any{&e.seq, &e.text, &e.hash} }

func (t sqlTables) halted() (bool, error) {
	return scalar[bool](t, "SELECT EXISTS (SELECT 1 FROM halt)")
}

func (t sqlTables) setHalted(halted bool, at time.Time) error {
	if halted {
		return t.exec("INSERT INTO halt VALUES ($1)", at.UnixMilli())
	}
	return t.exec("DELETE FROM halt")
}

func (t sqlTables) revocations() ([]Revocation, error) {
	return collect(t, func(r *Revocation) []any { return []any{&r.Scope, &r.Role, &r.User} }, "SELECT scope, role, subject FROM revocations")
}

func (t sqlTables) setRevoked(r Revocation, revoked bool) error {
	if revoked {
		return t.exec("INSERT INTO revocations VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", r.Scope, r.Role, r.User)
	}
	return t.exec("DELETE FROM revocations WHERE scope = $1 AND role = $2 AND subject = $3", r.Scope, r.Role, r.User)
}

func (t sqlTables) pins(scope, server, first, last string) (map[string]call.Tier, error) {
	tools, err := collect(t, func(c *call.Capability) []any { return []any{&c.Name, &c.Hint} },
		"SELECT tool, hint FROM hints WHERE scope = $1 AND server = $2 AND tool BETWEEN $3 AND $4", scope, server, first, last)
	pins := make(map[string]call.Tier, len(tools))
	for _, tool := range tools {
		pins[tool.Name] = tool.Hint
	}
	return pins, err
}

func (t sqlTables) putPin(scope, server, tool string, hint call.Tier) error {
	return t.exec("INSERT INTO hints VALUES ($1, $2, $3, $4) ON CONFLICT (scope, server, tool) DO UPDATE SET hint = $4", scope, server, tool, string(hint))
}

// collect returns a query's rows, each scanned into the fields that into lists.
func collect[T any](q querier, into func(*T) []any, query string, args ...any) (rows []T, err error) {
	err = q.query(query, args, func(scan Scanner) error {
		var row T
		err := scan(into(&row)...)
		rows = append(rows, row)
		return err
	})
	return rows, err
}

// one is [collect] for a query of at most one row. With none, it returns the zero value.
func one[T any](q querier, into func(*T) []any, query string, args ...any) (row T, err error) {
	err = q.query(query, args, func(scan Scanner) error { return scan(into(&row)...) })
	return row, err
}

// scalar is [one] for a query of a single column.
func scalar[T any](q querier, query string, args ...any) (T, error) {
	return one(q, func(value *T) []any { return []any{value} }, query, args...)
}

// millis stores a time as milliseconds since the epoch, and the zero time as 0.
type millis struct{ time *time.Time }

func (m millis) Value() (driver.Value, error) {
	if m.time.IsZero() {
		return int64(0), nil
	}
	return m.time.UnixMilli(), nil
}

func (m millis) Scan(stored any) error {
	if n, _ := stored.(int64); n != 0 {
		*m.time = time.UnixMilli(n).UTC()
	}
	return nil
}
