package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/parallax/parallax/session/model"
)

// responses is OpenAI's Responses API. An item of reasoning is "encrypted" as its own text, so that a test can read it.
type responses struct{ completions }

func (responses) decode(req *Request) error {
	var body struct {
		Model, Instructions string
		Input               []struct {
			Type, Role, Content, Name, Arguments string
			CallID                               string `json:"call_id"`
			Encrypted                            string `json:"encrypted_content"`
			Output                               *string
			Summary                              []struct{}
		}
		Tools []struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}
	if err := json.Unmarshal(req.Body, &body); err != nil {
		return err
	}
	req.Model, req.System = body.Model, body.Instructions
	for _, tool := range body.Tools {
		req.Tools = append(req.Tools, model.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Parameters})
	}
	// current is the message that the speaker's items belong to.
	current := func(from model.Speaker) *model.Message {
		if n := len(req.Messages); n == 0 || req.Messages[n-1].From != from {
			req.Messages = append(req.Messages, model.Message{From: from})
		}
		return &req.Messages[len(req.Messages)-1]
	}
	for _, item := range body.Input {
		switch {
		case item.Type == "message":
			current(model.Speaker(item.Role)).Text += item.Content
		case item.Type == "reasoning" && item.Summary != nil:
			current(model.Assistant).Thinking += item.Encrypted
		case item.Type == "function_call":
			m := current(model.Assistant)
			m.Calls = append(m.Calls, model.Call{ID: item.CallID, Name: item.Name, Arguments: json.RawMessage(item.Arguments)})
		case item.Type == "function_call_output" && item.Output != nil:
			req.addResult(item.CallID, *item.Output, false)
		default:
			return errors.New("an item of the type " + item.Type + " lacks a required field")
		}
	}
	return nil
}

func (responses) event(w http.ResponseWriter, kind string, event obj) {
	event["type"] = kind
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(event))
}

func (f responses) content(w http.ResponseWriter, a Answer) {
	w.Header().Set("Content-Type", "text/event-stream")
	f.event(w, "response.created", obj{"response": obj{"status": "in_progress", "error": nil, "incomplete_details": nil, "usage": nil}})
	item := func(done obj, delta, text string) {
		f.event(w, "response.output_item.added", obj{"item": obj{"type": done["type"]}})
		for _, piece := range halves(text) {
			f.event(w, "response."+delta+".delta", obj{"delta": piece})
		}
		f.event(w, "response.output_item.done", obj{"item": done})
	}
	if a.Thinking != "" || a.Signature != "" {
		item(obj{"type": "reasoning", "id": "rs_1", "encrypted_content": cmp.Or(a.Signature, a.Thinking),
			"summary": []obj{{"type": "summary_text", "text": a.Thinking}}}, "reasoning_summary_text", a.Thinking)
	}
	if a.Text != "" {
		item(obj{"type": "message", "role": "assistant", "phase": "commentary", "content": []obj{{"type": "output_text", "text": a.Text}}}, "output_text", a.Text)
	}
	for _, call := range a.Calls {
		arguments := string(call.Arguments)
		item(obj{"type": "function_call", "id": "fc_1", "call_id": call.ID, "name": call.Name, "arguments": arguments}, "function_call_arguments", arguments)
	}
}

func (f responses) overload(w http.ResponseWriter) {
	f.event(w, "response.failed", obj{"response": obj{"status": "failed", "error": obj{"code": "server_error", "message": "The model failed."}}})
}

func (f responses) end(w http.ResponseWriter, _ Request, a Answer) {
	status, u := a.stop("completed", "completed", "incomplete"), a.Usage
	response := obj{"status": status, "usage": obj{
		"input_tokens": u.Total() - u.Output, "output_tokens": u.Output,
		"input_tokens_details": obj{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
	}}
	if a.Fault == Length {
		response["incomplete_details"] = obj{"reason": "max_output_tokens"}
	}
	f.event(w, "response."+status, obj{"response": response})
}
