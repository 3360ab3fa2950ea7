package openai

import (
	"encoding/json"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/adapter"
)

// chatRequest is a request of the Chat Completions API.
type chatRequest struct {
	Model         string             `json:"model"`
	Messages      []message          `json:"messages"`
	Tools         []adapter.Function `json:"tools,omitempty"`
	Stream        bool               `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
}

// message is both a message that is sent and a delta that is received.
type message struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCalls  []call `json:"tool_calls,omitempty"`
	ToolCallID string `json:"tool_call_id,omitempty"`
	Refusal    string `json:"refusal,omitempty"`
	// Compatible servers put thinking in one of these.
	Reasoning        string `json:"reasoning,omitempty"`
	ReasoningContent string `json:"reasoning_content,omitempty"`
}

type call struct {
	Index    int    `json:"index,omitempty"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	// Extra carries Gemini's signature of the thought behind the call.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// arguments is JSON inside a string. Some compatible servers send the object itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		*a = arguments(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(a))
}

// native is what a compatible server must be given back, or it refuses the next step of a tool loop.
type native struct {
	// Reasoning and ReasoningContent say in which field the thinking came.
	Reasoning        bool `json:"reasoning,omitempty"`
	ReasoningContent bool `json:"reasoning_content,omitempty"`
	// Extra is by the call's position.
	Extra map[int]json.RawMessage `json:"extra_content,omitempty"`
}

func (c *client) chatRequest(req model.Request) chatRequest {
	r := chatRequest{Model: c.name, Tools: adapter.Functions(req.Tools), Stream: true}
	r.StreamOptions.IncludeUsage = true
	if req.System != "" {
		r.Messages = append(r.Messages, message{Role: "system", Content: req.System})
	}
	for _, m := range req.Messages {
		r.Messages = append(r.Messages, encode(m))
	}
	return r
}

func encode(m model.Message) message {
	out := message{Role: string(m.From), Content: m.Text, ToolCallID: m.CallID}
	kept := adapter.Kept[native](m)
	if kept.ReasoningContent {
		out.ReasoningContent = m.Thinking
	} else if kept.Reasoning {
		out.Reasoning = m.Thinking
	}
	for i, made := range m.Calls {
		c := call{ID: made.ID, Type: "function", Extra: kept.Extra[i]}
		c.Function.Name, c.Function.Arguments = made.Name, arguments(made.Arguments)
		out.ToolCalls = append(out.ToolCalls, c)
	}
	return out
}
