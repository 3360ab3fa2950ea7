package store

import "database/sql"

// privateScope is who shares a session's private values. A server keeps what it was sent, and can show it to any later
// session of the workspace. A bulk session's state is thrown away, so it shares with none.
const privateScope = `(SELECT iif(bulk, id, scope) FROM sessions WHERE n = ?)`

// AddPrivate remembers a value that every view of the workspace's sessions must mask.
func (l Log) AddPrivate(value string) error {
	return l.store.exec(`INSERT OR IGNORE INTO private_values (scope, value) VALUES (`+privateScope+`, ?)`, l.n, value)
}

// Private returns the values that were added after a mark, by any process, and the next mark. The first mark is zero.
func (l Log) Private(after int64) (values []string, mark int64, err error) {
	mark = after
	// The + keeps the search on n, so that asking again costs only what is new.
	const query = `SELECT n, value FROM private_values WHERE +scope = ` + privateScope + ` AND n > ? ORDER BY n`
	values, err = collect(l.store.db, query, []any{l.n, after}, func(rows *sql.Rows) (value string, err error) {
		err = rows.Scan(&mark, &value)
		return value, err
	})
	return values, mark, err
}
