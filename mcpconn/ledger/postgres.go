package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"
)

// ErrUnavailable marks the errors of a [Database] that is down or too slow. The same work may succeed later.
var ErrUnavailable = errors.New("the shared ledger is unavailable")

// Database is a pool of connections to PostgreSQL. It is an interface so that only the programs that use one link its driver.
// Its connections have the search path "parallax", and read committed rows.
type Database interface {
	// Use runs fn on one connection, and then flushes that. A transaction that is left open is rolled back.
	Use(fn func(Pipeline) error) error
	Close()
}

// Pipeline sends several statements in one round trip.
type Pipeline interface {
	// Queue adds a statement. If each is not nil, it is called for every row.
	Queue(statement string, args []any, each func(Scanner) error)
	// Flush runs what is queued. Once it has failed, it runs nothing more, and returns the same error.
	Flush() error
}

// postgresStore is a store that machines share. Every write is durable. A context that has ended keeps work from starting,
// and interrupts none, which would leave it in doubt whether a transaction had committed. The Database limits each wait.
type postgresStore struct {
	db    Database
	lease *renewedLease
	group group
	// pruned is when this process last removed old requests. Only the leader of the group uses it.
	pruned time.Time
}

func newPostgresStore(db Database) *postgresStore {
	return &postgresStore{db: db, lease: newRenewedLease(db), group: group{leading: make(chan struct{}, 1)}}
}

func (s *postgresStore) direct(ctx context.Context, fn func(tables) error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return s.use(func(t *postgresTables) error { return fn(t) })
}

func (s *postgresStore) use(fn func(*postgresTables) error) error {
	err := s.db.Use(func(pipe Pipeline) error {
		return fn(&postgresTables{
			sqlTables: sqlTables{postgresQuerier{pipe}, "json_each_text"}, pipe: pipe, store: s,
			requests: map[requestKey]*Request{}, open: map[string][]Request{},
		})
	})
	var refusal interface{ SQLState() string }
	if errors.As(err, &refusal) && refusal.SQLState() == staleHeadState {
		return errStaleHead
	}
	return err
}

func (s *postgresStore) close() error {
	s.lease.release()
	s.db.Close()
	return nil
}

// postgresTables puts off every write until the next query, so that a decision takes few round trips.
// A method that returns no error leaves it in the pipeline, where it fails the whole piece of work.
type postgresTables struct {
	sqlTables
	pipe  Pipeline
	store *postgresStore
	// clock and live, the leases that have not expired, are read once.
	clock time.Time
	live  []lease
	// requests and open, which is by scope, are the requests that have been read. unread is set while those reads are only queued.
	requests map[requestKey]*Request
	open     map[string][]Request
	unread   bool
}

func (t *postgresTables) now() time.Time {
	if t.clock.IsZero() {
		t.clock, _ = scalar[time.Time](t, "SELECT clock_timestamp()")
	}
	return t.clock
}

func (t *postgresTables) head(known *head) (*head, error) {
	if known != nil {
		return known, nil
	}
	version, err := scalar[int64](t, "SELECT version FROM controls")
	if err != nil {
		return nil, err
	}
	h, err := readControls(t)
	if err == nil {
		h.version = version
	}
	return h, err
}

// append leaves the position, the time and the hash to the database, so that gates need not agree on them beforehand.
func (t *postgresTables) append(h head, r *Record) (*head, error) {
	text, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	// No halt or revocation bears on a person's action, which may itself have changed them.
	version := &h.version
	if r.Method == "" {
		version = nil
	}
	const action = `,"action":`
	_, rest, _ := strings.Cut(string(text), action)
	afterTime := action + rest
	t.pipe.Queue("SELECT number, written FROM append($1, $2)", []any{afterTime, version}, func(scan Scanner) error {
		err := scan(&r.Seq, &r.Time)
		r.Time = r.Time.UTC()
		return err
	})
	return &h, nil
}

type postgresQuerier struct{ Pipeline }

func (q postgresQuerier) exec(statement string, args ...any) error {
	q.Queue(statement, args, nil)
	return nil
}

func (q postgresQuerier) query(statement string, args []any, each func(Scanner) error) error {
	q.Queue(statement, args, each)
	return q.Flush()
}
