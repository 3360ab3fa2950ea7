package providers

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/parallax/parallax/session/model"
)

// Whatever a program's provider answers, the reply can be stored, and takes nothing off the turn's tokens or its cost.
func FuzzUpstreamReply(f *testing.F) {
	apis := []model.API{model.Messages, model.ChatCompletions, model.Responses, model.OllamaChat}
	events := func(data ...string) (stream string) {
		for _, line := range data {
			var named struct{ Type string }
			_ = json.Unmarshal([]byte(line), &named) // Not every format names its events.
			stream += "event: " + named.Type + "\ndata: " + line + "\n\n"
		}
		return stream
	}
	for i, api := range apis {
		f.Add(uint8(i), false, wholeReplies[api])
		f.Add(uint8(i), false, strings.ReplaceAll(wholeReplies[api], ":10", ":-10"))
	}
	f.Add(uint8(0), true, events(`{"type":"message_start","message":{"usage":{"input_tokens":10}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"c","name":"get","input":{}}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{\"id\":1}"}}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":2}}`, `{"type":"message_stop"}`))
	f.Add(uint8(1), true, events(`{"choices":[{"delta":{"content":"<think>a</think>b","tool_calls":[{"index":0,"id":"c","function":{"name":"get","arguments":"{"}}]}}]}`,
		`{"choices":[{"finish_reason":"stop","delta":{}}],"usage":{"prompt_tokens":1,"prompt_tokens_details":{"cached_tokens":4}}}`, "[DONE]"))
	f.Add(uint8(2), true, events(`{"type":"response.output_text.delta","delta":"a"}`,
		`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"c","name":"get","arguments":"{}"}}`,
		`{"type":"response.completed","response":{"usage":{"input_tokens":1,"input_tokens_details":{"cached_tokens":4}}}}`))

	upstreams, err := Upstreams(f.TempDir(), func(string) string { return "" })
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, api uint8, streamed bool, body string) {
		res := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
		if streamed {
			res.Header.Set("Content-Type", "text/event-stream")
		}
		reply, err := upstreams[0].Read(apis[int(api)%len(apis)], "claude-opus-4-8", res)
		u := reply.Usage
		if _, unstorable := json.Marshal(reply); unstorable != nil || err == nil && reply.Stop == "" {
			t.Errorf("%v: %+v", unstorable, reply)
		}
		if min(u.Input, u.Output, u.CacheRead, u.CacheWrite, u.Total()) < 0 || reply.Cost != nil && *reply.Cost < 0 {
			t.Errorf("the usage is %+v", u)
		}
	})
}
