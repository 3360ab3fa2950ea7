package remote

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/parallax/parallax/mcpconn/oauth"
	"github.com/parallax/parallax/mcpconn/wire"
)

const (
	// idleTimeout is under the five seconds for which uvicorn and Node keep a connection.
	// A write sent on a connection that the server is just closing would be lost for no good reason.
	idleTimeout = 4 * time.Second
	// orderTimeout bounds a frame that later ones wait for: a notification, a response or the handshake.
	orderTimeout = 30 * time.Second
	closeTimeout = 2 * time.Second
)

// Target is an HTTP server, and how one role presents itself to it.
type Target struct {
	URL    string
	Header http.Header
	// Tokens may be nil.
	Tokens *oauth.Source
	// Remedy is the next step for a person whose credential is not accepted.
	Remedy string
	// Warn, if set, is told of each tool that is left out of a list. Its text comes from outside.
	Warn func(string)
}

// Stream is an HTTP server as a stream of frames. Unless it is cancelled, each request that is written to it gets the
// server's answer, or an error that [FailureOf] reads. The stream ends if the server's session does.
type Stream struct {
	net.Conn
	far    net.Conn
	out    *wire.Writer
	target Target
	client *http.Client
	tools  bindings

	stop    context.CancelFunc
	workers sync.WaitGroup

	mu sync.Mutex
	// version and session come from an initialize handshake.
	version, session string
	// inbox is where frames are posted on the HTTP+SSE transport. It is empty on streamable HTTP.
	inbox string
	// cancels holds the requests in flight, each of which is cancelled by hanging up.
	cancels map[string]context.CancelFunc
}

// Dial returns a stream to the target. Nothing is sent before the first frame is written.
func Dial(target Target) *Stream {
	near, far := net.Pipe()
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.IdleConnTimeout = idleTimeout
	ctx, stop := context.WithCancel(context.Background())
	s := &Stream{
		Conn: near, far: far, out: wire.NewWriter(far), target: target, stop: stop,
		client:  &http.Client{Transport: transport, CheckRedirect: oauth.WithinOrigin},
		cancels: map[string]context.CancelFunc{},
	}
	s.workers.Go(func() { s.pump(ctx) })
	return s
}

// Close hangs up on every request, and ends the server's session if there is one.
func (s *Stream) Close() error {
	s.stop()
	err := s.Conn.Close()
	s.workers.Wait()
	return err
}

// pump sends each frame that is written. Requests run side by side; all other frames keep their order.
func (s *Stream) pump(ctx context.Context) {
	defer s.leave(ctx)
	for frames := wire.NewReader(s.far); ; {
		line, err := frames.Next()
		if err != nil {
			return
		}
		f, err := wire.Parse(line)
		switch {
		case err != nil:
			s.fail(f, notRun("the frame was not sent: %v", err))
		case isRequest(f) && f.Method != "initialize":
			s.start(ctx, f)
		case f.Method == "notifications/cancelled" && s.hangUp(f):
		default:
			s.inOrder(ctx, f)
		}
	}
}

func (s *Stream) start(ctx context.Context, f *wire.Frame) {
	ctx, cancel := context.WithCancel(ctx)
	key := wire.Key(f.ID)
	s.mu.Lock()
	s.cancels[key] = cancel
	s.mu.Unlock()
	s.workers.Go(func() {
		defer cancel()
		answer, failure := s.carry(ctx, f)
		// The id is free again before its answer is out.
		s.mu.Lock()
		delete(s.cancels, key)
		s.mu.Unlock()
		if ctx.Err() == nil {
			s.finish(f, answer, failure)
		}
	})
}

func (s *Stream) carry(ctx context.Context, f *wire.Frame) (*wire.Frame, *Failure) {
	if f.Method == listenMethod {
		return s.subscribe(ctx, f)
	}
	return s.post(ctx, f, s.deliver)
}

// hangUp ends the request that a cancellation names. It reports whether that says all:
// only a server that holds a handshake expects the notification too.
func (s *Stream) hangUp(cancellation *wire.Frame) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.cancels[wire.Key(wire.Get(cancellation.Params, "requestId"))]; cancel != nil {
		cancel()
	}
	return s.version == "" && s.inbox == ""
}

func (s *Stream) inOrder(ctx context.Context, f *wire.Frame) {
	bounded, cancel := context.WithTimeout(ctx, orderTimeout)
	defer cancel()
	answer, failure := s.post(bounded, f, s.deliver)
	if f.Method == "initialize" && failure.suggestsSSE() && !s.speaksSSE() {
		if failure = s.openSSE(ctx, bounded, failure); failure == nil {
			answer, failure = s.post(bounded, f, s.deliver)
		}
	}
	if f.Method == "initialize" && answer != nil {
		s.mu.Lock()
		s.version = wire.Text(wire.Get(answer.Result, "protocolVersion"))
		s.mu.Unlock()
	}
	s.finish(f, answer, failure)
	if f.Method == "notifications/initialized" && failure == nil && !s.speaksSSE() {
		s.listen(ctx)
	}
}

func (s *Stream) finish(f, answer *wire.Frame, failure *Failure) {
	switch {
	case failure != nil:
		s.fail(f, failure)
	case answer == nil:
	case f.Method == "tools/list" && revision(f) != "":
		s.deliver(s.soundTools(answer))
	default:
		s.deliver(answer.Raw)
	}
}

// soundTools learns a list of tools, and leaves out those that ask for a header wrongly, as MCP requires.
func (s *Stream) soundTools(answer *wire.Frame) json.RawMessage {
	sound, faults := s.tools.learn(answer.Result)
	if faults == nil {
		return answer.Raw
	}
	for _, fault := range faults {
		if s.target.Warn != nil {
			s.target.Warn(fault.Error())
		}
	}
	return wire.Set(answer.Raw, wire.Array(sound), "result", "tools")
}

func (s *Stream) fail(f *wire.Frame, failure *Failure) {
	if isRequest(f) {
		s.deliver(failure.frame(f.ID))
	}
	if failure.SessionGone {
		s.far.Close()
	}
}

func (s *Stream) deliver(frame []byte) {
	_ = s.out.Send(frame) // fails only once the stream is closed
}

// leave tells the server that its session can go.
func (s *Stream) leave(ctx context.Context) {
	defer s.client.CloseIdleConnections()
	s.far.Close()
	s.mu.Lock()
	session := s.session
	s.mu.Unlock()
	if session == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	if resp, failure := s.send(ctx, http.MethodDelete, nil, nil); failure == nil {
		resp.Body.Close()
	}
}
