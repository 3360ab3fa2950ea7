package mcpconn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/policy"
)

const (
	// MaxRounds bounds how often a server may ask for input within one call.
	MaxRounds = 10
	// faultDelay is how long DelayReply keeps a reply back.
	faultDelay = 3 * time.Second
)

// sendWithFault sends a call, and makes its injected fault happen.
func (c *conn) sendWithFault(ctx context.Context, call Call, read bool) (exchange, error) {
	x, err := c.converse(ctx, call, read)
	lost := exchange{request: x.request}
	if x.reply != nil && call.Fault != "" && readReply(x.response, x.reply).stopped() {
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

// round is what a server that needs input is sent back.
type round struct {
	responses mcp.InputResponseMap
	state     string
}

// converse sends a call, and sends it again with a person's answers each time that the server asks for input.
func (c *conn) converse(ctx context.Context, call Call, read bool) (exchange, error) {
	var next round
	for n := 1; ; n++ {
		x, err := c.send(ctx, call, next)
		if x.reply == nil || x.reply.Error != nil {
			return x, err
		}
		var interim struct {
			ResultType    string              `json:"resultType"`
			InputRequests mcp.InputRequestMap `json:"inputRequests"`
			RequestState  string              `json:"requestState"`
		}
		if err := json.Unmarshal(x.reply.Result, &interim); interim.ResultType != "input_required" {
			return x, nil
		} else if err != nil {
			return x, fmt.Errorf("the server's request for input cannot be read: %w", err)
		}
		if n == MaxRounds || len(interim.InputRequests) == 0 && !read {
			return x, errors.New("the server did not finish, and wants the call again; send it again if you mean to")
		}
		next = round{mcp.InputResponseMap{}, interim.RequestState}
		for id, request := range interim.InputRequests {
			question, ok := request.(*mcp.ElicitParams)
			if !ok {
				return x, errors.New("the server asked for a model or for folders, which Parallax gives to no server")
			}
			if next.responses[id], err = c.elicit(question); err != nil {
				return x, err
			}
		}
		if ctx.Err() != nil {
			return x, context.Cause(ctx)
		}
	}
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
	var send func() error
	switch call.Kind {
	case policy.Resource:
		x.method = "resources/read"
		params := &mcp.ReadResourceParams{Meta: meta, URI: call.Name, InputResponses: r.responses, RequestState: r.state}
		send = func() error { return errorOf(c.session.ReadResource(ctx, params)) }
	case policy.Prompt:
		x.method = "prompts/get"
		params := &mcp.GetPromptParams{Meta: meta, Name: call.Name, InputResponses: r.responses, RequestState: r.state}
		if err := json.Unmarshal(call.Arguments, &params.Arguments); err != nil {
			return x, errors.New("a prompt's arguments must be an object of strings")
		}
		send = func() error { return errorOf(c.session.GetPrompt(ctx, params)) }
	default:
		x.method = "tools/call"
		params := &mcp.CallToolParams{Meta: meta, Name: call.Name, Arguments: call.Arguments, InputResponses: r.responses, RequestState: r.state}
		send = func() error { return errorOf(c.session.CallTool(ctx, params)) }
	}
	return c.link.watch(x, send)
}

// elicit puts a server's question to the person behind the call that is under way. No model ever sees it.
func (c *conn) elicit(params *mcp.ElicitParams) (*mcp.ElicitResult, error) {
	now := c.running.Load()
	if now == nil || now.call.Ask == nil {
		return &mcp.ElicitResult{Action: "cancel"}, nil
	}
	question := Question{Message: params.Message, URL: params.URL}
	if params.RequestedSchema != nil {
		var err error
		if question.Schema, err = json.Marshal(params.RequestedSchema); err != nil {
			return nil, err
		}
	}
	response := now.call.Ask(now.ctx, question)
	if !response.Accept {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	result := &mcp.ElicitResult{Action: "accept"}
	if len(response.Values) == 0 {
		return result, nil
	}
	return result, json.Unmarshal(response.Values, &result.Content)
}
