package store

import (
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/parallax/parallax/mcpconn/sys/parallel"
	"github.com/parallax/parallax/session/event"
)

// Calls returns the calls that were made in a workspace's sessions since a time, the newest first, and at most limit of them.
// A negative limit means all. Those of evals, probes and reviews are left out.
func (s *Store) Calls(scope string, since time.Time, limit int) ([]event.Operation, error) {
	const query = `SELECT body FROM sessions CROSS JOIN events ON events.id BETWEEN n << 32 AND (n << 32) + ?
		WHERE scope = ? AND NOT bulk AND type = 'tool_call' AND time >= ? ORDER BY n DESC, events.id DESC LIMIT ?`
	return bodies[event.Operation](s, query, lastSeq, scope, since.UnixMicro(), limit)
}

// Catalogs returns the newest stored catalog of each connection that a workspace has made.
func (s *Store) Catalogs(scope string) ([]event.Cataloged, error) {
	const query = `SELECT body FROM (
		SELECT body, max(time) FROM events WHERE ` + marked + ` AND type = 'catalog' AND id >> 32 IN (SELECT n FROM sessions WHERE scope = ?)
		GROUP BY body ->> 'server', body ->> 'role', body ->> 'user')`
	return bodies[event.Cataloged](s, query, scope)
}

// bodies decodes the one column of a query, on every core if it has many rows.
func bodies[T any](s *Store, query string, args ...any) ([]T, error) {
	texts, err := collect(s.db, query, args, scanText)
	if err != nil {
		return nil, err
	}
	const batchSize = 1000
	all := slices.Grow([]T(nil), len(texts))
	for batch, err := range parallel.Map(slices.Chunk(texts, batchSize), decodeEach[T]) {
		if err != nil {
			return nil, fmt.Errorf("a stored event cannot be read: %w", err)
		}
		all = append(all, batch...)
	}
	return all, nil
}

func decodeEach[T any](texts []string) ([]T, error) {
	decoded := make([]T, len(texts))
	for i, text := range texts {
		// A call is stored as it was made, even with arguments that a gate refuses as malformed.
		if err := json.Unmarshal([]byte(text), &decoded[i], jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
			return nil, err
		}
	}
	return decoded, nil
}

// PrivateValues returns the values that every view of a workspace's sessions must mask.
func (s *Store) PrivateValues(scope string) ([]string, error) {
	return collect(s.db, `SELECT value FROM private_values WHERE scope = ?`, []any{scope}, scanText)
}
