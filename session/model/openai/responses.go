package openai

import (
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/adapter"
)

// responsesRequest is a request of the Responses API.
type responsesRequest struct {
	Model        string         `json:"model"`
	Instructions string         `json:"instructions,omitempty"`
	Input        []item         `json:"input"`
	Tools        []responseTool `json:"tools,omitempty"`
	Stream       bool           `json:"stream"`
	// Store is always sent, as false: by default the provider would keep the conversation for 30 days.
	// Include then asks for the model's reasoning, encrypted, so that it can be sent back with the next step.
	Store   bool     `json:"store"`
	Include []string `json:"include"`
}

type responseTool struct {
	Type string `json:"type"`
	adapter.Signature
	// Strict is always sent, as false. By default every optional argument would become a required one.
	Strict bool `json:"strict"`
}

// item is any kind of entry in a conversation.
type item struct {
	Type string `json:"type"`

	Role string `json:"role,omitempty"`
	// Content is sent as a string. What is received is not read, since the text has come in deltas.
	Content any    `json:"content,omitempty"`
	Phase   string `json:"phase,omitempty"`

	CallID    string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	// Output is a pointer because an empty result must still have the field.
	Output *string `json:"output,omitempty"`

	ID        string     `json:"id,omitempty"`
	Summary   []struct{} `json:"summary,omitzero"`
	Encrypted string     `json:"encrypted_content,omitempty"`
}

// thoughts is what the Responses API must be given back with a message.
type thoughts struct {
	Items []item `json:"reasoning_items,omitempty"`
	// Phase says whether the text was a remark on the way or the answer.
	Phase string `json:"phase,omitempty"`
}

func (c *client) responsesRequest(req model.Request) responsesRequest {
	r := responsesRequest{Model: c.name, Instructions: req.System, Stream: true, Include: []string{"reasoning.encrypted_content"}}
	for _, f := range adapter.Functions(req.Tools) {
		r.Tools = append(r.Tools, responseTool{Type: f.Type, Signature: f.Function})
	}
	for _, m := range req.Messages {
		if m.From == model.ToolResult {
			r.Input = append(r.Input, item{Type: "function_call_output", CallID: m.CallID, Output: &m.Text})
			continue
		}
		kept := adapter.Kept[thoughts](m)
		r.Input = append(r.Input, kept.Items...)
		if m.Text != "" {
			r.Input = append(r.Input, item{Type: "message", Role: string(m.From), Content: m.Text, Phase: kept.Phase})
		}
		for _, call := range m.Calls {
			r.Input = append(r.Input, item{Type: "function_call", CallID: call.ID, Name: call.Name, Arguments: string(call.Arguments)})
		}
	}
	return r
}

type responseEvent struct {
	Type     string `json:"type"`
	Delta    string `json:"delta"`
	Item     item   `json:"item"`
	Response struct {
		Error      json.RawMessage `json:"error"`
		Incomplete struct {
			Reason string `json:"reason"`
		} `json:"incomplete_details"`
		Usage struct {
			Input  int    `json:"input_tokens"`
			Output int    `json:"output_tokens"`
			Cached cached `json:"input_tokens_details"`
		} `json:"usage"`
	} `json:"response"`
}

func readResponse(res *http.Response, out *adapter.Stream) error {
	var kept thoughts
	for data, err := range adapter.Events(res) {
		if err != nil {
			return err
		}
		var e responseEvent
		if err := json.Unmarshal(data, &e); err != nil {
			return err
		}
		switch e.Type {
		case "error":
			return adapter.Refused(data)
		case "response.failed":
			return adapter.Refused(e.Response.Error)
		case "response.output_text.delta", "response.refusal.delta":
			out.Add(model.Delta{Text: e.Delta})
		case "response.reasoning_text.delta", "response.reasoning_summary_text.delta":
			out.Add(model.Delta{Thinking: e.Delta})
		case "response.output_item.done":
			switch done := e.Item; {
			case done.Type == "function_call":
				out.Calls = append(out.Calls, model.Call{ID: done.CallID, Name: done.Name, Arguments: json.RawMessage(done.Arguments)})
			case done.Type == "reasoning" && done.Encrypted != "":
				kept.Items = append(kept.Items, item{Type: done.Type, ID: done.ID, Summary: []struct{}{}, Encrypted: done.Encrypted})
			case done.Type == "message":
				kept.Phase = done.Phase
			}
		case "response.completed", "response.incomplete":
			usage := e.Response.Usage
			out.Usage, out.Stop = usage.Cached.usage(usage.Input, usage.Output), "completed"
			if e.Type == "response.incomplete" {
				out.Stop = cmp.Or(e.Response.Incomplete.Reason, "incomplete")
			}
			if kept.Items != nil || kept.Phase != "" {
				out.Keep(kept)
			}
			return nil
		}
	}
	return adapter.Unfinished(res, false, "response.completed")
}
