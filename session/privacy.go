package session

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/workspace"
)

// privacy makes the view of an event. A private argument is masked where it is an argument,
// and once its value is known, wherever else that turns up: in a result, a diff or an answer.
type privacy struct {
	// names lists the private arguments of each tool, by its qualified name.
	names  map[string][]string
	values *redact.Masker
}

func newPrivacy() privacy { return privacy{map[string][]string{}, redact.NewPrivate()} }

func privateNames(ws *workspace.Workspace) map[string][]string {
	names := map[string][]string{}
	for _, server := range ws.Servers {
		for tool, arguments := range server.Private {
			names[call.QualifiedName(server.Name, tool)] = arguments
		}
	}
	return names
}

func (p privacy) of(op event.Operation) []string {
	if op.Server == "" {
		return p.called(op.Tool)
	}
	return p.names[call.QualifiedName(op.Server, op.Tool)]
}

// called lists the private arguments of the tool that a model named, even where it left out the server.
func (p privacy) called(name string) (private []string) {
	for tool, names := range p.names {
		if tool == name || strings.HasSuffix(tool, call.QualifiedName("", name)) {
			private = append(private, names...)
		}
	}
	return private
}

// learn takes in what an event makes private, and returns the values among that.
func (p privacy) learn(body event.Body) (values []string) {
	switch b := body.(type) {
	case *event.Opened:
		for tool, names := range b.Private {
			p.names[tool] = slices.Compact(slices.Sorted(slices.Values(append(p.names[tool], names...))))
		}
	case *event.ModelCall:
		for _, call := range b.Message.Calls {
			values = append(values, redact.Values(call.Arguments, p.called(call.Name))...)
		}
	case *event.ToolCall:
		values = redact.Values(b.Arguments, p.of(b.Operation))
	}
	p.values.Add(values...)
	return values
}

// alters reports whether the view of an event of some type may differ from what is stored.
func (p privacy) alters(kind string) bool {
	return len(p.names) > 0 || kind == (*event.ModelCall)(nil).Type()
}

func (p privacy) view(e event.Event) event.Event {
	if !p.alters(e.Body.Type()) {
		return e
	}
	if reply, ok := e.Body.(*event.ModelCall); ok {
		shown := *reply
		shown.Message.Native = nil
		e.Body = &shown
	}
	if len(p.names) == 0 {
		return e
	}
	if result, ok := e.Body.(*event.ToolResult); ok && strings.HasSuffix(result.Reason, redact.Ellipsis) {
		shown := *result
		shown.Reason, _ = p.values.Settled(strings.TrimSuffix(result.Reason, redact.Ellipsis)) // the cut may lie within a value
		shown.Reason += redact.Ellipsis
		e.Body = &shown
	}
	e.Body = event.Rewrite(e.Body, p.values.Text, p.values.JSON)
	switch b := e.Body.(type) {
	case *event.ModelCall:
		for i, call := range b.Message.Calls {
			b.Message.Calls[i].Arguments = redact.Arguments(call.Arguments, p.called(call.Name))
		}
	case *event.ToolCall:
		b.Arguments = redact.Arguments(b.Arguments, p.of(b.Operation))
	case *event.ToolResult:
		b.Arguments = redact.Arguments(b.Arguments, p.of(b.Operation))
		b.Request = maskFrame(b.Request, p.of(b.Operation))
	case *event.Untried:
		b.Arguments = redact.Arguments(b.Arguments, p.of(b.Operation))
	case *event.Asked:
		b.Arguments = redact.Arguments(b.Arguments, p.of(b.Operation))
	}
	return e
}

// streams holds, for each lane, the end of its reply so far that may be the start of a private value.
type streams map[int]model.Delta

// recut moves such an end into the next delta, so that no value is shown in pieces. The whole reply follows the last.
func (s streams) recut(e event.Event, values *redact.Masker) event.Event {
	switch b := e.Body.(type) {
	case *event.Delta:
		shown, open := *b, s[e.Lane]
		shown.Text, open.Text = values.Settled(open.Text + b.Text)
		shown.Thinking, open.Thinking = values.Settled(open.Thinking + b.Thinking)
		e.Body, s[e.Lane] = &shown, open
	case *event.ModelCall, *event.Configured:
		delete(s, e.Lane)
	}
	return e
}

func maskFrame(frame json.RawMessage, private []string) json.RawMessage {
	var request struct {
		Params struct{ Arguments json.RawMessage }
	}
	if len(private) == 0 || json.Unmarshal(frame, &request) != nil {
		return frame
	}
	arguments := request.Params.Arguments
	return bytes.Replace(frame, arguments, redact.Arguments(arguments, private), 1)
}

func (j *Journal) viewRequest(req model.Request) model.Request {
	for i, message := range req.Messages {
		req.Messages[i] = j.view(event.Event{Body: &event.ModelCall{Reply: model.Reply{Message: message}}}).Body.(*event.ModelCall).Message
	}
	return req
}

// Masked returns a text as views show it, with secrets and private values masked.
func (j *Journal) Masked(text string) string { return j.privacy.values.Text(j.secrets.Text(text)) }
