package mcpconn

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// ConnectTimeout bounds the start of a server, its handshake and its first listing.
	ConnectTimeout = time.Minute
	// probeTimeout is how long a server may ignore server/discover before it is greeted with initialize.
	probeTimeout = 3 * time.Second

	perRequestRevision = "2026-07-28"
	initializeRevision = "2025-11-25"
)

// connect opens a connection in the newest revision that the server speaks, and lists its catalog.
//
// An old server may exit on the probe, or on its cancellation, so it is started again and only greeted.
// One that refuses that too, having been slow to answer the probe, may be a new server that takes long to start.
func (p *Pool) connect(ctx context.Context, endpoint Endpoint) (*conn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, ConnectTimeout, fmt.Errorf("no answer within %s", ConnectTimeout))
	defer cancel()
	var unanswered bool
	patience := func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			// An HTTP server cannot ignore a request, so a slow answer says nothing of its revision.
			if method != "server/discover" || endpoint.URL != "" || endpoint.Enforcer == ByOwnGate || endpoint.Protocol != "" || unanswered {
				return next(ctx, method, req)
			}
			ctx, cancel := context.WithTimeout(ctx, probeTimeout)
			defer cancel()
			result, err := next(ctx, method, req)
			unanswered = ctx.Err() != nil
			return result, err
		}
	}

	var failure error
	for _, revision := range []string{endpoint.Protocol, initializeRevision, perRequestRevision} {
		if failure != nil && revision == perRequestRevision && !unanswered {
			break
		}
		c, err := p.open(ctx, endpoint)
		if err != nil {
			return nil, err
		}
		if err = c.greet(ctx, revision, patience); err == nil {
			return c, nil
		}
		if ctx.Err() != nil {
			return nil, c.lastWords(context.Cause(ctx))
		}
		failure = c.lastWords(err)
		if endpoint.Protocol != "" || endpoint.Enforcer == ByOwnGate || c.process == nil {
			break
		}
	}
	return nil, failure
}

func (c *conn) greet(ctx context.Context, revision string, patience mcp.Middleware) (err error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "parallax", Version: Version()}, &mcp.ClientOptions{
		// No roots: a server may take them in place of the folders that it was started on.
		Capabilities: &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{
			Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{},
		}},
		ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return c.elicit(req.Params)
		},
		// The SDK would send a call up to ten times.
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
		// These only make the SDK subscribe. The notices are read in conn.notified.
		ToolListChangedHandler:     func(context.Context, *mcp.ToolListChangedRequest) {},
		PromptListChangedHandler:   func(context.Context, *mcp.PromptListChangedRequest) {},
		ResourceListChangedHandler: func(context.Context, *mcp.ResourceListChangedRequest) {},
	})
	client.AddSendingMiddleware(patience, uncached)
	if c.session, err = client.Connect(ctx, c.link, &mcp.ClientSessionOptions{ProtocolVersion: revision}); err != nil {
		return err
	}
	if pin, spoken := c.endpoint.Protocol, c.protocol(); pin != "" && pin != spoken {
		return fmt.Errorf("it speaks revision %s, and the workspace pins %s; change or remove its protocol", spoken, pin)
	}
	if err := c.list(ctx); err != nil {
		return errors.Join(errors.New("its catalog cannot be listed"), err)
	}
	return nil
}

func (c *conn) protocol() string { return c.session.InitializeResult().ProtocolVersion }

// uncached keeps the SDK from answering out of its cache, which no gate would see and no audit would record.
func uncached(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if err != nil {
			return result, err
		}
		switch r := result.(type) {
		case *mcp.ReadResourceResult:
			r.TTLMs = 0
		case *mcp.ListToolsResult:
			r.TTLMs = 0
		case *mcp.ListPromptsResult:
			r.TTLMs = 0
		case *mcp.ListResourcesResult:
			r.TTLMs = 0
		case *mcp.ListResourceTemplatesResult:
			r.TTLMs = 0
		}
		return result, nil
	}
}
