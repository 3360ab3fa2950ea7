package mcpconn

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/parallax/parallax/mcpconn/gate"
)

// Options is what a pool needs to open connections.
type Options struct {
	// Home is the data folder, which holds locks, logins and the witnesses' proofs.
	Home string
	// Workspace is the id under which Home keeps those.
	Workspace string
	Endpoint  func(Key) (Endpoint, error)
	// Gate gives the policy and the ledger that stand in front of a connection.
	Gate     func(Key) gate.Config
	Observer Observer
	// Readings is shared with the pools that may watch the same state. If it is nil, the pool has its own.
	Readings *Readings
	// Known may be set where the pool's state is a fresh copy of the seed.
	Known KnownServers
}

// Pool holds one lane's connections. It opens each when it is first needed, and again after its server dies.
type Pool struct {
	options Options
	ctx     context.Context
	cancel  context.CancelCauseFunc
	work    sync.WaitGroup
	// started holds the name of each server that the pool has tried to start.
	started sync.Map

	mu    sync.Mutex
	slots map[Key]*slot
}

// slot is one attempt at a connection. conn and err are set before ready is closed.
type slot struct {
	started time.Time
	ready   chan struct{}
	conn    *conn
	err     error
	// retire asks for the connection to be closed. gone is closed when that has happened.
	retire context.CancelFunc
	gone   chan struct{}
}

// NewPool returns a pool with no connection yet.
func NewPool(options Options) *Pool {
	ctx, cancel := context.WithCancelCause(context.Background())
	options.Readings = cmp.Or(options.Readings, &Readings{})
	return &Pool{options: options, ctx: ctx, cancel: cancel, slots: map[Key]*slot{}}
}

// Close ends every connection, and returns when their processes are gone. A call under way ends as lost.
func (p *Pool) Close() {
	p.endServers(anyServer, func() {
		p.mu.Lock()
		p.cancel(errClosed)
		p.mu.Unlock()
		p.work.Wait()
	})
}

// Disconnect ends the connections to the servers that match, and returns when they are gone. The next use opens new ones.
func (p *Pool) Disconnect(match func(server string) bool) {
	p.endServers(match, func() {
		var leaving []*slot
		p.mu.Lock()
		for key, s := range p.slots {
			if match(key.Server) {
				s.retire()
				leaving = append(leaving, s)
				delete(p.slots, key)
			}
		}
		p.mu.Unlock()
		for _, s := range leaving {
			<-s.gone
		}
	})
}

// start returns the key's slot, and begins a new attempt if the last one failed or its server has died.
func (p *Pool) start(key Key) *slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := p.slots[key]
	if last != nil && !last.spent() {
		return last
	}
	s := &slot{started: time.Now(), ready: make(chan struct{})}
	if p.ctx.Err() != nil {
		s.err = errClosed
		close(s.ready)
		return s
	}
	p.slots[key] = s
	var wanted context.Context
	wanted, s.retire = context.WithCancel(p.ctx)
	s.gone = make(chan struct{})
	p.work.Go(func() {
		defer close(s.gone)
		defer s.retire()
		p.fill(s, key)
		if s.err == nil {
			s.conn.closeWhenDone(wanted)
		}
	})
	return s
}

func (s *slot) spent() bool { return closed(s.ready) && (s.err != nil || !s.conn.alive()) }

func (p *Pool) fill(s *slot, key Key) {
	defer close(s.ready)
	endpoint, err := p.options.Endpoint(key)
	if err == nil {
		s.conn, err = p.connect(p.ctx, endpoint)
	}
	if err != nil {
		s.err = fmt.Errorf("cannot connect to %s as %s: %w", key.Server, key.Principal().Label(), err)
		if p.ctx.Err() == nil {
			p.options.Observer.Unreachable(key, s.err)
		}
		return
	}
	c := s.conn
	hello := Hello{
		Key: key, PID: c.pid(), Transport: "stdio", Protocol: c.protocol(), Enforcer: endpoint.Enforcer,
		Policy: c.gate.Policy.Revision(), Token: c.token, Millis: Millis(s.started),
	}
	if c.process == nil {
		hello.Transport = "http"
	}
	p.options.Observer.Connected(hello, c.catalog())
}

// Millis is the time since start, in milliseconds.
func Millis(start time.Time) float64 { return float64(time.Since(start).Microseconds()) / 1000 }

// wait returns the slot's connection, with a catalog that is up to date.
func (p *Pool) wait(ctx context.Context, s *slot) (*conn, error) {
	select {
	case <-s.ready:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if s.err != nil || !s.conn.stale() {
		return s.conn, s.err
	}
	if err := p.relist(ctx, s.conn); err != nil {
		return nil, fmt.Errorf("%s changed its catalog, which now cannot be listed: %w", s.conn.endpoint.Server, err)
	}
	return s.conn, nil
}

func (p *Pool) relist(ctx context.Context, c *conn) error {
	release, err := c.take(ctx)
	if err != nil {
		return err
	}
	defer release()
	if !c.stale() {
		return nil // another caller was first
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	earlier := c.catalog()
	if err := c.list(ctx); err != nil {
		return err
	}
	if now := c.catalog(); now.Digest != earlier.Digest {
		p.options.Observer.Listed(c.endpoint.Key, now)
	}
	return nil
}

// conn returns the key's connection, and opens it if need be.
func (p *Pool) conn(ctx context.Context, key Key) (*conn, error) { return p.wait(ctx, p.start(key)) }

// Catalog returns what a server offers a role.
func (p *Pool) Catalog(ctx context.Context, key Key) (Catalog, error) {
	if known := p.unstarted(ctx, key); known != nil {
		return known.listing.Catalog, nil
	}
	c, err := p.conn(ctx, key)
	if err != nil {
		return Catalog{}, err
	}
	return c.catalog(), nil
}
