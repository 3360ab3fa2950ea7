package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"
)

const (
	// page is how many records are read at a time, so that a slow reader never holds the connection.
	page       = 512
	followPoll = 200 * time.Millisecond
)

type row struct {
	seq  int64
	text []byte
	hash string
}

func (r *row) fields() []any { return []any{&r.seq, &r.text, &r.hash} }

func (r row) decode() (record Record, err error) {
	if json.Unmarshal(r.text, &record) != nil {
		return record, r.unreadable()
	}
	record.Seq = r.seq
	return record, nil
}

func (r row) unreadable() error {
	return fmt.Errorf("audit record %d cannot be read; check the chain with `parallax audit --verify`", r.seq)
}

// rows yields the rows after a position, oldest first.
func (l *Ledger) rows(after int64) iter.Seq2[row, error] {
	return l.pages("SELECT seq, record, hash FROM chain WHERE seq > ? ORDER BY seq LIMIT ?", after)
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

// selected decodes the rows that f selects. It ends after an error.
func (f Filter) selected(rows iter.Seq2[row, error]) iter.Seq2[Record, error] {
	mayPass := f.sieve()
	return func(yield func(Record, error) bool) {
		for row, err := range rows {
			var r Record
			if err == nil {
				if !mayPass(row.text) {
					continue
				}
				r, err = row.decode()
			}
			if err != nil {
				yield(r, err)
				return
			}
			if f.Selects(r) && !yield(r, nil) {
				return
			}
		}
	}
}

// Records yields the records that f selects, oldest first. It holds only a page of them at a time.
func (l *Ledger) Records(f Filter) iter.Seq2[Record, error] { return f.selected(l.rows(0)) }

// Last returns the newest n records that f selects, oldest first. If n is not positive, it returns all.
func (l *Ledger) Last(f Filter, n int) ([]Record, error) {
	var records []Record
	for r, err := range f.selected(l.pages("SELECT seq, record, hash FROM chain WHERE seq < ? ORDER BY seq DESC LIMIT ?", math.MaxInt64)) {
		if err != nil {
			return nil, err
		}
		if records = append(records, r); len(records) == n {
			break
		}
	}
	slices.Reverse(records)
	return records, nil
}

// Follow passes on, in order, the records after a Seq, and then each new one as any process writes it.
// It returns nil once ctx ends.
func (l *Ledger) Follow(ctx context.Context, after int64, each func(Record)) error {
	for {
		for r, err := range (Filter{}).selected(l.rows(after)) {
			if err != nil || ctx.Err() != nil {
				return err
			}
			after = r.Seq
			each(r)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followPoll):
		}
	}
}
