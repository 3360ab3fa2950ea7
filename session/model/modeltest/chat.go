package modeltest

import "net/http"

// chat is Ollama's native API. It parses calls itself, so their arguments must be JSON objects.
type chat struct{}

func (chat) decode(req *Request) error { return decodeFunctions(req, false) }

func (chat) refuse(_ int, message string) any { return obj{"error": message} }

func (chat) content(w http.ResponseWriter, a Answer) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	send := func(field string, value any) {
		message := obj{"role": "assistant", "content": ""}
		message[field] = value
		write(w, obj{"message": message, "done": false})
	}
	for _, piece := range halves(a.Thinking) {
		send("thinking", piece)
	}
	for _, piece := range halves(a.Text) {
		send("content", piece)
	}
	for i, call := range a.Calls {
		send("tool_calls", []obj{{"id": call.ID, "function": obj{"index": i, "name": call.Name, "arguments": call.Arguments}}})
	}
}

func (chat) overload(w http.ResponseWriter) { write(w, obj{"error": "the server is overloaded"}) }

func (chat) end(w http.ResponseWriter, _ Request, a Answer) {
	write(w, obj{
		"message": obj{"role": "assistant", "content": ""}, "done": true, "done_reason": a.stop("stop", "stop", "length"),
		"prompt_eval_count": a.Usage.Total() - a.Usage.Output, "eval_count": a.Usage.Output,
	})
}
