package store

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parallax/parallax/session/event"
)

// Decoder makes a body of an event's type and its stored JSON, as [event.DecodeBody] does.
type Decoder func(kind string, data []byte) (event.Body, error)

// Range returns the events from one seq to another, both included.
func (l Log) Range(from, to int) ([]event.Event, error) {
	return l.RangeWith(event.DecodeBody, from, to)
}

// RangeWith is [Log.Range] with another decoder.
func (l Log) RangeWith(decode Decoder, from, to int) ([]event.Event, error) {
	return l.queryWith(decode, `id BETWEEN ? AND ? ORDER BY id`, l.key(max(from, 0)), l.key(min(max(to, 0), lastSeq)))
}

// Len is the number of events.
func (l Log) Len() (int, error) {
	var last int64
	err := l.store.db.QueryRow(`SELECT coalesce(max(id), 0) FROM events WHERE id BETWEEN ? AND ?`, l.key(0), l.key(lastSeq)).Scan(&last)
	return int(last & lastSeq), l.store.db.Explain(err)
}

// Turn returns the events of one turn of one lane.
func (l Log) Turn(lane, turn int) ([]event.Event, error) {
	return l.query(`id >> 32 = ? AND lane = ? AND turn = ? ORDER BY id`, l.n, lane, turn)
}

// LastTurn is the highest turn number that a lane's events bear.
func (l Log) LastTurn(lane int) (turn int, err error) {
	err = l.store.db.QueryRow(`SELECT coalesce(max(turn), 0) FROM events WHERE id >> 32 = ? AND lane = ?`, l.n, lane).Scan(&turn)
	return turn, l.store.db.Explain(err)
}

// StartOfLast is the Seq at which the session's last n finished turns begin, and so any unfinished ones after them.
func (l Log) StartOfLast(n int) (int, error) {
	before, err := l.query(marked+` AND type = 'done' AND id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1 OFFSET ?`, l.key(0), l.key(lastSeq), max(n, 0))
	if len(before) == 0 {
		return 1, err
	}
	return before[0].Seq + 1, nil
}

// LastCatalog is the digest of the newest catalog of a connection. It is empty if there is none.
func (l Log) LastCatalog(key event.Key) (digest string, err error) {
	const query = `SELECT coalesce((SELECT body ->> 'digest' FROM events WHERE ` + marked + ` AND type = 'catalog' AND id BETWEEN ? AND ?
		AND body ->> 'server' = ? AND body ->> 'role' = ? AND coalesce(body ->> 'user', '') = ? ORDER BY id DESC LIMIT 1), '')`
	err = l.store.db.QueryRow(query, l.key(0), l.key(lastSeq), key.Server, key.Role, key.User).Scan(&digest)
	return digest, l.store.db.Explain(err)
}

// All returns the events of the given kinds, which must be among the indexed ones in [marked].
func (l Log) All(kinds ...event.Body) ([]event.Event, error) { return l.Among(0, lastSeq, kinds...) }

// Among is [Log.All] from one seq to another, both included.
func (l Log) Among(from, to int, kinds ...event.Body) ([]event.Event, error) {
	args := []any{l.key(from), l.key(to)}
	for _, kind := range kinds {
		args = append(args, kind.Type())
	}
	events, err := l.query(marked+` AND id BETWEEN ? AND ? AND type IN (?`+strings.Repeat(", ?", len(kinds)-1)+`)`, args...)
	slices.SortFunc(events, func(a, b event.Event) int { return a.Seq - b.Seq }) // SQLite would copy every body to sort them.
	return events, err
}

// Last returns the newest event of a kind, if there is one. The kind must be among those in [marked].
func (l Log) Last(kind event.Body) (event.Event, bool, error) {
	events, err := l.query(marked+` AND type = ? AND id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1`, kind.Type(), l.key(0), l.key(lastSeq))
	if len(events) == 0 {
		return event.Event{}, false, err
	}
	return events[0], true, nil
}

// row is an event as the table holds it.
type row struct {
	id, micros, lane, turn int64
	kind, body             string
}

func (l Log) query(where string, args ...any) ([]event.Event, error) {
	return l.queryWith(event.DecodeBody, where, args...)
}

// queryWith decodes the rows only once it has read them all, so that the one connection is free meanwhile.
func (l Log) queryWith(decode Decoder, where string, args ...any) ([]event.Event, error) {
	rows, err := collect(l.store.db, `SELECT id, time, lane, turn, type, body FROM events WHERE `+where, args, func(rows *sql.Rows) (r row, err error) {
		err = rows.Scan(&r.id, &r.micros, &r.lane, &r.turn, &r.kind, &r.body)
		return r, err
	})
	if err != nil {
		return nil, err
	}
	events := slices.Grow([]event.Event(nil), len(rows))
	for _, r := range rows {
		e := event.Event{Seq: int(r.id & lastSeq), Time: time.UnixMicro(r.micros), Session: l.id, Lane: int(r.lane), Turn: int(r.turn)}
		if e.Body, err = decode(r.kind, []byte(r.body)); err != nil {
			return nil, fmt.Errorf("event %d of session %s cannot be read: %w", e.Seq, l.id, err)
		}
		events = append(events, e)
	}
	return events, nil
}
