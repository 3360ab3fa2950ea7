package mcpconn

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn/wire"
)

// link is the SDK's transport over a stream of frames.
//
// The reply to a list or a call is kept as it came, and the SDK is handed an empty result in its place.
// Given the real one, it would round large numbers, drop what it does not know, answer later requests
// from a cache that no gate sees, and after one kind of error send the call again.
type link struct {
	stream io.ReadWriteCloser
	frames *bufio.Reader
	// notified is called for each notification before any later frame is read, which the SDK's handlers are not.
	notified func(*wire.Frame)

	writing sync.Mutex
	// done is closed, by end, when either side has ended the link.
	done chan struct{}
	end  func()
	// broken is set where it was the other side.
	broken atomic.Bool
	// deaf is set once the server has ended the subscription to changes.
	deaf atomic.Bool

	mu sync.Mutex
	// awaited and subscription hold ids as [wire.Key] gives them.
	awaited      map[string]*exchange
	subscription string
}

// exchange is one request and its reply, as they crossed the link.
type exchange struct {
	// cursor, if set, is put in the request. The SDK would leave out an empty one.
	cursor json.RawMessage
	// written, if set, is called once the request is on its way.
	written func()

	id  jsonrpc.ID
	key string
	// request is nil if nothing was sent, and reply if nothing came back.
	request []byte
	reply   *wire.Frame
}

// exchangeKey carries an exchange through the SDK, in the context of its request.
type exchangeKey struct{}

// silentKey marks the context of a request whose cancellation the server is not told of.
type silentKey struct{}

func newLink(stream io.ReadWriteCloser, notified func(*wire.Frame)) *link {
	done := make(chan struct{})
	return &link{
		stream: stream, frames: bufio.NewReaderSize(stream, 64<<10), notified: notified,
		done: done, end: sync.OnceFunc(func() { close(done) }), awaited: map[string]*exchange{},
	}
}

func (l *link) ended() bool { return closed(l.done) }

// noteBreak follows a read or a write that failed.
func (l *link) noteBreak() {
	if !l.ended() {
		l.broken.Store(true)
	}
}

// exchange records in x the request that send has the SDK make, and its reply. An error says why no reply came.
func (l *link) exchange(ctx context.Context, x exchange, send func(context.Context) error) (exchange, error) {
	err := send(context.WithValue(ctx, exchangeKey{}, &x))
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.awaited, x.key)
	if x.reply != nil {
		return x, nil
	}
	return x, err
}

func (l *link) Connect(context.Context) (mcp.Connection, error) { return l, nil }
func (l *link) SessionID() string                               { return "" }

func (l *link) Close() error {
	l.end()
	return l.stream.Close()
}

func (l *link) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, err := l.frames.ReadBytes('\n') // it comes from a gate, which has checked its size
		if err != nil {
			l.noteBreak()
			l.end()
			return nil, err
		}
		f, err := wire.Parse(bytes.TrimSpace(line))
		if err != nil {
			continue
		}
		if x := l.note(f); x != nil {
			return &jsonrpc.Response{ID: x.id, Result: json.RawMessage("{}")}, nil
		}
		if f.Method != "" && f.ID == nil {
			l.notified(f)
		} else if message, err := jsonrpc.DecodeMessage(f.Raw); err == nil {
			return message, nil
		}
	}
}

// note returns the exchange that f ends, if any, and notices the end of the subscription.
func (l *link) note(f *wire.Frame) *exchange {
	var key string
	switch f.Method {
	case "":
		key = wire.Key(f.ID)
	case "notifications/cancelled":
		key = wire.Key(wire.Get(f.Params, "requestId"))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if key != "" && key == l.subscription {
		l.deaf.Store(true)
	}
	x := l.awaited[key]
	if x == nil || f.Method != "" {
		return nil
	}
	delete(l.awaited, key)
	x.reply = f
	return x
}

func (l *link) Write(ctx context.Context, message jsonrpc.Message) error {
	frame, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	request, ok := message.(*jsonrpc.Request)
	if ok && !request.IsCall() && ctx.Value(silentKey{}) != nil {
		return nil
	}
	if ok && request.IsCall() {
		x, _ := ctx.Value(exchangeKey{}).(*exchange)
		frame = l.await(x, request, frame)
		if x != nil && x.written != nil {
			defer x.written()
		}
	}
	// Half a frame cannot be taken back, so giving up on a peer that has stopped reading ends the link.
	stop := context.AfterFunc(ctx, func() { l.Close() })
	defer stop()
	if _, err := l.stream.Write(append(frame, '\n')); err != nil {
		l.noteBreak()
		return err
	}
	return nil
}

// await prepares for the reply to a request, and returns the frame to send. x is nil for one of the SDK's own.
func (l *link) await(x *exchange, request *jsonrpc.Request, frame []byte) []byte {
	key := wire.Key(wire.Get(frame, "id"))
	l.mu.Lock()
	defer l.mu.Unlock()
	if request.Method == "subscriptions/listen" {
		l.subscription = key
	}
	if x == nil {
		return frame
	}
	if x.cursor != nil {
		frame = wire.Set(frame, x.cursor, "params", "cursor")
	}
	x.id, x.key, x.request = request.ID, key, frame
	l.awaited[key] = x
	return frame
}

// closed reports, without waiting, whether a channel has been closed.
func closed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

func errorOf[T any](_ T, err error) error { return err }
