package mcpconn

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/policy"
)

// faultDelay is how long DelayReply keeps a reply back.
const faultDelay = 3 * time.Second

// sendWithFault sends a call, and makes its injected fault happen.
func (c *conn) sendWithFault(ctx context.Context, call Call, read bool) (exchange, error) {
	x, err := c.converse(ctx, call, read)
	lost := exchange{request: x.request}
	if x.reply != nil && call.Fault != "" && readReply(x.reply).stopped() {
		return x, err
	}
	switch call.Fault {
	case DropReply:
		return lost, errors.New("the reply was dropped")
	case DelayReply:
		select {
		case <-time.After(faultDelay):
		case <-ctx.Done():
			return lost, context.Cause(ctx)
		}
	case Duplicate:
		if x.reply != nil {
			return c.converse(ctx, call, read)
		}
	case KillServer:
		if x.request != nil {
			c.close() // so that the next call finds the connection dead
		}
		return lost, errors.New("the server was killed")
	}
	return x, err
}

func (c *conn) send(ctx context.Context, call Call, r round) (exchange, error) {
	meta := mcp.Meta{"progressToken": call.ID}
	for name, value := range call.Meta {
		meta[name] = value
	}
	meta[gate.StampKey] = gate.Stamp{ID: call.ID, Time: time.Now(), Agent: call.Agent, Hold: call.Hold}
	var x exchange
	if call.Fault == KillServer {
		x.written = c.kill
	}
	var send func(context.Context) error
	switch call.Kind {
	case policy.Resource:
		params := &mcp.ReadResourceParams{Meta: meta, URI: call.Name, InputResponses: r.responses, RequestState: r.state}
		send = func(ctx context.Context) error { return errorOf(c.session.ReadResource(ctx, params)) }
	case policy.Prompt:
		params := &mcp.GetPromptParams{Meta: meta, Name: call.Name, InputResponses: r.responses, RequestState: r.state}
		if err := json.Unmarshal(call.Arguments, &params.Arguments); err != nil {
			return x, errors.New("a prompt's arguments must be an object of strings")
		}
		send = func(ctx context.Context) error { return errorOf(c.session.GetPrompt(ctx, params)) }
	default:
		params := &mcp.CallToolParams{Meta: meta, Name: call.Name, Arguments: call.Arguments, InputResponses: r.responses, RequestState: r.state}
		send = func(ctx context.Context) error { return errorOf(c.session.CallTool(ctx, params)) }
	}
	return c.link.exchange(ctx, x, send)
}
