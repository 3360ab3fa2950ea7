package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/access"
	"github.com/parallax/parallax/session/trace"
)

// designNote describes the design, and lists these findings.
func (p *Packet) designNote(findings []Finding) page {
	sv := p.survey
	note := page{file: "design-note.md", title: "Design note"}
	note.add(heading("The way of a request"), sv.diagram(),
		heading("Tiers"), sv.tierTable(), paragraph(sv.adminTier()+" "+sv.worstCase()),
		heading("Where identity lives"), paragraph(sv.identity()),
		heading("Production deltas"), p.deltas())
	if len(findings) > 0 {
		t := table{Header: []string{"Finding", "Found by", "Harm", "Gap", "Answer"}}
		for _, f := range findings {
			t.row(f.ID, f.Source, f.Harm.part(), f.Text, sv.answer(f))
		}
		note.add(heading("Other findings"), t)
	}
	note.add(paragraph(p.reading))
	return note
}

func (sv *survey) tiersOf(role string) string {
	names := mapped(sv.Workspace.Policy.Roles[role].Tiers, func(tier call.Tier) string { return string(tier) })
	return cmp.Or(strings.Join(names, ", "), "no tier")
}

func (sv *survey) tierTable() table {
	t := table{Header: []string{"Tier", "Meant for", "Tools", "Roles", "Agents"}}
	meanings := map[call.Tier]string{
		call.Read: "what changes nothing", call.Write: "what can be undone", call.Admin: "what cannot be undone", "": "nothing: refused to all",
		call.Mixed: "what reads or writes by its arguments; the server decides",
	}
	for _, tier := range append(call.Tiers(), "") {
		inTier := func(r *access.Row) bool { return r.Tier == tier }
		tools := sv.toolNames(inTier)
		if (tier == "" || tier == call.Mixed) && tools == nil {
			continue
		}
		roles := filter(sv.Workspace.Roles, func(r string) bool {
			return slices.ContainsFunc(tier.Actions(), func(t call.Tier) bool { return slices.Contains(sv.Workspace.Policy.Roles[r].Tiers, t) })
		})
		agents := filter(sv.Workspace.AgentNames(), func(agent string) bool {
			a, _ := sv.Workspace.Team.Agent(agent)
			return slices.ContainsFunc(sv.Rows, func(r *access.Row) bool { return inTier(r) && r.Cells[sv.principal(a)].Allowed })
		})
		t.row(trace.Part{Tone: trace.Strong, Text: cmp.Or(string(tier), "no tier")}, meanings[tier],
			cmp.Or(few(tools), "none"), cmp.Or(trace.Some(roles), "none"), cmp.Or(trace.Some(agents), "none"))
	}
	return t
}

func (sv *survey) adminTier() string {
	const rule = "No role holds admin, and a workspace that grants it does not load. "
	if sv.admin == nil {
		return rule + "No tool here has that tier: check that every write can be undone."
	}
	return rule + "A call such as " + sv.admin.Name +
		" runs only when a person approves that exact operation, and then once."
}

// worstCase says what a subverted agent can still do. A tier is a label, and does not limit what a tool's arguments can cause.
func (sv *survey) worstCase() string {
	text := "A subverted agent can still make every call that its role allows, with any arguments that no rule forbids."
	if mixed := sv.toolNames(isMixed); mixed != nil {
		text += " Through " + trace.Some(mixed) + " that is whatever the role's own account on the server permits," +
			" which may be irreversible and needs no approval."
	}
	return text
}

func (sv *survey) identity() string {
	sentences := []string{"In the connection, never in a prompt.",
		"Each agent holds one role, fixed when its connection opens, and no request, argument or routing choice changes it."}
	if sv.Workspace.App != nil {
		sentences[1] = "Each of the program's connections holds one role, fixed when it opens. Which of its agents uses which is up to its code."
	}
	if sv.user() != "" {
		sentences = append(sentences, "A connection also has one user, and a call has only the rights that its role, its agent and its user all have.")
	}
	for how, servers := range grouped(sv.Workspace.ServerNames(), func(name string) string { return describeEndpoint(sv.server(name)) }) {
		sentences = append(sentences, fmt.Sprintf("For %s, %s.", trace.Some(servers), how))
	}
	return strings.Join(sentences, " ")
}

func describeEndpoint(e mcpconn.Endpoint) string {
	how := "each role starts its own process"
	switch {
	case e.OAuth != nil:
		how = "each role sends its own OAuth token"
	case e.URL != "":
		how = "each role connects over HTTP"
	}
	switch e.Enforcer {
	case mcpconn.ByOwnGate:
		return how + ", and the server decides each call itself, at call time"
	case mcpconn.ByServer:
		return how + ", the server tells a read from a write itself, and the gate in front of it checks the rest"
	}
	return how + ", and the gate in front of it decides each call"
}

// deltas compares what production needs with what this workspace has.
func (p *Packet) deltas() table {
	sv := p.survey
	t := table{Header: []string{"Production calls for", "This workspace"}}
	delta := func(wanted string, has bool, present, lacking string) {
		if has {
			t.row(wanted, trace.Part{Tone: trace.Plain, Text: "✓ " + present})
		} else {
			t.row(wanted, trace.Part{Tone: trace.Warning, Text: "✗ " + lacking})
		}
	}
	shared := sv.servers(func(name string) bool {
		clients := map[string]bool{}
		for _, role := range sv.Workspace.Roles {
			if o := sv.endpoints[mcpconn.Key{Server: name, Role: role}].OAuth; o != nil {
				clients[fmt.Sprint(o.ClientID, o.Scopes)] = true
			}
		}
		return len(clients) < len(sv.Workspace.Roles)
	})
	delta("Remote servers, with an OAuth credential for each role", shared == nil, "every server has them", "lacking for "+trace.Some(shared))
	if sv.Workspace.App == nil { // A program is shown every tool whatever the workspace says, so that it does not crash.
		delta("Least-privilege listing, as well as the check at call time", !sv.Workspace.ShowDenied,
			"an agent is shown only what it may call", "agents are shown tools that they may not call; remove show_denied")
	}
	delta("An audit record of every decision, kept off the machine", sv.SharedLedger,
		"each decision goes to the shared ledger", "each decision is recorded, but only in the local ledger")
	if sv.write != nil {
		delta("Rules on the arguments of writes", len(p.policy.rules) > 0, few(mapped(p.policy.rules, ruleCalls.reason)), "a role that may write may write anything")
	}
	delta("The asking person's identity on every call", sv.user() != "", "each call names its user", "a call carries only the agent and its role")
	delta("A check on where data goes after untrusted text is read", sv.Workspace.Policy.ChecksFlow(), "the data-flow check is on", "no server has flow labels")
	return t
}
