package mcpconn

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/sys/proc"
	"github.com/parallax/parallax/mcpconn/wire"
)

var errClosed = errors.New("the connection was closed")

// route is a server under one identity, and the gate in front of it. That is all it takes to judge a call and to witness it.
type route struct {
	endpoint Endpoint
	gate     gate.Config
}

// conn is one server under one role: its process or HTTP stream, the gate in front of that, and the SDK's session.
// It carries one call at a time, so progress, questions and standard error all belong to the call under way.
type conn struct {
	route
	// decider is made from the route's gate. A server that runs its own is handed the same, and this one then only predicts.
	decider *gate.Gate

	upstream io.ReadWriteCloser
	// process is nil for an HTTP server, and token for any without OAuth.
	process   *proc.Process
	token     *Token
	transport *transport
	session   *mcp.ClientSession
	gating    sync.WaitGroup
	// gateErr is why the gate ended the connection, if it did. It may be read once gating.Wait has returned.
	gateErr error

	// busy is a lock that is held during each call, and while the catalog is read again.
	busy    chan struct{}
	running atomic.Pointer[running]
	listing atomic.Pointer[listing]
	// changes counts the server's notices that its catalog changed.
	changes atomic.Int64
}

// open starts the server, or dials it, and puts the gate in front of it.
func (p *Pool) open(ctx context.Context, endpoint Endpoint, known *knownServer) (c *conn, err error) {
	c = &conn{route: route{endpoint, endpoint.Gate(p.options.Gate(endpoint.Key))}, busy: make(chan struct{}, 1)}
	c.gate.Warn = func(text string) { p.options.Observer.Warned(endpoint.Key, text) }
	if known != nil {
		c.listing.Store(&known.listing)
		c.gate.Tools = known.tools
	}
	c.decider = gate.New(c.gate)
	if c.upstream, c.token, err = endpoint.Open(ctx, p.options.Home, c.gate); err != nil {
		return nil, err
	}
	c.process, _ = c.upstream.(*proc.Process)
	if endpoint.Enforcer == ByOwnGate {
		c.transport = newTransport(c.upstream, c.notified)
		return c, nil
	}
	ours, gates := net.Pipe()
	c.transport = newTransport(ours, c.notified)
	c.gating.Go(func() {
		defer gates.Close()
		// A server's end needs no warning: the call that it cut off reports it, or else the next connection does.
		if err := c.decider.Pipe(context.Background(), gates, c.upstream); err != nil && !errors.Is(err, gate.ErrServerEnded) {
			c.gateErr = err
			c.gate.Warn(err.Error())
		}
	})
	return c, nil
}

func (c *conn) notified(n *wire.Frame) {
	if strings.HasSuffix(n.Method, "/list_changed") {
		c.changes.Add(1)
	}
	if now := c.running.Load(); now != nil && n.Method == "notifications/progress" {
		now.progressed(n.Params)
	}
}

func (c *conn) catalog() Catalog { return c.listing.Load().Catalog }

// stale reports whether the catalog must be read again: the server has changed it, or has ended the subscription to its changes.
func (c *conn) stale() bool {
	return c.listing.Load().changes != c.changes.Load() || c.transport.unsubscribed.Load()
}

// take waits for the connection to be free.
func (c *conn) take(ctx context.Context) (release func(), err error) {
	select {
	case c.busy <- struct{}{}:
		return func() { <-c.busy }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (c *conn) pid() int {
	if c.process == nil {
		return 0
	}
	return c.process.PID()
}

func (c *conn) alive() bool {
	return !c.transport.ended() && (c.process == nil || c.process.Status() == "")
}

// kill ends the server abruptly, as a crash would.
func (c *conn) kill() {
	if c.process != nil {
		c.process.Kill()
	} else {
		c.upstream.Close()
	}
}

// closeWhenDone closes the connection when ctx ends, or when the server does.
func (c *conn) closeWhenDone(ctx context.Context) {
	var exited <-chan struct{}
	if c.process != nil {
		exited = c.process.Exited()
	}
	select {
	case <-ctx.Done():
	case <-c.transport.done:
	case <-exited:
		// Its last reply may be unread. The output ends at once, unless a process that it left behind holds it open.
		select {
		case <-c.transport.done:
		case <-time.After(time.Second):
		}
	}
	c.close()
}

// close ends the server first: the SDK's session would wait for a call in flight.
func (c *conn) close() {
	c.transport.Close()
	c.upstream.Close()
	c.gating.Wait()
	if c.session != nil {
		c.session.Close()
	}
}

// stderrLines is how many lines of a server's standard error go into the error that reports its end.
const stderrLines = 8

// closeWithCause closes a connection that has failed with err, and returns the most specific cause, with the end of the server's standard error.
func (c *conn) closeWithCause(err error) error {
	ended := c.transport.broken.Load() || errors.Is(err, errClosed)
	c.close()
	switch {
	case c.gateErr != nil:
		return c.gateErr
	case c.process == nil:
		return err
	case ended:
		err = fmt.Errorf("the server ended (%s)", c.process.Status())
	}
	lines := strings.Split(strings.TrimSpace(c.process.Stderr()), "\n")
	if tail := strings.Join(lines[max(0, len(lines)-stderrLines):], "\n"); tail != "" {
		err = fmt.Errorf("%w; its standard error ends:\n%s", err, tail)
	}
	return err
}
