package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/wire"
)

// link is one gate and one connection to the server, which a caller's HTTP requests share.
// Clients choose their ids and progress tokens without regard to each other, so a link gives each request its own.
type link struct {
	caller caller
	// session is empty for the link that carries the caller's modern requests.
	session string
	gate    *gate.Gate
	conn    net.Conn
	in      *wire.Writer
	// ended is closed once nothing more will come from the gate.
	ended chan struct{}
	// unreached is set where that is because the server could not be started.
	unreached atomic.Bool

	tools  bindings
	listed atomic.Bool

	mu      sync.Mutex
	serial  int
	waiting map[int]*exchange
	// standing is the session's GET stream.
	standing *exchange

	// users and used belong to the Server's lock.
	users int
	used  time.Time
}

// exchange is one HTTP response that frames are routed to.
type exchange struct {
	serial int
	method string
	// id and token are the client's own.
	id, token json.RawMessage
	frames    chan json.RawMessage
	// left is closed once the response is over.
	left chan struct{}
	// sending ends once the gate has taken the request.
	sending sync.WaitGroup
}

func newExchange() *exchange {
	return &exchange{frames: make(chan json.RawMessage, 16), left: make(chan struct{})}
}

// read routes what comes from the gate, until it ends.
func (l *link) read() {
	for frames := wire.NewReader(l.conn); ; {
		line, err := frames.Next()
		if err != nil {
			return
		}
		if f, err := wire.Parse(line); err == nil {
			l.route(f)
		}
	}
}

// ask sends a request. The exchange must be dropped.
func (l *link) ask(f *wire.Frame) *exchange {
	x := newExchange()
	x.method, x.id, x.token = f.Method, f.ID, wire.Get(f.Params, "_meta", "progressToken")
	l.mu.Lock()
	l.serial++
	x.serial = l.serial
	l.waiting[x.serial] = x
	l.mu.Unlock()

	frame := wire.Set(f.Raw, x.alias(), "id")
	if x.token != nil {
		frame = wire.Set(frame, x.alias(), "params", "_meta", "progressToken")
	}
	// The gate may not read until its output has been read, and some of that may be for this exchange.
	x.sending.Go(func() { l.tell(frame) })
	return x
}

func (x *exchange) alias() json.RawMessage { return strconv.AppendInt(nil, int64(x.serial), 10) }

func (l *link) tell(frame []byte) {
	_ = l.in.Send(frame) // fails only once the link has ended, which its exchanges see
}

// stand opens the session's GET stream, or returns nil if it has one.
func (l *link) stand() *exchange {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.standing != nil {
		return nil
	}
	l.standing = newExchange()
	return l.standing
}

// drop ends an exchange. For a modern request that is still unanswered, that is its cancellation.
func (l *link) drop(x *exchange) {
	close(x.left)
	x.sending.Wait()
	l.mu.Lock()
	unanswered := l.waiting[x.serial] == x
	delete(l.waiting, x.serial)
	if l.standing == x {
		l.standing = nil
	}
	l.mu.Unlock()
	if unanswered && l.session == "" {
		l.tell(wire.Set([]byte(`{"jsonrpc":"2.0","method":"notifications/cancelled"}`), x.alias(), "params", "requestId"))
	}
}

// cancel passes on a session's cancellation, under the id that the server knows.
func (l *link) cancel(f *wire.Frame) {
	key := wire.Key(wire.Get(f.Params, "requestId"))
	var alias json.RawMessage
	l.mu.Lock()
	for _, x := range l.waiting {
		if wire.Key(x.id) == key {
			alias = x.alias()
		}
	}
	l.mu.Unlock()
	if alias != nil {
		l.tell(wire.Set(f.Raw, alias, "params", "requestId"))
	}
}

// list learns every tool's mirrored arguments, for a client that calls without having listed. It speaks as that call does.
func (l *link) list(ctx context.Context, call *wire.Frame) {
	if l.listed.Load() {
		return
	}
	request := []byte(`{"jsonrpc":"2.0","id":0,"method":"tools/list"}`)
	for _, key := range []string{versionKey, capabilitiesKey} {
		request = wire.Set(request, wire.Get(call.Params, "_meta", key), "params", "_meta", key)
	}
	// The tools are learnt as each page is routed.
	_, failure, err := wire.List("tools", func(cursor json.RawMessage) (*wire.Frame, error) {
		f, _ := wire.Parse(wire.Set(request, cursor, "params", "cursor")) // made above
		x := l.ask(f)
		defer l.drop(x)
		var last json.RawMessage
		for frame := range l.await(ctx, x) {
			last = frame
		}
		answer, err := wire.Parse(last)
		return answer, cmp.Or(ctx.Err(), err)
	})
	l.listed.Store(failure == nil && err == nil)
}

// await yields an exchange's frames up to its answer, or until the link or ctx ends.
func (l *link) await(ctx context.Context, x *exchange) iter.Seq[json.RawMessage] {
	return func(yield func(json.RawMessage) bool) {
		for {
			select {
			case frame, open := <-x.frames:
				if !open || !yield(frame) {
					return
				}
			case <-ctx.Done():
				return
			case <-l.ended:
				if len(x.frames) == 0 {
					return
				}
			}
		}
	}
}
