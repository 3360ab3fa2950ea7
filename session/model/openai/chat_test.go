package openai

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/parallax/parallax/session/model"
)

// reply streams the given deltas from a loopback server.
func reply(t *testing.T, deltas ...string) model.Message {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, ": a comment\r\n\r\ndata:\r\n\r\ndata: {\"choices\":[],\"error\":null}\r\n\r\n")
		for _, delta := range deltas {
			fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":%s}]}\n\n", delta)
		}
		fmt.Fprint(w, "data: {\"choices\":[{\"finish_reason\":\"stop\"}]}\n\n")
	}))
	defer server.Close()
	t.Setenv(AddressVariable, server.URL)
	m, err := Open("local", nil)
	if err != nil {
		t.Fatal(err)
	}
	got, err := m.Reply(t.Context(), model.Request{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return got.Message
}

func TestEachServersWayOfStreamingTwoCalls(t *testing.T) {
	piece := func(index int, id, name, arguments string) string {
		return fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":%q,"function":{"name":%q,"arguments":%q}}]}`, index, id, name, arguments)
	}
	for name, deltas := range map[string][]string{
		"interleaved":            {piece(0, "1", "a", `{"n"`), piece(1, "2", "b", `{`), piece(0, "", "", `:1}`), piece(1, "", "", `}`)},
		"one index":              {piece(0, "1", "a", `{"n":1}`), piece(0, "2", "b", `{}`)},
		"one index and no IDs":   {piece(0, "", "a", `{"n":1}`), piece(0, "", "b", `{}`)},
		"the same, name first":   {piece(0, "", "a", ""), piece(0, "", "", `{"n":1}`), piece(0, "", "b", ""), piece(0, "", "", `{}`)},
		"arguments as an object": {`{"tool_calls":[{"function":{"name":"a","arguments":{"n":1}}},{"function":{"name":"b","arguments":null}}]}`},
		"the name on each piece": {piece(1, "1", "a", `{"n"`), piece(1, "1", "a", `:1}`), piece(1, "1", "a", ""), piece(2, "2", "b", `{}`)},
	} {
		var got []string
		for _, call := range reply(t, deltas...).Calls {
			got = append(got, call.Name+string(call.Arguments))
		}
		if strings.Join(got, " ") != `a{"n":1} b{}` {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestThinkingGoesBackAsItCame(t *testing.T) {
	for _, field := range []string{`"reasoning":"Hm."`, `"reasoning_content":"Hm."`} {
		const signature = `"extra_content":{"google":{"thought_signature":"c2ln"}}`
		m := reply(t, "{"+field+"}", `{"tool_calls":[{"function":{"name":"a"},`+signature+`}]}`)
		sent, _ := json.Marshal(encode(m))
		if text := string(sent); m.Thinking != "Hm." || !strings.Contains(text, field) || strings.Count(text, "Hm.") != 1 || !strings.Contains(text, signature) {
			t.Errorf("%s went back as %s", field, sent)
		}
	}
}

// This test sends nothing.
func TestOpenAIsOwnServerIsPricedAndToldTheProject(t *testing.T) {
	t.Setenv(AddressVariable, "")
	t.Setenv(KeyVariable, "key")
	t.Setenv("OPENAI_PROJECT_ID", "mine")
	m, err := Open("gpt-4o", nil)
	api, _, _ := endpoint()
	if err != nil || m.Info().Context != 128000 || api.Header.Get("OpenAI-Project") != "mine" {
		t.Errorf("got %v, with the headers %v", err, api.Header)
	}
}
