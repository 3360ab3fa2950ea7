package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

const (
	// bytesPerToken is a cautious guess for English and JSON. It decides only what to trim, never what is charged.
	bytesPerToken = 3
	// maxResult is the most that a model is sent of one tool result. The trace keeps all of it.
	maxResult = 32 << 10
	// minSteps is the least number of model calls among which the history's share of the token limit is divided.
	minSteps = 5

	unanswered = "(This turn ended without an answer. Its tool calls may or may not have run.)"
)

// Request is what the agent at work is sent next, given the model and the tools that it is offered.
func (t *Turn) Request(info model.Info, offered []model.Tool) model.Request {
	w := t.work
	req := model.Request{Agent: w.brief.Agent, System: w.brief.Prompt, Tools: offered}
	if w.brief.Instructions != "" {
		req.System = strings.TrimSpace(req.System + "\n\n" + w.brief.Instructions)
	}
	if w.brief.Agent == event.Supervisor {
		req.Tools = supervisorTools(w.brief)
	}
	if w.brief.MayHandBack {
		req.Tools = append(slices.Clip(offered), handBackTool)
	}
	req.Messages = make([]model.Message, 0, 2*len(t.remembered())+len(w.messages))
	for _, past := range t.remembered() {
		req.Messages = append(req.Messages,
			model.Message{From: model.User, Text: past.Request},
			model.Message{From: model.Assistant, Text: cmp.Or(past.Answer, unanswered)})
	}
	room := maxResult
	if info.Context > 0 {
		room = min(room, info.Context*bytesPerToken/4)
	}
	for _, message := range w.messages {
		if message.From == model.ToolResult && len(message.Text) > room {
			message.Text = fmt.Sprintf("%s\n[Cut here: this is the first %d of %d bytes.]",
				strings.ToValidUTF8(message.Text[:room], ""), room, len(message.Text))
		}
		req.Messages = append(req.Messages, message)
	}
	return req
}

func (t *Turn) remembered() []Exchange {
	return t.history[len(t.history)-min(t.work.remembered, len(t.history)):]
}

// fit returns how many of the remembered turns fit beside the rest of the request.
// A quarter of the context is left for the reply. The history is sent with every model call, so it may take
// only one call's share of the token limit: otherwise a long conversation would make every long turn stop.
func (t *Turn) fit(info model.Info, offered []model.Tool) int {
	room := t.team.Limits.Tokens / max(t.team.Limits.Steps, minSteps)
	if info.Context > 0 {
		bare := Turn{work: t.work}
		room = min(room, info.Context*3/4-tokens(bare.Request(info, offered)))
	}
	kept := 0
	for _, past := range slices.Backward(t.remembered()) {
		room -= 2*messageTokens + (len(past.Request)+len(cmp.Or(past.Answer, unanswered)))/bytesPerToken
		if room < 0 {
			break
		}
		kept++
	}
	return kept
}

// messageTokens is what a provider adds around each message.
const messageTokens = 4

func tokens(req model.Request) int { return req.Size()/bytesPerToken + len(req.Messages)*messageTokens }

// Estimate guesses the tokens of a call whose provider reported none.
func Estimate(req model.Request, reply model.Message) int {
	return tokens(req) + tokens(model.Request{Messages: []model.Message{reply}})
}

// Report is what a model is told of its call.
func Report(toolCall model.Call, result *event.ToolResult) model.Message {
	message := model.Message{From: model.ToolResult, CallID: toolCall.ID, Tool: toolCall.Name, IsError: true}
	switch result.Outcome {
	case call.Allowed:
		message.Text, message.IsError = result.Text, false
	case call.Denied:
		message.Text = model.MarkDenied + result.Reason
	case call.Unknown:
		message.Text = model.MarkUnknown + result.Reason + "\nThe call may or may not have run. Do not try it again: a person must reconcile it first."
	case call.Held:
		message.Text = model.MarkHeld + result.Reason + "\nThe call was not sent. Do not try it again: it awaits a person."
	case call.Failed:
		message.Text = model.MarkFailed + result.Reason
		if fromServer(result) {
			message.Text = model.MarkFailed + result.Text
		}
	}
	if result.Outcome != call.Allowed && result.Sent && result.Effect == call.Changed {
		message.Text += "\nThe state changed during this call, so it may have taken effect. Do not repeat it: tell the user, who must check."
	}
	return message
}

// advised is [Report] for Parallax's own agents. A small model takes a bare refusal for a passing error, and repeats the call to
// the turn's limit. A refusal that is no policy's, such as one of bad arguments, is left open to another try.
func advised(toolCall model.Call, result *event.ToolResult) model.Message {
	message := Report(toolCall, result)
	if result.Outcome == call.Denied && result.Cause.Evidence() {
		message.Text += "\nThe refusal is final. Do not try it again: tell the user what was refused and why."
	}
	return message
}

// fromServer reports whether a model is sent the server's own text of this result.
func fromServer(result *event.ToolResult) bool {
	return result.Outcome == call.Allowed || result.Outcome == call.Failed && result.Sent && result.Text != ""
}
