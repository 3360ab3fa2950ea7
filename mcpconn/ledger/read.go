package ledger

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	// page is how many records are read at a time, so that a slow reader never holds the connection.
	page       = 512
	followPoll = 200 * time.Millisecond
	// followOutage is how long a reader may see nothing before it is told that the database is down.
	followOutage = 30 * time.Second
)

// entries yields the chain from a position on, in the direction that nextPage reads it.
func (l *Ledger) entries(ctx context.Context, nextPage func(tables, int64, int) ([]chainEntry, error), from int64) iter.Seq2[chainEntry, error] {
	return func(yield func(chainEntry, error) bool) {
		for {
			entries, err := read(ctx, l.store, func(t tables) ([]chainEntry, error) { return nextPage(t, from, page) })
			if err != nil {
				yield(chainEntry{}, err)
				return
			}
			for _, next := range entries {
				if !yield(next, nil) {
					return
				}
				from = next.seq
			}
			if len(entries) < page {
				return
			}
		}
	}
}

func (e chainEntry) decode() (r Record, err error) {
	if json.Unmarshal(e.text, &r) != nil {
		return r, fmt.Errorf("audit record %d cannot be read; check the chain with `parallax audit --verify`", e.seq)
	}
	r.Seq = e.seq
	return r, nil
}

// selected decodes the entries, and yields the records that f selects. It ends after an error.
func (f Filter) selected(entries iter.Seq2[chainEntry, error]) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for next, err := range entries {
			var r Record
			if err == nil {
				r, err = next.decode()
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
func (l *Ledger) Records(ctx context.Context, f Filter) iter.Seq2[Record, error] {
	return f.selected(l.entries(ctx, tables.entriesAfter, 0))
}

// Last returns the newest n records that f selects, oldest first. If n is not positive, it returns all.
func (l *Ledger) Last(ctx context.Context, f Filter, n int) ([]Record, error) {
	var records []Record
	for r, err := range f.selected(l.entries(ctx, tables.entriesBefore, math.MaxInt64)) {
		if err != nil {
			return nil, err
		}
		records = append(records, r)
		if len(records) == n {
			break
		}
	}
	slices.Reverse(records)
	return records, nil
}

// Follow passes on, in order, the records after a Seq, and then each new one as any process writes it.
// It outlasts a restart of the database, and returns nil once ctx ends.
func (l *Ledger) Follow(ctx context.Context, after int64, each func(Record)) error {
	passOn := func() error {
		for r, err := range (Filter{}).selected(l.entries(ctx, tables.entriesAfter, after)) {
			if err != nil || ctx.Err() != nil {
				return err
			}
			after = r.Seq
			each(r)
		}
		return nil
	}
	for reached := time.Now(); ctx.Err() == nil; {
		switch err := passOn(); {
		case err == nil, ctx.Err() != nil:
			reached = time.Now()
		case !errors.Is(err, ErrUnavailable), time.Since(reached) > followOutage:
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(followPoll):
		}
	}
	return nil
}
