package mcpconn

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// connectTimeout bounds the start of a server, its handshake and its first listing.
	connectTimeout = time.Minute

	perRequestRevision = "2026-07-28"
	initializeRevision = "2025-11-25"
)

var errNoAnswer = fmt.Errorf("no answer within %s; check that it starts by itself, and speaks MCP", connectTimeout)

// connect opens a connection in the newest revision that the server speaks, and lists its catalog.
func (p *Pool) connect(ctx context.Context, endpoint Endpoint) (*conn, error) {
	unchanged := p.unstarted(ctx, endpoint.Key)
	p.started.Store(endpoint.Server, true)
	if known := p.options.Known[endpoint.Key]; known != nil {
		return p.attempt(ctx, endpoint, known.protocol, unchanged)
	}
	// An HTTP server cannot ignore a request, and Parallax's own does not.
	if endpoint.Protocol != "" || endpoint.URL != "" || endpoint.Enforcer == ByOwnGate {
		return p.attempt(ctx, endpoint, endpoint.Protocol, nil)
	}
	var first probe
	c, err := p.attempt(ctx, endpoint, "", nil, first.send)
	if err == nil || ctx.Err() != nil || errors.Is(err, errNoAnswer) {
		return c, err
	}
	// A server may exit on the other revision's handshake, or stay in that revision, so it is started again and sent only its own.
	if first.modern() {
		return p.attempt(ctx, endpoint, perRequestRevision, nil)
	}
	return p.attempt(ctx, endpoint, initializeRevision, nil)
}

// attempt starts or dials the server once, and asks for a revision. The empty one is the newest.
// The server is listed unless known is set.
func (p *Pool) attempt(ctx context.Context, endpoint Endpoint, revision string, known *knownServer, sending ...mcp.Middleware) (*conn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, connectTimeout, errNoAnswer)
	defer cancel()
	c, err := p.open(ctx, endpoint, known)
	if err != nil {
		return nil, err
	}
	client := c.client()
	client.AddSendingMiddleware(sending...)
	err = c.handshake(ctx, client, revision)
	if err == nil {
		return c, nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return nil, c.closeWithCause(err)
}

func (c *conn) handshake(ctx context.Context, client *mcp.Client, revision string) (err error) {
	if c.session, err = client.Connect(ctx, c.transport, &mcp.ClientSessionOptions{ProtocolVersion: revision}); err != nil {
		return err
	}
	if pin, spoken := c.endpoint.Protocol, c.protocol(); pin != "" && pin != spoken {
		return fmt.Errorf("it speaks revision %s, and the workspace pins %s; change or remove its protocol", spoken, pin)
	}
	if c.listing.Load() != nil {
		return nil
	}
	if err := c.list(ctx); err != nil {
		return fmt.Errorf("its catalog cannot be listed: %w", err)
	}
	return nil
}

func (c *conn) protocol() string { return c.session.InitializeResult().ProtocolVersion }

func (c *conn) client() *mcp.Client {
	client := mcp.NewClient(implementation(), &mcp.ClientOptions{
		Capabilities: capabilities(),
		ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return c.elicit(req.Params)
		},
		// These only make the SDK subscribe. The notices are read in conn.notified.
		ToolListChangedHandler:     func(context.Context, *mcp.ToolListChangedRequest) {},
		PromptListChangedHandler:   func(context.Context, *mcp.PromptListChangedRequest) {},
		ResourceListChangedHandler: func(context.Context, *mcp.ResourceListChangedRequest) {},
	})
	registerTaskMethods(client)
	return client
}

func implementation() *mcp.Implementation {
	return &mcp.Implementation{Name: "parallax", Version: Version()}
}

// capabilities offers no roots: a server may take them in place of the folders that it was started on.
func capabilities() *mcp.ClientCapabilities {
	offered := &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{
		Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{},
	}}
	offered.AddExtension(tasksExtension, nil)
	return offered
}
