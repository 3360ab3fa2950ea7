package mcpconn

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn/wire"
)

// link carries the SDK's messages over a stream of frames, and keeps the exact bytes of the request that is under way.
// The SDK's typed results round large numbers and drop what they do not know, so outcomes are read from these.
type link struct {
	stream io.ReadWriteCloser
	frames *bufio.Scanner
	// notified is called for each notification before any later frame is read, which the SDK's handlers are not.
	notified func(*jsonrpc.Request)

	writing sync.Mutex
	// done is closed, by end, when either side has ended the link.
	done chan struct{}
	end  func()

	mu      sync.Mutex
	watched *exchange
	// listening is the id of the subscription to changes, and deaf is set once the server has ended that.
	listening jsonrpc.ID
	deaf      atomic.Bool
}

// exchange is one request and its response, as they crossed the link.
type exchange struct {
	method string
	// written, if set, is called once the request is on its way.
	written func()

	id       jsonrpc.ID
	request  []byte
	response []byte
	reply    *jsonrpc.Response
}

func newLink(stream io.ReadWriteCloser, notified func(*jsonrpc.Request)) *link {
	frames := bufio.NewScanner(stream)
	frames.Buffer(nil, 2*wire.MaxFrame) // a gate has checked the size, and may have added its verdict
	done := make(chan struct{})
	return &link{stream: stream, frames: frames, notified: notified, done: done, end: sync.OnceFunc(func() { close(done) })}
}

func (l *link) ended() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

// watch runs send, and records the request for x.method that it makes. One exchange is watched at a time.
func (l *link) watch(x exchange, send func() error) (exchange, error) {
	l.mu.Lock()
	l.watched = &x
	l.mu.Unlock()
	err := send()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watched = nil
	return x, err
}

func (l *link) Connect(context.Context) (mcp.Connection, error) { return l, nil }
func (l *link) SessionID() string                               { return "" }

func (l *link) Close() error {
	l.end()
	return l.stream.Close()
}

func (l *link) Read(context.Context) (jsonrpc.Message, error) {
	for l.frames.Scan() {
		frame := bytes.Clone(l.frames.Bytes())
		message, err := jsonrpc.DecodeMessage(frame)
		if err != nil {
			continue // a gate's complaint about a frame that has no id; nothing waits for it
		}
		switch m := message.(type) {
		case *jsonrpc.Request:
			if !m.IsCall() {
				l.notified(m)
			}
		case *jsonrpc.Response:
			l.mu.Lock()
			if x := l.watched; x != nil && x.request != nil && x.id == m.ID {
				x.response, x.reply = frame, m
			} else if m.ID == l.listening {
				l.deaf.Store(true)
			}
			l.mu.Unlock()
		}
		return message, nil
	}
	l.end()
	if err := l.frames.Err(); err != nil {
		return nil, err
	}
	return nil, io.EOF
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
	l.mu.Lock()
	var written func()
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == "subscriptions/listen" {
		l.listening = request.ID
	} else if ok && l.watched != nil && l.watched.method == request.Method {
		x := l.watched
		x.id, x.request, x.response, x.reply, written = request.ID, frame, nil, nil, x.written
	}
	l.mu.Unlock()

	// Half a frame cannot be taken back, so giving up on a peer that has stopped reading ends the link.
	stop := context.AfterFunc(ctx, func() { l.Close() })
	_, err = l.stream.Write(append(frame, '\n'))
	stop()
	if written != nil {
		written()
	}
	return err
}
