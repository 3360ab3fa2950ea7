package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/parallax/parallax/mcpconn/policy"
)

const (
	// page is how many records are read at a time, so that a slow reader never holds the connection.
	page       = 512
	followPoll = 200 * time.Millisecond
)

// Filter selects records. Its zero value selects all.
type Filter struct {
	// After is a record's Seq.
	After                          int64
	Since                          time.Time
	Scope, ID, Role, Agent, Server string
	// Tool is an fnmatch pattern.
	Tool   string
	Action Action
}

// Selects reports whether a record passes every field but After.
func (f Filter) Selects(r Record) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	// A halt has no scope, and concerns every one.
	return (is(f.Scope, r.Scope) || r.Scope == "") && is(f.ID, r.ID) && is(f.Role, r.Role) && is(f.Agent, r.Agent) &&
		is(f.Server, r.Server) && is(string(f.Action), string(r.Action)) &&
		(f.Tool == "" || policy.Match(f.Tool, r.Tool)) && !r.Time.Before(f.Since)
}

type row struct {
	seq  int64
	text []byte
	hash string
}

func (r *row) fields() []any { return []any{&r.seq, &r.text, &r.hash} }

func (r row) decode() (record Record, err error) {
	if json.Unmarshal(r.text, &record) != nil {
		return record, fmt.Errorf("audit record %d cannot be read; check the chain with `parallax audit --verify`", r.seq)
	}
	record.Seq = r.seq
	return record, nil
}

// rows yields the rows after a position, oldest first.
func (l *Ledger) rows(after int64) iter.Seq2[row, error] {
	return l.pages("SELECT seq, record, hash FROM audit WHERE seq > ? ORDER BY seq LIMIT ?", after)
}

func (l *Ledger) pages(query string, from int64) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		for {
			rows, err := collect(l.db, (*row).fields, query, from, page)
			if err != nil {
				yield(row{}, l.db.Explain(err))
				return
			}
			for _, r := range rows {
				if from = r.seq; !yield(r, nil) {
					return
				}
			}
			if len(rows) < page {
				return
			}
		}
	}
}

// Last returns the newest n records that f selects, oldest first. If n is not positive, it returns all.
func (l *Ledger) Last(f Filter, n int) ([]Record, error) {
	var records []Record
	for row, err := range l.pages("SELECT seq, record, hash FROM audit WHERE seq < ? ORDER BY seq DESC LIMIT ?", 1<<62) {
		if err != nil {
			return nil, err
		}
		if row.seq <= f.After || n > 0 && len(records) == n {
			break
		}
		r, err := row.decode()
		if err != nil {
			return nil, err
		}
		if f.Selects(r) {
			records = append(records, r)
		}
	}
	slices.Reverse(records)
	return records, nil
}

// Follow passes each record that f selects to each, in order, and then each new one as any process writes it.
// It returns nil once ctx ends.
func (l *Ledger) Follow(ctx context.Context, f Filter, each func(Record)) error {
	for {
		for row, err := range l.rows(f.After) {
			if err != nil {
				return err
			}
			r, err := row.decode()
			if err != nil {
				return err
			}
			if f.After = r.Seq; f.Selects(r) {
				each(r)
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followPoll):
		}
	}
}
