package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/wire"
	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/workspace"
)

// replyGrace is how long a call waits for the end of the model's reply that asked for it, so that the trace has them in order.
const replyGrace = 250 * time.Millisecond

// callTool gives any outcome but success as an error result, since frameworks crash on a protocol error.
func (c *connection) callTool(ctx context.Context, params *mcp.CallToolParamsRaw) (mcp.Result, error) {
	result, err := c.call(ctx, call.Tool, params.Name, params.Arguments)
	if err != nil {
		return nil, err
	}
	told := agent.Report(model.Call{}, result)
	var reply mcp.CallToolResult
	if told.IsError || json.Unmarshal(payload(result), &reply) != nil || reply.Content == nil {
		return &mcp.CallToolResult{IsError: told.IsError, Content: []mcp.Content{&mcp.TextContent{Text: told.Text}}}, nil
	}
	if structured := wire.Get(payload(result), "structuredContent"); structured != nil {
		reply.StructuredContent = structured // Decoding rounds large numbers.
	}
	return &reply, nil
}

// fetch reads a resource or a prompt into reply. Those have no error result.
func (c *connection) fetch(ctx context.Context, kind call.Kind, name string, arguments json.RawMessage, reply mcp.Result) (mcp.Result, error) {
	result, err := c.call(ctx, kind, name, arguments)
	if err != nil {
		return nil, err
	}
	if told := agent.Report(model.Call{}, result); told.IsError {
		return nil, errors.New(told.Text)
	}
	return reply, json.Unmarshal(payload(result), reply)
}

// payload is the server's own result, without the gate's verdict.
func payload(result *event.ToolResult) json.RawMessage {
	return wire.Set(wire.Get(result.Response, "result"), nil, "_meta")
}

// call passes a call to the host, after those before it. Whichever of the program's agents made it, the principal is the same.
func (c *connection) call(ctx context.Context, kind call.Kind, name string, arguments json.RawMessage) (*event.ToolResult, error) {
	if !c.admit() {
		return nil, errExited
	}
	defer c.handlers.Done()
	op := event.Operation{
		ID: mcpconn.NewID(), Agent: workspace.AppAgent, Role: c.key.Role, User: c.key.User, Server: c.key.Server,
		Kind: kind, Tool: name, Arguments: arguments,
	}
	c.attribute(op)
	c.calling.Lock()
	defer c.calling.Unlock()
	if err := cmp.Or(ctx.Err(), c.ctx.Err(), c.beforeToolCall()); err != nil {
		return nil, err
	}
	result, err := c.host.Call(c.ctx, op)
	if err != nil {
		c.stop(err)
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.results = append(c.results, result)
	return result, nil
}

// attribute matches a call with the model's request for it. A program may make the call before that reply has ended.
func (r *run) attribute(op event.Operation) {
	r.mu.Lock()
	early, replied := r.story.gated(op), r.replied
	r.mu.Unlock()
	if early {
		select {
		case <-replied:
		case <-time.After(replyGrace):
		}
	}
}

// beforeToolCall ends the turn if it has reached a limit.
func (r *run) beforeToolCall() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.exited {
		return errExited
	}
	if limits := r.Workspace.Team.Limits; len(r.results) >= limits.ToolCalls {
		r.stop(agent.OutOfToolCalls(limits, ""))
	}
	return r.checkSpend()
}

// checkSpend ends the turn if it has spent too much, and returns why the turn has ended, if it has. It needs r.mu.
func (r *run) checkSpend() error {
	if stop := agent.Overspent(r.Workspace.Team.Limits, r.spent); stop != nil {
		r.stop(stop)
	}
	return context.Cause(r.ctx)
}
