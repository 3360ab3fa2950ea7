package gate

import (
	"context"
	"errors"
	"io"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/mcpconn/wire"
)

const (
	// maxPending is how many requests one side of a connection may have unanswered.
	maxPending = 4096
	// drainTime is how long replies are still awaited once the client has sent its last frame.
	drainTime = 5 * time.Second
	// A wait polls ever less often, since each look may be a query of a shared ledger.
	poll, maxPoll = 5 * time.Millisecond, 100 * time.Millisecond
)

// ErrServerEnded reports that the server closed the connection before the client did.
var ErrServerEnded = errors.New("the server closed the connection")

// pipe is one connection through a gate.
type pipe struct {
	*Gate
	client, server *wire.Writer
	// ctx lasts as long as the connection, and end ends it.
	ctx context.Context
	end context.CancelCauseFunc
	// answering counts the replies that are being written.
	answering atomic.Int32
	// recordings counts the calls that are inside the recorder.
	recordings sync.WaitGroup

	mu sync.Mutex
	// pending holds the client's unanswered requests, and the gate's own, by id. It is nil once the pipe has ended.
	pending map[string]*exchange
	// asked holds the ids of the server's unanswered requests.
	asked map[string]bool
	// openTasks holds, by task id, the keyed calls whose tasks have not ended. It is nil when pending is.
	openTasks map[string]*openTask
	catalog   catalog
	// dispatched is closed once the newest recorded call has been dispatched.
	dispatched chan struct{}
}

// exchange is a request that awaits its reply.
type exchange struct {
	*Request
	// own takes the reply to a request that the gate made itself.
	own chan *wire.Frame
	// generation is the catalog's when the request came.
	generation int

	// These are guarded by the pipe's mutex. The entry is set as the request is forwarded.
	entry           ledger.Record
	sent, cancelled bool
	// recording is set while a recorder awaits the reply.
	recording *recording
}

// Pipe carries newline-delimited frames between a client and a server until either side or ctx ends, and closes both.
// It returns nil if it was the client or ctx that ended. A keyed call that is then unanswered is marked lost.
func (g *Gate) Pipe(ctx context.Context, client, server io.ReadWriteCloser) error {
	running, end := context.WithCancelCause(ctx)
	defer end(nil)
	p := &pipe{
		Gate: g, client: wire.NewWriter(client), server: wire.NewWriter(server), ctx: running, end: end,
		pending: map[string]*exchange{}, asked: map[string]bool{}, openTasks: map[string]*openTask{},
		catalog: catalog{tools: maps.Clone(g.cfg.Tools)},
	}
	// The readers are not waited for: closing a terminal or a file does not interrupt a read of it.
	go func() { end(p.readServer(wire.NewReader(server))) }()
	go func() {
		p.readClient(wire.NewReader(client))
		p.drain()
		end(nil)
	}()
	<-running.Done()

	p.mu.Lock()
	unanswered, unfinished := p.pending, p.openTasks
	p.pending, p.openTasks = nil, nil
	p.mu.Unlock()
	for _, x := range unanswered {
		p.markLost(x)
	}
	for _, task := range unfinished {
		p.markLost(task.call)
	}
	if g.cfg.Recorder != nil {
		server.Close() // first, so that the witnesses see its last writes
		p.awaitRecordings()
	}
	client.Close()
	server.Close()
	if cause := context.Cause(running); ctx.Err() == nil && !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

// drain waits for the replies that are due, so that a script may close its end as soon as it has written.
func (p *pipe) drain() {
	deadline := time.Now().Add(drainTime)
	p.await(func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		due := p.answering.Load() > 0
		for _, x := range p.pending {
			due = due || !x.cancelled && x.Method != listen
		}
		return !due || time.Now().After(deadline)
	})
}

// await polls until ready reports true, or the connection ends.
func (p *pipe) await(ready func() bool) {
	for wait := poll; !ready(); wait = min(2*wait, maxPoll) {
		select {
		case <-p.ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

// expect registers a request under its id.
func (p *pipe) expect(x *exchange) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.pending) >= maxPending {
		for key, old := range p.pending {
			if old.cancelled {
				delete(p.pending, key)
			}
		}
	}
	switch key := wire.Key(x.ID); {
	case p.pending == nil:
		return ErrServerEnded
	case p.pending[key] != nil:
		x.ID = nil // A reply under that id would be taken for the first request's.
		return errors.New("its id is that of a request which is still unanswered")
	case len(p.pending) >= maxPending:
		return errors.New("too many requests are unanswered; wait for some replies")
	default:
		x.generation, p.pending[key] = p.catalog.generation, x
		return nil
	}
}

// forget frees a request's id.
func (p *pipe) forget(x *exchange) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if key := wire.Key(x.ID); p.pending[key] == x {
		delete(p.pending, key)
	}
}

// answer sends the client the reply to x.
func (p *pipe) answer(x *exchange, reply []byte) {
	// The id is freed first, since the client may use it again at once.
	p.answering.Add(1)
	defer p.answering.Add(-1)
	p.forget(x)
	if !p.divert(x, reply) {
		p.toClient(reply)
	}
}

// toServer sends a frame upstream, and ends the connection if it cannot.
func (p *pipe) toServer(frame []byte) {
	if p.server.Send(frame) != nil {
		p.end(ErrServerEnded)
	}
}
