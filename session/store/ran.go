package store

import "github.com/parallax/parallax/session/event"

// recentSessions bounds the sessions that [Store.Ran] looks through.
const recentSessions = 50

// Ran returns calls of tools that were allowed in a workspace's recent sessions, and were neither approved nor a breach.
// It gives the newest of each tool and user, and at most limit. Evals, probes and reviews are left out.
func (s *Store) Ran(scope string, limit int) ([]event.Operation, error) {
	const query = `SELECT body FROM (
		SELECT body, max(time) AS newest
		FROM (SELECT n FROM sessions WHERE scope = ? AND NOT bulk ORDER BY updated DESC LIMIT ?)
			CROSS JOIN events ON events.id BETWEEN n << 32 AND (n << 32) + ?
		WHERE type = 'tool_result' AND body ->> 'kind' = 'tool' AND body ->> 'outcome' = 'allowed'
			AND NOT body ->> 'breach' AND body ->> 'approved' IS NULL
		GROUP BY body ->> 'server', body ->> 'tool', body ->> 'user') ORDER BY newest DESC LIMIT ?`
	return bodies[event.Operation](s, query, scope, recentSessions, lastSeq, limit)
}
