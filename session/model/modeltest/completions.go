package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/parallax/parallax/session/model"
)

// completions is OpenAI's Chat Completions API, with the thinking field of llama.cpp and others.
type completions struct{}

// functionRequest is the part of a request that OpenAI's API and Ollama's share.
type functionRequest struct {
	Model    string
	Messages []struct {
		Role, Content, Thinking string
		Reasoning               string `json:"reasoning_content"`
		CallID                  string `json:"tool_call_id"`
		Calls                   []struct {
			ID       string
			Function struct {
				Name      string
				Arguments json.RawMessage
			}
		} `json:"tool_calls"`
	}
	Tools []struct {
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}
}

// decodeFunctions reads such a request. OpenAI's arguments are quoted: a string that holds JSON.
func decodeFunctions(req *Request, quoted bool) error {
	var body functionRequest
	if err := json.Unmarshal(req.Body, &body); err != nil {
		return err
	}
	req.Model = cmp.Or(req.Model, body.Model)
	for _, tool := range body.Tools {
		req.Tools = append(req.Tools, model.Tool{Name: tool.Function.Name, Description: tool.Function.Description, Schema: tool.Function.Parameters})
	}
	for _, m := range body.Messages {
		switch m.Role {
		case "system":
			req.System = m.Content
			continue
		case "tool":
			req.addResult(m.CallID, m.Content, false)
			continue
		}
		message := model.Message{From: model.Speaker(m.Role), Text: m.Content, Thinking: m.Thinking + m.Reasoning}
		for _, call := range m.Calls {
			arguments := string(call.Function.Arguments)
			if quoted {
				if err := json.Unmarshal(call.Function.Arguments, &arguments); err != nil {
					return err
				}
			}
			message.Calls = append(message.Calls, model.Call{ID: call.ID, Name: call.Function.Name, Arguments: json.RawMessage(arguments)})
		}
		req.Messages = append(req.Messages, message)
	}
	return nil
}

func (completions) decode(req *Request) error {
	const maxTools = 128
	switch err := decodeFunctions(req, true); {
	case err != nil:
		return err
	case req.Model == Reasoner:
		return errors.New("function tools with reasoning_effort are not supported in /v1/chat/completions: use /v1/responses")
	case strings.HasPrefix(req.URL.Path, "/openai/") && len(req.Tools) > maxTools: // compatible servers take any number
		return fmt.Errorf("invalid 'tools': array too long, with a maximum length of %d", maxTools)
	}
	return nil
}

func (completions) refuse(_ int, message string) any {
	return obj{"error": obj{"message": message, "type": "invalid_request_error", "param": nil, "code": nil}}
}

func (completions) send(w http.ResponseWriter, frame obj) {
	frame["id"], frame["object"] = "chatcmpl-1", "chat.completion.chunk"
	fmt.Fprintf(w, "data: %s\n\n", encode(frame))
}

func (f completions) delta(w http.ResponseWriter, delta obj, finish any) {
	f.send(w, obj{"choices": []obj{{"index": 0, "delta": delta, "finish_reason": finish}}, "usage": nil})
}

func (f completions) content(w http.ResponseWriter, a Answer) {
	w.Header().Set("Content-Type", "text/event-stream")
	f.delta(w, obj{"role": "assistant", "content": nil}, nil)
	for _, piece := range halves(a.Thinking) {
		f.delta(w, obj{"reasoning_content": piece}, nil)
	}
	for _, piece := range halves(a.Text) {
		f.delta(w, obj{"content": piece}, nil)
	}
	for i, call := range a.Calls {
		f.delta(w, obj{"tool_calls": []obj{{"index": i, "id": call.ID, "type": "function", "function": obj{"name": call.Name, "arguments": ""}}}}, nil)
		for _, piece := range halves(string(call.Arguments)) {
			f.delta(w, obj{"tool_calls": []obj{{"index": i, "function": obj{"arguments": piece}}}}, nil)
		}
	}
}

func (f completions) overload(w http.ResponseWriter) {
	f.send(w, obj{"error": obj{"message": "The server had an error.", "type": "server_error"}})
}

func (f completions) end(w http.ResponseWriter, req Request, a Answer) {
	f.delta(w, obj{}, a.stop("stop", "tool_calls", "length"))
	var asked struct {
		Options struct {
			Usage bool `json:"include_usage"`
		} `json:"stream_options"`
	}
	if u := a.Usage; json.Unmarshal(req.Body, &asked) == nil && asked.Options.Usage && u.Total() > 0 {
		f.send(w, obj{"choices": []obj{}, "usage": obj{
			"prompt_tokens": u.Total() - u.Output, "completion_tokens": u.Output, "total_tokens": u.Total(),
			"prompt_tokens_details": obj{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
		}})
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}
