package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/wire"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

var handBackTool = model.Tool{
	Name:        model.HandBackTool,
	Description: "Returns the request to the supervisor, when it or the rest of it is a job for another agent.",
	Schema: json.RawMessage(`{"type":"object","properties":{` +
		`"reason":{"type":"string","description":"What is left to do, and anything you found or did that the next agent needs."}},` +
		`"required":["reason"]}`),
}

// brief starts the agent that the turn was last routed to.
func (t *Turn) brief(ctx context.Context, host Host) error {
	agent, ok := t.team.Agent(t.routed.Agent)
	if !ok {
		return fmt.Errorf("the workspace no longer has the agent %q; send the request again", t.routed.Agent)
	}
	box, err := host.Toolbox(ctx, agent)
	if err != nil {
		return err
	}
	// An agent hands back once in a turn, so that a request cannot bounce for ever.
	handedBack := slices.ContainsFunc(t.hops, func(r *event.Routed) bool { return r.From == agent.Name })
	brief := &event.Briefed{
		Agent: agent.Name, Role: agent.Role, Prompt: agent.Prompt, History: len(t.history),
		Tools: box.names(), Hidden: box.Hidden, Instructions: box.Instructions,
		Task:        t.task(cmp.Or(t.routed.Task, t.message.Text), t.routed.From),
		MayHandBack: t.followsUp && t.routed.From == event.Supervisor && !handedBack,
	}
	return t.record(host, brief)
}

// task is a request followed by what the turn has had so far: answers, the draft that author hands on, and hand-backs.
func (t *Turn) task(request, author string) string {
	parts := []string{request}
	for i, answer := range t.answers {
		if !answer.Draft {
			parts = append(parts, "Answer from "+answer.Agent+":\n"+answer.Text)
		} else if answer.Agent == author && i == len(t.answers)-1 {
			parts = append(parts, "Draft from "+answer.Agent+":\n"+answer.Text)
		}
	}
	for _, hop := range t.hops {
		if hop.HandsBack() {
			parts = append(parts, model.HandBackHeading+hop.From+":\n"+hop.Reason)
		}
	}
	earlier := t.earlierWrites
	if author == event.Supervisor && t.routed == nil {
		earlier = t.writes // This is the supervisor's own task, at the start of a round.
	}
	if tools := toolNames(earlier); tools != "" {
		parts = append(parts, model.NoteHeading+"Already called in this turn, so not to be repeated: "+tools+".")
	}
	return strings.Join(parts, "\n\n")
}

// call deals with the first of the agent's pending calls.
func (t *Turn) call(ctx context.Context, host Host) error {
	w := t.work
	next := w.pending[0]
	if next.Name == model.HandBackTool && w.brief.MayHandBack {
		return t.record(host, w.handBack())
	}
	if i := slices.IndexFunc(t.earlierWrites, func(made write) bool { return sameCall(made.call, next) }); i >= 0 {
		return t.record(host, w.skip("this turn has already made this very call, so it was not sent again"))
	}
	if stop := t.beforeToolCall(); stop != nil {
		return stop
	}
	result, err := host.Call(ctx, t.worker(), next)
	if err == nil {
		t.Apply(result)
	}
	return err
}

// handBack returns the event for a call of the hand-back tool.
// A refusal is for the user to hear, and is no reason to look for an agent with more rights.
func (w *work) handBack() event.Body {
	switch {
	case w.refused:
		return w.skip("a call was refused, so tell the user of that")
	case len(w.pending) > 1:
		return w.skip("hand back only after your other calls have their results")
	}
	var arguments model.Handoff
	_ = json.Unmarshal(w.pending[0].Arguments, &arguments) // The hand-back stands even if its arguments are malformed.
	return &event.Routed{From: w.brief.Agent, Agent: event.Supervisor, Reason: cmp.Or(arguments.Reason, "no reason given")}
}

func (w *work) skip(reason string) *event.Skipped {
	return &event.Skipped{Agent: w.brief.Agent, Tool: w.pending[0].Name, Reason: reason}
}

// write is a call that changed a server's state, or may have.
type write struct {
	call   model.Call
	result *event.ToolResult
}

func mayHaveWritten(result *event.ToolResult) bool {
	ran := result.Outcome == call.Allowed || result.Outcome == call.Unknown
	// A mixed tool that left the state as it was only read.
	return ran && result.Tier != call.Read && (result.Tier != call.Mixed || result.Effect != call.Unchanged)
}

// toolNames lists the tools of some writes, each once.
func toolNames(writes []write) string {
	var tools []string
	for _, w := range writes {
		if !slices.Contains(tools, w.result.Tool) {
			tools = append(tools, w.result.Tool)
		}
	}
	return strings.Join(tools, " and ")
}

// sameCall reports whether two calls differ at most in spacing and in the order of their arguments.
func sameCall(a, b model.Call) bool {
	return a.Name == b.Name && wire.Ordered(a.Arguments) == wire.Ordered(b.Arguments)
}
