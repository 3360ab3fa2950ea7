package ledger

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"time"
)

const (
	// DefaultTTL is how long an approval lasts where a person does not say.
	DefaultTTL = 5 * time.Minute
	// approvable is how long after its refusal a call can be approved, and an approval of it can last.
	approvable = 24 * time.Hour
)

// Approval is an admin call that was refused, and that a person may let run once.
type Approval struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Role   string    `json:"role"`
	Server string    `json:"server"`
	Tool   string    `json:"tool"`
	// Arguments has its secrets and private values masked.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Policy    string          `json:"policy"`
	// Expires is zero until a person approves.
	Expires time.Time `json:"expires,omitzero"`
}

// Approvals lists the calls that can still be approved, or whose approval is not yet spent, oldest first.
func (l *Ledger) Approvals(scope string) ([]Approval, error) {
	all, err := collect(l.db, func(a *Approval) []any {
		return []any{&a.ID, millis{&a.Time}, &a.Role, &a.Server, &a.Tool, (*[]byte)(&a.Arguments), &a.Policy, millis{&a.Expires}}
	}, `SELECT id, time, role, server, tool, arguments, policy, expires FROM approvals
		WHERE scope = ? AND spent_by IS NULL AND time > ? ORDER BY time, rowid`, scope, ago(approvable))
	return all, l.db.Explain(err)
}

// Approve lets the operation that was refused under id run once, within ttl:
// as the same role, with the same arguments, under the same policy revision.
func (l *Ledger) Approve(scope, id string, ttl time.Duration) error {
	if ttl <= 0 || ttl > approvable {
		return fmt.Errorf("an approval cannot last %s; give a time above zero, and up to %d hours", ttl, approvable/time.Hour)
	}
	r := Record{Action: Approved, Scope: scope, ID: id}
	return l.record(true, &r, func(tx *sql.Tx, _ *head) error {
		found, err := collect(tx, func(*Record) []any { return []any{&r.Role, &r.Server, &r.Tool, &r.Operation, &r.Revision} },
			`UPDATE approvals SET expires = ? WHERE scope = ? AND id = ? AND spent_by IS NULL AND time > ?
			RETURNING role, server, tool, operation, policy`, ago(-ttl), scope, id, ago(approvable))
		if err == nil && len(found) == 0 {
			return fmt.Errorf("no refused admin call '%s' awaits approval; list those that do with `parallax approve`", id)
		}
		return err
	})
}

// offer keeps a refused admin call, for a person to approve.
func offer(tx *sql.Tx, a *Attempt) error {
	if _, err := tx.Exec("DELETE FROM approvals WHERE time < ?", ago(2*approvable)); err != nil {
		return err
	}
	// An id keeps its first operation, so that what a person reads is what they approve.
	_, err := tx.Exec(`INSERT OR IGNORE INTO approvals (scope, id, time, server, tool, role, arguments, operation, policy)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, a.Scope, a.ID, ago(0), a.Server, a.Tool, a.Role, []byte(a.Shown), a.Operation, a.Revision)
	return err
}

// approvalFor returns the id of an approval that r could spend, or "".
func approvalFor(tx *sql.Tx, r *Record) (id string, err error) {
	err = tx.QueryRow(`SELECT coalesce(min(id), '') FROM approvals INDEXED BY approvals_operation
		WHERE operation = ? AND scope = ? AND policy = ? AND expires > ? AND spent_by IS NULL`,
		r.Operation, r.Scope, r.Revision, ago(0)).Scan(&id)
	return id, err
}

// ago returns the stored form of the time d before now.
func ago(d time.Duration) int64 { return time.Now().Add(-d).UnixMilli() }

// millis scans a stored time.
type millis struct{ time *time.Time }

func (m millis) Scan(stored any) error {
	if n, _ := stored.(int64); n != 0 {
		*m.time = time.UnixMilli(n).UTC()
	}
	return nil
}
