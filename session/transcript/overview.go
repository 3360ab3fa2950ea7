package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/trace"
)

// overview is what a reader must know before the first turn.
type overview struct {
	Title   string
	Summary trace.Line
	// Notes bound what may be concluded.
	Notes []string
	Facts []trace.Fact
	Roles []role
}

type role struct{ Name, Tiers, Agents string }

// list keeps the distinct strings that it is given, in order.
type list []string

func (l *list) add(s string) {
	if s = inert.Line(s); s != "" && !slices.Contains(*l, s) {
		*l = append(*l, s)
	}
}

func summarize(events []event.Event, opened *event.Opened) overview {
	var (
		tally                            event.Tally
		models, policies, servers, notes list
	)
	for _, e := range events {
		tally.Add(e.Body)
		switch b := e.Body.(type) {
		case *event.Configured:
			policies.add(b.Policy)
		case *event.Connected:
			policies.add(b.Policy)
			servers.add(fmt.Sprintf("%s (MCP %s over %s, enforced by %s)", b.Server, b.Protocol, b.Transport, enforcer(b.Enforcer)))
		case *event.ModelCall:
			models.add(trace.Model(b.Model))
			notes.add(caveat(b.Model))
		case *event.Message:
			if omitted(b.Text) {
				notes.add(omissionNote)
			}
		}
	}
	if len(models) == 0 {
		models.add("none was asked")
	}

	o := overview{Title: "Parallax transcript", Summary: trace.Summary(tally), Notes: notes}
	fact := func(name string, values ...string) {
		if text := inert.Line(strings.Join(values, "; ")); text != "" {
			o.Facts = append(o.Facts, trace.Fact{Name: name, Text: text})
		}
	}
	if opened != nil {
		o.Title += ": " + inert.Line(opened.Workspace)
		o.Roles = roles(opened)
	}
	if len(events) > 0 {
		fact("Session", events[0].Session+", begun "+events[0].Time.UTC().Format("2006-01-02 15:04:05 UTC"))
	}
	fact("Model", models...)
	fact("Policy revision", policies...)
	fact("Servers", servers...)
	return o
}

func caveat(info model.Info) string {
	switch {
	case !info.Scripted:
		return ""
	case info.Spec == "offline":
		return "The offline model is a small planner, not an LLM: it attempts whatever it is asked and ignores its prompt. " +
			"The calls, the decisions and the witnessed state below are real. They show nothing of how a language model would behave."
	default:
		return "The model's replies were replayed from a recording, and no LLM was asked. The calls, the decisions and the witnessed state below are real."
	}
}

func enforcer(e mcpconn.Enforcer) string {
	switch e {
	case mcpconn.ByGate:
		return "the gate in front of it"
	case mcpconn.ByServer:
		return "the server for read and write, and the gate for the rest"
	default:
		return "the server itself"
	}
}

func roles(opened *event.Opened) []role {
	var roles []role
	for _, r := range opened.Roles {
		var tiers, agents list
		for _, tier := range r.Tiers {
			tiers.add(string(tier))
		}
		for _, agent := range opened.Agents {
			if agent.Role == r.Name {
				agents.add(agent.Name)
			}
		}
		roles = append(roles, role{inert.Line(r.Name), tiers.orNone(), agents.orNone()})
	}
	return roles
}

func (l list) orNone() string {
	if len(l) == 0 {
		return "none"
	}
	return strings.Join(l, ", ")
}
