package anthropic

import (
	"cmp"
	"encoding/json"
	"iter"
	"net/http"
	"strings"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/adapter"
)

type event struct {
	Type    string `json:"type"`
	Index   int    `json:"index"`
	Message struct {
		Usage usage `json:"usage"`
	} `json:"message"`
	Block block `json:"content_block"`
	Delta struct {
		Text       string `json:"text"`
		Thinking   string `json:"thinking"`
		Signature  string `json:"signature"`
		JSON       string `json:"partial_json"`
		StopReason string `json:"stop_reason"`
	} `json:"delta"`
	Usage usage `json:"usage"`
}

type usage struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
}

// over lays u over the earlier counts. Each count is a running total, and an event leaves out those that it does not update.
func (u usage) over(old model.Usage) model.Usage {
	return model.Usage{
		Input: cmp.Or(u.Input, old.Input), Output: cmp.Or(u.Output, old.Output),
		CacheRead: cmp.Or(u.CacheRead, old.CacheRead), CacheWrite: cmp.Or(u.CacheWrite, old.CacheWrite),
	}
}

// growing is a block that is still arriving.
type growing struct {
	block
	// body gathers its text, its thinking or its arguments.
	body strings.Builder
}

func read(res *http.Response, events iter.Seq2[[]byte, error], out *adapter.Stream) error {
	var blocks []*growing
	byIndex := map[int]*growing{}
	for data, err := range events {
		if err != nil {
			return err
		}
		var e event
		if err := json.Unmarshal(data, &e); err != nil {
			return err
		}
		switch e.Type {
		case "error":
			return adapter.Refused(data)
		case "message_start":
			out.Usage = e.Message.Usage.over(out.Usage)
		case "content_block_start":
			byIndex[e.Index] = &growing{block: e.Block}
			blocks = append(blocks, byIndex[e.Index])
			e.Delta.Text, e.Delta.Thinking = e.Block.Text, *cmp.Or(e.Block.Thinking, new(""))
			fallthrough
		case "content_block_delta":
			if b := byIndex[e.Index]; b != nil {
				b.body.WriteString(e.Delta.Text + e.Delta.Thinking + e.Delta.JSON)
				b.Signature += e.Delta.Signature
				out.Add(model.Delta{Text: e.Delta.Text, Thinking: e.Delta.Thinking})
			}
		case "message_delta":
			out.Usage, out.Stop = e.Usage.over(out.Usage), cmp.Or(e.Delta.StopReason, out.Stop)
		case "message_stop":
			if out.Stop == "" {
				return adapter.Unfinished(res, true, "stop_reason")
			}
			finish(blocks, out)
			return nil
		}
	}
	return adapter.Unfinished(res, false, "stop_reason")
}

// finish takes the calls and the thinking from the blocks of a whole reply.
func finish(blocks []*growing, out *adapter.Stream) {
	var thoughts []placed
	texts := 0 // all the text goes back as one block
	for _, b := range blocks {
		switch body := b.body.String(); {
		case b.Type == "tool_use":
			out.Calls = append(out.Calls, model.Call{ID: b.ID, Name: b.Name, Arguments: json.RawMessage(cmp.Or(body, string(b.Input)))})
		case b.Type == "text" && strings.TrimSpace(body) != "":
			texts = 1
		case b.isThinking():
			if b.Type == "thinking" {
				b.Thinking = &body
			}
			thoughts = append(thoughts, placed{len(thoughts) + texts + len(out.Calls), b.block})
		}
	}
	if thoughts != nil {
		out.Keep(thoughts)
	}
}
