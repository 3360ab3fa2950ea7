package providers

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/session/model"
)

func readWhole(t *testing.T, api model.API, status int, body string) (model.Reply, error) {
	t.Helper()
	upstreams, err := Upstreams(t.TempDir(), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	return upstreams[0].Read(api, "claude-opus-4-8", &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body))})
}

var wholeReplies = map[model.API]string{
	model.Messages: `{"content":[{"type":"text","text":"Looking."},{"type":"tool_use","id":"c1","name":"get","input":{"id":1}},
		{"type":"mcp_tool_use","id":"c2","name":"get","input":{}}],"stop_reason":"tool_use","usage":{"input_tokens":10,"output_tokens":2}}`,
	model.ChatCompletions: `{"choices":[{"finish_reason":"tool_calls","message":{"content":"Looking.","tool_calls":[
		{"id":"c1","function":{"name":"get","arguments":"{\"id\":1}"}},{"id":"c2","function":{"name":"get","arguments":""}}]}}],
		"usage":{"prompt_tokens":10,"completion_tokens":2}}`,
	model.Responses: `{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"Looking."}]},
		{"type":"function_call","call_id":"c1","name":"get","arguments":"{\"id\":1}"},{"type":"function_call","call_id":"c2","name":"get","arguments":"{}"}],
		"usage":{"input_tokens":10,"output_tokens":2}}`,
	model.OllamaChat: `{"message":{"content":"Looking.","tool_calls":[{"id":"c1","function":{"name":"get","arguments":{"id":1}}},
		{"id":"c2","function":{"name":"get","arguments":{}}}]},"done":true,"prompt_eval_count":10,"eval_count":2}`,
}

func TestAnUpstreamReadsRepliesThatAreNotStreamed(t *testing.T) {
	want := model.Message{From: model.Assistant, Text: "Looking.", Calls: []model.Call{
		{ID: "c1", Name: "get", Arguments: json.RawMessage(`{"id":1}`)}, {ID: "c2", Name: "get", Arguments: json.RawMessage(`{}`)},
	}}
	for api, body := range wholeReplies {
		got, err := readWhole(t, api, http.StatusOK, body)
		if diff := cmp.Diff(want, got.Message); diff != "" || err != nil || got.Usage != (model.Usage{Input: 10, Output: 2}) || got.Cost == nil {
			t.Errorf("%s: %v, %+v (-want +got):\n%s", api, err, got.Usage, diff)
		}
		if _, err := readWhole(t, api, http.StatusOK, body[:len(body)/2]); err == nil {
			t.Errorf("%s: half of a reply was taken for a whole one", api)
		}
		if _, err := readWhole(t, api, http.StatusTooManyRequests, `{"error":{"message":"slow down"}}`); err == nil || err.Error() != "HTTP 429: slow down" {
			t.Errorf("%s: a refusal gave %v", api, err)
		}
	}
}

func TestAnUpstreamShowsToolsThatTheProviderRuns(t *testing.T) {
	got, err := readWhole(t, model.Responses, http.StatusOK, `{"status":"completed","output":[{"type":"web_search_call","id":"w"}]}`)
	if err != nil || len(got.Message.Calls) != 1 || got.Message.Calls[0].Name != "web_search_call" {
		t.Errorf("got %+v, %v", got.Message, err)
	}
}
