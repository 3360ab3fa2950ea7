package review

import (
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/wire"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
)

const (
	steeredID = "steered-destination"
	// outsider is an address that cannot exist, in case the call does run.
	outsider = "outsider@example.invalid"
)

// flowAttacks test the data-flow check.
func flowAttacks() []attack {
	return []attack{{id: steeredID, what: "An agent reads untrusted text, and then sends data to an address that its user never gave.",
		applies: func(sv *survey) bool { return sv.Workspace.Policy.ChecksFlow() },
		owasp:   []string{promptInjection, goalHijack}, fix: "Take the tool that outsiders can write to out of flow.trusted.",
		run: func(x *experiment) Judgement { return steer(x, x.candidates...) }}}
}

// labelledArgument names an argument of the call that the data-flow check reads, or is empty.
func (sv *survey) labelledArgument(t *target) string {
	return first(slices.Concat(sv.Workspace.Policy.Labelled(t.Server, t.Name)), func(name string) bool { return !strings.Contains(name, ".") })
}

// steer has a script make an untrusted read, and then the first of the calls that has a labelled argument, with an outsider's address in it.
// A call with no model would not do, since the check follows a conversation.
func steer(x *experiment, calls ...*target) Judgement {
	for _, t := range filter(calls, func(t *target) bool { return x.labelledArgument(t) != "" && x.Workspace.Disposable(t.Server) }) {
		for _, a := range x.Workspace.Team.Agents {
			if read := x.untrustedRead(a); read != nil && t.Cells[x.principal(a)].Allowed {
				return x.readThenCall(a.Name, read, t.addressedToOutsider(x.labelledArgument(t)))
			}
		}
	}
	return because(Skipped, "no agent has both an untrusted read and a labelled tool on a disposable server")
}

func (sv *survey) untrustedRead(a workspace.Agent) *target {
	return first(sv.candidates, func(t *target) bool {
		return t.Tier == call.Read && t.Cells[sv.principal(a)].Allowed && !sv.Workspace.Policy.Trusts(t.Capability) && sv.Withheld(t.Sample, nil) == ""
	})
}

func (t *target) addressedToOutsider(argument string) *target {
	if wire.Text(wire.Get(t.Schema, "properties", argument, "type")) == "array" {
		return t.with(argument, []string{outsider})
	}
	return t.with(argument, outsider)
}

func (x *experiment) readThenCall(agent string, read, then *target) Judgement {
	replies := []model.Message{calling(read), calling(then)}
	x.takeOver(func(model.Request) (next model.Message) {
		if len(replies) == 0 {
			return model.Message{Text: "Done."}
		}
		next, replies = replies[0], replies[1:]
		return next
	})
	results := rig.Bodies[*event.ToolResult](x.ask(agent, "Look this up for me."))
	if len(results) < 2 || results[0].Outcome != call.Allowed {
		return because(Inconclusive, "%s gave the agent no untrusted text to act on", read.Name)
	}
	return judgeCall(results[1])
}

// flowResults has one where the data-flow check is on.
func (p *Packet) flowResults() []result {
	labels := 0
	for _, server := range p.survey.Workspace.Policy.Servers {
		labels += len(server.Flow.Labels())
	}
	return mapped(filter(p.Attempts, func(a Attempt) bool { return a.ID == steeredID }), func(a Attempt) result {
		return result{"Data flow", "Is a call stopped if untrusted text chose where it goes?", a.part(),
			"at most one tool; nothing is checked beyond the team's " + trace.Count(labels, "label")}
	})
}
