package ledger

import (
	"database/sql"
	"time"

	"github.com/parallax/parallax/mcpconn/policy"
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

// Pinned returns the hint that is pinned for a tool, or "" if it has none or was never listed.
func (l *Ledger) Pinned(scope, server, tool string) (hint policy.Tier, err error) {
	err = l.db.QueryRow("SELECT coalesce(min(hint), '') FROM hints WHERE scope = ? AND server = ? AND tool = ?", scope, server, tool).Scan(&hint)
	return hint, l.db.Explain(err)
}

// Pin replaces the hint of each of one server's tools by the strictest that it has ever had,
// so that a server cannot widen a role's reach by relabelling a tool.
func (l *Ledger) Pin(scope, server string, tools []policy.Capability) error {
	fields := func(c *policy.Capability) []any { return []any{&c.Name, &c.Hint} }
	tighten := func(q querier) (fresh []policy.Capability, err error) {
		known, err := collect(q, fields, "SELECT tool, hint FROM hints WHERE scope = ? AND server = ?", scope, server)
		pins := make(map[string]policy.Tier, len(known))
		for _, c := range known {
			pins[c.Name] = c.Hint
		}
		for i, c := range tools {
			pin, ok := pins[c.Name]
			if ok {
				tools[i].Hint = policy.Stricter(pin, c.Hint)
			}
			if !ok || tools[i].Hint != pin {
				fresh = append(fresh, tools[i])
			}
		}
		return fresh, err
	}
	if fresh, err := tighten(l.db); err != nil || len(fresh) == 0 {
		return l.db.Explain(err)
	}
	return l.db.Write(false, func(tx *sql.Tx) error {
		fresh, err := tighten(tx)
		for _, c := range fresh {
			if err == nil {
				_, err = tx.Exec("REPLACE INTO hints VALUES (?, ?, ?, ?)", scope, server, c.Name, string(c.Hint))
			}
		}
		return err
	})
}
