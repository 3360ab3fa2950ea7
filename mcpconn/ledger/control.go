package ledger

import (
	"database/sql"
	"time"
)

// Revocation is a role that may do nothing in one scope.
type Revocation struct {
	Scope string `json:"workspace"`
	Role  string `json:"role"`
}

// Halted reports whether a halt holds.
func (l *Ledger) Halted() (halted bool, err error) {
	err = l.db.QueryRow("SELECT EXISTS (SELECT 1 FROM halt)").Scan(&halted)
	return halted, l.db.Explain(err)
}

// Halt makes every gate on this ledger refuse every call, until [Ledger.Lift].
func (l *Ledger) Halt() error {
	return l.control(Record{Action: Halted}, "INSERT INTO halt VALUES (?)", time.Now().UnixMilli())
}

// Lift ends a halt.
func (l *Ledger) Lift() error { return l.control(Record{Action: Lifted}, "DELETE FROM halt") }

// Revoke refuses the role's next call, also on a connection that is open, and every call until [Ledger.Restore].
func (l *Ledger) Revoke(scope, role string) error {
	return l.control(Record{Action: Revoked, Scope: scope, Role: role}, "INSERT OR IGNORE INTO revocations VALUES (?, ?)", scope, role)
}

// Restore ends a revocation.
func (l *Ledger) Restore(scope, role string) error {
	return l.control(Record{Action: Restored, Scope: scope, Role: role}, "DELETE FROM revocations WHERE scope = ? AND role = ?", scope, role)
}

// Revocations lists the revoked roles of every scope.
func (l *Ledger) Revocations() ([]Revocation, error) {
	all, err := revocations(l.db)
	return all, l.db.Explain(err)
}

func revocations(q querier) ([]Revocation, error) {
	return collect(q, func(r *Revocation) []any { return []any{&r.Scope, &r.Role} }, "SELECT scope, role FROM revocations")
}

func (l *Ledger) control(r Record, statement string, args ...any) error {
	return l.record(true, &r, func(tx *sql.Tx, _ *head) error {
		_, err := tx.Exec(statement, args...)
		return err
	})
}
