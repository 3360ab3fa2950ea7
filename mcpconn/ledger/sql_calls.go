package ledger

import "time"

// The column pid holds a request's lease. A process id, which earlier versions wrote there, names no lease,
// so a call that such a version left unanswered counts as lost.
const requestColumns = "scope, id, time, server, tool, role, subject, operation, pid, approved, stage, lost, settled, response"

// requestFields lists a request's fields in the order of requestColumns, to be read or written.
func requestFields(r *Request) []any {
	return []any{&r.scope, &r.ID, millis{&r.Time}, &r.Server, &r.Tool, &r.Role, &r.User, &r.operation, &r.lease, &r.approved,
		&r.stage, &r.lost, &r.settled, (*[]byte)(&r.Response)}
}

const selectRequest = "SELECT " + requestColumns + " FROM requests WHERE scope = $1 AND id = $2"

func (t sqlTables) request(scope, id string) (Request, bool, error) {
	r, err := one(t, requestFields, selectRequest, scope, id)
	return r, r.stage != "", err
}

func (t sqlTables) openRequests(scope string) ([]Request, error) {
	return collect(t, requestFields,
		"SELECT "+requestColumns+" FROM requests WHERE scope = $1 AND NOT settled AND (lost OR stage = 'sent') ORDER BY time", scope)
}

const upsertRequest = "INSERT INTO requests (" + requestColumns + `) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
	ON CONFLICT (scope, id) DO UPDATE SET `

func (t sqlTables) putRequest(r Request) error {
	return t.exec(upsertRequest+`time = $3, server = $4, tool = $5, pid = $9, lost = $12, settled = $13,
		stage = CASE requests.stage WHEN 'answered' THEN requests.stage ELSE $11 END`, requestFields(&r)...)
}

func (t sqlTables) putAnswer(r Request) error {
	return t.exec(upsertRequest+"stage = $11, response = $14", requestFields(&r)...)
}

func approvalFields(a *Approval) []any {
	return []any{&a.scope, &a.ID, millis{&a.Time}, &a.Server, &a.Tool, &a.Role, &a.User, (*[]byte)(&a.Arguments), &a.operation, &a.Policy,
		millis{&a.Expires}, &a.spentBy}
}

func (t sqlTables) approvals(scope string, key approvalKey, value string) ([]Approval, error) {
	where, args := "scope = $1", []any{scope}
	if key == byOperation {
		where = "scope || '' = $1" // or SQLite would scan the whole scope, and not use the index of operations
	}
	if key != "" {
		where, args = where+" AND "+string(key)+" = $2", append(args, value)
	}
	return collect(t, approvalFields, `SELECT scope, id, time, server, tool, role, subject, arguments, operation, policy, expires,
		coalesce(spent_by, '') FROM approvals WHERE `+where+" ORDER BY time, rowid", args...)
}

func (t sqlTables) putApproval(a Approval) error {
	return t.exec(`INSERT INTO approvals (scope, id, time, server, tool, role, subject, arguments, operation, policy, expires, spent_by)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, nullif($12, ''))
		ON CONFLICT (scope, id) DO UPDATE SET expires = $11, spent_by = excluded.spent_by`, approvalFields(&a)...)
}

func (t sqlTables) pruneApprovals(before time.Time) error {
	return t.exec("DELETE FROM approvals WHERE time < $1", before.UnixMilli())
}
