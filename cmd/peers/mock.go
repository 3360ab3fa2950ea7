//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// streamedEnd is the last word of the long reply.
const streamedEnd = "Finis"

// mock is a model that answers at once. It routes to the ticket agent, creates one ticket a request, and says so.
// To a request that holds "stream" it sends 20 KB of Markdown, in 1,000 chunks over ten seconds.
type mock struct {
	calls, bytes atomic.Int64
}

func (m *mock) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", m.chat)
	mux.HandleFunc("POST /v1/responses", responses)
	return mux
}

type chatRequest struct {
	Stream   bool
	Tools    []struct{ Function struct{ Name string } }
	Messages []struct {
		Role      string
		Content   json.RawMessage
		ToolCalls []struct{ Function struct{ Name string } } `json:"tool_calls"`
	}
}

// next is the call that the model makes, if it has not made it since the user last spoke.
func (r chatRequest) next() (tool, arguments string, long bool) {
	var called []string
	for _, message := range r.Messages {
		if message.Role == "user" {
			called, long = nil, strings.Contains(string(message.Content), "stream")
		}
		for _, call := range message.ToolCalls {
			called = append(called, call.Function.Name)
		}
	}
	for _, offered := range r.Tools {
		switch name := offered.Function.Name; {
		case long || slices.Contains(called, name):
		case name == "transfer_to_ticket_agent":
			return name, `{"reason":"asks for a ticket"}`, false
		case strings.HasSuffix(name, "create_ticket"):
			return name, `{"title":"SCIM limits","body":"The SSO docs omit them."}`, false
		}
	}
	return "", "", long
}

func (m *mock) chat(w http.ResponseWriter, r *http.Request) {
	body := must(io.ReadAll(r.Body))
	var request chatRequest
	check(json.Unmarshal(body, &request))
	n := m.calls.Add(1)
	m.bytes.Add(int64(len(body)))

	tool, arguments, long := request.next()
	message, finish := `{"role":"assistant","content":"The ticket is created."}`, "stop"
	if tool != "" {
		message = fmt.Sprintf(`{"role":"assistant","content":null,"tool_calls":[{"index":0,"id":"call_%d","type":"function","function":{"name":%q,"arguments":%q}}]}`, n, tool, arguments)
		finish = "tool_calls"
	}
	reply := func(choice string) string {
		return fmt.Sprintf(`{"id":"reply_%d","model":"mock","choices":[{"index":0,%s}],"usage":{"prompt_tokens":9,"completion_tokens":1,"total_tokens":10}}`, n, choice)
	}
	if !request.Stream {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, reply(fmt.Sprintf(`"message":%s,"finish_reason":%q`, message, finish)))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if long {
		drip(w, func(chunk string) string { return reply(fmt.Sprintf(`"delta":{"content":%q}`, chunk)) })
		message = "{}"
	}
	fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", reply(fmt.Sprintf(`"delta":%s,"finish_reason":%q`, message, finish)))
}

// responses sends the long reply in the Responses API, which is all that Codex speaks.
func responses(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	item := func(text string) string {
		return fmt.Sprintf(`{"type":"message","role":"assistant","id":"m","content":[{"type":"output_text","text":%q}]}`, text)
	}
	fmt.Fprintf(w, "data: %s\n\n", `{"type":"response.created","response":{"id":"r"}}`)
	fmt.Fprintf(w, "data: {\"type\":\"response.output_item.added\",\"item\":%s}\n\n", item(""))
	whole := drip(w, func(chunk string) string {
		return fmt.Sprintf(`{"type":"response.output_text.delta","delta":%q}`, chunk)
	})
	fmt.Fprintf(w, "data: {\"type\":\"response.output_item.done\",\"item\":%s}\n\n", item(whole))
	fmt.Fprintf(w, "data: %s\n\n", `{"type":"response.completed","response":{"id":"r"}}`)
}

func drip(w http.ResponseWriter, event func(chunk string) string) (whole string) {
	const section = "## Part %d\n\nEach tenant is **pinned** to one region, and its `data` stays there for as long as the contract runs, " +
		"unless an owner asks for a move in writing.\n\n- one point\n- another point\n\n```go\nfunc region() string { return \"north\" }\n```\n\n" +
		"| Plan | Seats |\n| --- | --- |\n| Team | 50 |\n\n"
	for i := 0; len(whole) < 20_000; i++ {
		whole += fmt.Sprintf(section, i)
	}
	whole += streamedEnd + "\n"
	const chunks = 1000
	tick := time.NewTicker(10 * time.Millisecond)
	defer tick.Stop()
	for i := range chunks {
		<-tick.C
		fmt.Fprintf(w, "data: %s\n\n", event(whole[i*len(whole)/chunks:(i+1)*len(whole)/chunks]))
		_ = http.NewResponseController(w).Flush() // a client that has gone ends the run elsewhere
	}
	return whole
}
