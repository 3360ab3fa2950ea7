package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
)

// overview is what a reader must know before the first turn.
type overview struct {
	Title   string
	Summary trace.Line
	// Notes are caveats on what the transcript proves.
	Notes []string
	Facts []trace.Fact
	Roles []role
}

type role struct{ Name, Tiers, Agents string }

// list keeps the distinct strings that it is given, in order.
type list []string

func (l *list) add(s string) {
	if s != "" && !slices.Contains(*l, s) {
		*l = append(*l, s)
	}
}

// totals gathers what the overview needs of each event.
type totals struct {
	first                            event.Event
	opened                           *event.Opened
	tally                            event.Tally
	models, policies, servers, notes list
}

func (t *totals) add(e event.Event) {
	if t.first.Body == nil {
		t.first = e
	}
	t.tally.Add(e.Body)
	switch b := e.Body.(type) {
	case *event.Opened:
		t.opened = b
	case *event.Configured:
		t.policies.add(b.Policy)
	case *event.Connected:
		t.policies.add(b.Policy)
		t.servers.add(fmt.Sprintf("%s (MCP %s over %s, enforced by %s)", b.Server, b.Protocol, b.Transport, enforcer(b.Enforcer)))
	case *event.ModelCall:
		t.models.add(trace.Model(b.Model))
		t.notes.add(caveat(b.Model))
	case *event.ToolCall:
		if b.FromHost {
			t.models.add("the host's own, whose calls and cost a gate does not see")
		}
	case *event.Message:
		if omitted(b.Text) {
			t.notes.add(omissionNote)
		}
	}
}

func (t *totals) overview() overview {
	o := overview{Title: "Parallax transcript", Summary: trace.Summary(t.tally), Notes: t.notes}
	fact := func(name, text string) {
		if text != "" {
			o.Facts = append(o.Facts, trace.Fact{Name: name, Text: sanitize.Line(text)})
		}
	}
	if t.opened != nil {
		o.Title += ": " + sanitize.Line(t.opened.Workspace)
		o.Roles = roles(t.opened)
	}
	if t.first.Body != nil {
		fact("Session", t.first.Session+", begun "+t.first.Time.UTC().Format("2006-01-02 15:04:05 UTC"))
	}
	fact("Model", cmp.Or(strings.Join(t.models, "; "), "none was asked"))
	fact("Policy revision", strings.Join(t.policies, "; "))
	fact("Servers", strings.Join(t.servers, "; "))
	if t.opened != nil {
		var users list
		for _, user := range t.opened.Users {
			users.add(user.Name + " (" + tierNames(user.Tiers) + ")")
		}
		fact("Users", strings.Join(users, "; "))
	}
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
		var agents list
		for _, agent := range opened.Agents {
			if agent.Role == r.Name {
				agents.add(agent.Name)
			}
		}
		roles = append(roles, role{sanitize.Line(r.Name), tierNames(r.Tiers), agents.orNone()})
	}
	return roles
}

func (l list) orNone() string { return cmp.Or(sanitize.Line(strings.Join(l, ", ")), "none") }

func tierNames(tiers []call.Tier) string {
	var names list
	for _, tier := range tiers {
		names.add(string(tier))
	}
	return names.orNone()
}
