package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/adapter"
)

type chunk struct {
	Choices []struct {
		Delta        message `json:"delta"`
		FinishReason string  `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		Prompt     int    `json:"prompt_tokens"`
		Completion int    `json:"completion_tokens"`
		Cached     cached `json:"prompt_tokens_details"`
	} `json:"usage"`
	Error *json.RawMessage `json:"error"`
}

// reader puts one reply together from its chunks.
type reader struct {
	out  *adapter.Stream
	kept native
	// latest maps the server's index for a call to its place in out.Calls.
	latest map[int]int
}

func readChat(res *http.Response, out *adapter.Stream) error {
	r := reader{out: out, kept: native{Extra: map[int]json.RawMessage{}}, latest: map[int]int{}}
	var closed bool
	for data, err := range adapter.Events(res) {
		if err != nil {
			return err
		}
		if closed = string(data) == "[DONE]"; closed {
			break
		}
		if err := r.chunk(data); err != nil {
			return err
		}
	}
	if r.kept.Reasoning || r.kept.ReasoningContent || len(r.kept.Extra) > 0 {
		out.Keep(r.kept)
	}
	if out.Stop == "" {
		return adapter.Unfinished(res, closed, "finish_reason")
	}
	return nil
}

func (r *reader) chunk(data []byte) error {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return err
	}
	if c.Error != nil {
		return adapter.Refused(data)
	}
	if u := c.Usage; u != nil {
		r.out.Usage = u.Cached.usage(u.Prompt, u.Completion)
	}
	for _, choice := range c.Choices {
		d := choice.Delta
		r.out.Add(model.Delta{Text: d.Content + d.Refusal, Thinking: cmp.Or(d.ReasoningContent, d.Reasoning)})
		r.kept.Reasoning = r.kept.Reasoning || d.Reasoning != ""
		r.kept.ReasoningContent = r.kept.ReasoningContent || d.ReasoningContent != ""
		for _, piece := range d.ToolCalls {
			r.call(piece)
		}
		r.out.Stop = cmp.Or(choice.FinishReason, r.out.Stop)
	}
	return nil
}

// call adds a piece to the call with its index. Some servers give every call the index 0, and some repeat
// the ID and the name on every piece, so a named piece begins a new call only where it cannot go on with the last.
func (r *reader) call(piece call) {
	at, known := r.latest[piece.Index]
	if known && piece.Function.Name != "" {
		last := r.out.Calls[at]
		another := piece.ID != "" && last.ID != "" && piece.ID != last.ID || last.Name != "" && piece.Function.Name != last.Name
		finished := piece.Function.Arguments != "" && bytes.HasSuffix(last.Arguments, []byte("}")) && json.Valid(last.Arguments)
		known = !another && !finished
	}
	if !known {
		at = len(r.out.Calls)
		r.latest[piece.Index] = at
		r.out.Calls = append(r.out.Calls, model.Call{})
	}
	c := &r.out.Calls[at]
	c.ID, c.Name = cmp.Or(c.ID, piece.ID), cmp.Or(c.Name, piece.Function.Name)
	c.Arguments = append(c.Arguments, piece.Function.Arguments...)
	if piece.Extra != nil {
		r.kept.Extra[at] = piece.Extra
	}
}
