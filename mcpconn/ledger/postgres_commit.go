package ledger

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// maxGroup is how many writes share a transaction at most, since the other gates wait for it.
const maxGroup = 64

// group gathers the writes that come while this process's last transaction runs, so that they share the next one.
type group struct {
	// leading holds a token while a transaction runs.
	leading chan struct{}

	mu      sync.Mutex
	waiting []write
}

type write struct {
	fn    func(tables) error
	reads []requestKey
	// exclusive is set if fn must run in this gate's turn, when no other gate's exclusive write does.
	exclusive bool
	done      chan error
}

func (g *group) add(w write) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = append(g.waiting, w)
}

func (g *group) take() (writes []write) {
	g.mu.Lock()
	defer g.mu.Unlock()
	n := min(len(g.waiting), maxGroup)
	writes, g.waiting = g.waiting[:n], g.waiting[n:]
	return writes
}

func (s *postgresStore) transact(ctx context.Context, _ bool, fn func(tables) error, reads ...requestKey) error {
	return s.join(ctx, write{fn: fn, reads: reads, exclusive: true})
}

func (s *postgresStore) commute(ctx context.Context, fn func(tables) error) error {
	return s.join(ctx, write{fn: fn})
}

// join has a write made in the next transaction, which it leads if no other write does.
func (s *postgresStore) join(ctx context.Context, own write) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	own.done = make(chan error, 1)
	s.group.add(own)
	for len(own.done) == 0 {
		select {
		case err := <-own.done:
			return err
		case s.group.leading <- struct{}{}:
		}
		if writes := s.group.take(); len(writes) > 0 {
			s.commitAll(writes)
		}
		<-s.group.leading
	}
	return <-own.done
}

// commitAll tells each write how it ended. If one of them fails the transaction, each is run again in one of its own.
func (s *postgresStore) commitAll(writes []write) {
	err := s.commit(writes)
	oneFailed := len(writes) > 1 && err != nil && !errors.Is(err, ErrUnavailable)
	for _, w := range writes {
		if oneFailed {
			err = s.commit([]write{w})
		}
		w.done <- err
	}
}

// commit makes the writes in one transaction. If none is exclusive, that takes no turn, and is the pipeline's one round trip.
//
// Otherwise it ends its turn first, and only then waits for the disk, so that the next gate need not. That wait is the commit of
// a second transaction, since the log is flushed in order. An empty transaction would not wait, so it logs an empty message.
func (s *postgresStore) commit(writes []write) error {
	return s.use(func(t *postgresTables) error {
		writeAll := func() error {
			for _, w := range writes {
				if err := w.fn(t); err != nil {
					return err
				}
			}
			return nil
		}
		if !slices.ContainsFunc(writes, func(w write) bool { return w.exclusive }) {
			return writeAll()
		}
		t.pipe.Queue("BEGIN", nil, nil)
		t.pipe.Queue("SELECT take_turn(), set_config('synchronous_commit', 'off', true)", nil, func(scan Scanner) error { return scan(&t.clock, nil) })
		for _, w := range writes {
			for _, key := range w.reads {
				t.readAhead(key)
			}
		}
		if err := writeAll(); err != nil {
			return err
		}
		t.pipe.Queue("COMMIT", nil, nil)
		return t.exec("SELECT pg_logical_emit_message(true, 'parallax', '')")
	})
}
