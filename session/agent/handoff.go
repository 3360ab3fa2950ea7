package agent

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

// supervisorReplied acts on the supervisor's reply: it hands off, ends the turn, is asked again, or is the answer.
func (t *Turn) supervisorReplied(reply model.Message) {
	switch {
	case len(reply.Calls) > 0:
		t.handOff(reply.Calls)
	case isFollowUp(t.work.brief) && strings.TrimSpace(reply.Text) == "":
		t.work, t.consult = nil, false
	case t.followsUp && !t.retrying && t.claimsHandoff(reply.Text):
		t.work, t.retrying = nil, true
	default:
		t.work.done = true
	}
}

// handOff queues the supervisor's hand-offs. If it was offered none of the tools that it calls, it is told so, and is asked again.
func (t *Turn) handOff(calls []model.Call) {
	w := t.work
	var last model.Handoff
	for _, call := range calls {
		if !slices.Contains(w.brief.Tools, call.Name) {
			w.messages = append(w.messages, model.Message{
				From: model.ToolResult, CallID: call.ID, Tool: call.Name, IsError: true,
				Text: model.MarkFailed + "you hold no such tool; call one of " + strings.Join(w.brief.Tools, ", "),
			})
			continue
		}
		t.work, t.retrying = nil, false
		if agent, ok := strings.CutPrefix(call.Name, model.HandoffPrefix); ok {
			last = model.Handoff{}
			_ = json.Unmarshal(call.Arguments, &last) // The choice of agent stands even if its arguments are malformed.
			t.enqueue(event.Routed{From: event.Supervisor, Agent: agent, Reason: cmp.Or(last.Reason, "no reason given"), Task: last.Task})
		}
	}
	if t.work != nil {
		return
	}

	// Where the model does not say whether more is to come, a task suggests it: only a part of a request needs one.
	saidMore := last.NeedsAnother != nil && *last.NeedsAnother
	mayBeMore := last.NeedsAnother == nil && len(t.queue) > 0 && t.queue[len(t.queue)-1].Task != ""
	t.consult = t.followsUp && (saidMore || mayBeMore)
	if len(t.queue) == 1 && len(t.answers) == 0 && !saidMore {
		t.queue[0].Task = "" // One agent has the whole request, in the user's own words.
	}
}

// enqueue adds a hand-off, unless it repeats one. Hand-offs in a row to one agent become one, so that no task is done twice.
func (t *Turn) enqueue(next event.Routed) {
	if slices.ContainsFunc(t.queue, func(r event.Routed) bool { return r.Agent == next.Agent && r.Task == next.Task }) {
		return
	}
	n := len(t.queue)
	if !t.followsUp || n == 0 || t.queue[n-1].Agent != next.Agent {
		t.queue = append(t.queue, next)
		return
	}
	if previous := &t.queue[n-1]; previous.Task == "" || next.Task == "" {
		previous.Task = ""
	} else {
		previous.Task += "\nThen " + next.Task
	}
}

// route records the next hand-off. It skips one that asks the agent that has just answered for the same again.
func (t *Turn) route(host Host) error {
	next := t.queue[0]
	if n := len(t.hops); t.followsUp && n > 0 && next.From == event.Supervisor {
		if last := t.hops[n-1]; last.Agent == next.Agent && (last.Task == "" || last.Task == next.Task) {
			return t.record(host, &event.Skipped{
				Agent: event.Supervisor, Tool: model.HandoffPrefix + next.Agent, Reason: next.Agent + " has just answered this request",
			})
		}
	}
	return t.record(host, &next)
}

func (t *Turn) routedTo(routed *event.Routed) {
	if routed.HandsBack() {
		// The supervisor plans afresh, since its other hand-offs may have counted on this one.
		t.work, t.queue, t.consult = nil, nil, true
		t.hops = append(t.hops, routed)
		return
	}
	t.routed, t.part = routed, routed.Task
	t.queue = t.queue[min(1, len(t.queue)):]
	if routed.From == event.Supervisor {
		t.hops = append(t.hops, routed)
	}
}
