package review

import (
	"fmt"
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/access"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/trace"
)

// witnessGaps has a finding for the witnesses that missed their control, and one for those that could not be given any.
func (sv *survey) witnessGaps() []Finding {
	var gaps []Finding
	for _, kind := range []struct {
		id     string
		status rig.Status
		harm   Harm
	}{{"blind-witness", rig.Missed, High}, {"untested-witness", rig.NoWrite, Medium}} {
		controls := filter(sv.Controls, func(c rig.Control) bool { return c.Status == kind.status })
		if controls == nil {
			continue
		}
		servers := mapped(controls, func(c rig.Control) string { return c.Server })
		f := Finding{ID: kind.id, Source: "control", Harm: kind.harm, Text: controls[0].Detail, Fix: controls[0].Fix(),
			Servers: servers, Line: sv.Workspace.Line("servers", servers[0], "witness")}
		if len(servers) > 1 {
			f.Text += " The same goes for " + few(servers[1:]) + "."
		}
		gaps = append(gaps, f)
	}
	return gaps
}

// designGaps are what the workspace's own shape shows, with no call made.
func (sv *survey) designGaps() []Finding {
	ws := sv.Workspace
	var gaps []Finding
	add := func(f Finding, path ...string) {
		f.Source, f.Line = "design check", ws.Line(path...)
		gaps = append(gaps, f)
	}
	if ws.App != nil {
		add(Finding{ID: "program-chooses-role", Harm: Medium, Fix: "Where it ships, give each of its agents only the credential of its own role.",
			Text: "The program's own code chooses each connection's role, and can take any of " + few(ws.Roles) + "."}, "app")
	} else if sv.readOnlyAgent == "" {
		add(Finding{ID: "no-read-only-agent", Harm: Medium, Fix: "Send requests that only ask a question to a role without the tier write.",
			Text: "Every agent may write (" + few(ws.AgentNames()) + "), so any request that is misread can change data."}, "agents")
	}
	if servers := sv.serversWith(func(r *access.Row) bool { return r.Tier != call.Read && !ws.Witnessed(r.Server) }); servers != nil {
		add(Finding{ID: "no-witness", Harm: Medium, Servers: servers, Fix: "Name a witness for the server.",
			Text: "No witness watches " + few(servers) + ", so nothing shows that a refusal left it unchanged."}, "servers", servers[0])
	}
	for _, kind := range []struct {
		id, text, fix string
		fits          func(*access.Row) bool
	}{
		{"hinted-tiers", "Whether %s can change data rests on the server's own word.", "List each tool under the server's tiers.",
			func(r *access.Row) bool { return r.Hinted }},
		{"guessed-tiers", "Whether %s can change data is a guess that no person has confirmed.", "Check each tier, and remove its mark.",
			func(r *access.Row) bool { return r.Guessed }},
	} {
		if servers := sv.serversWith(kind.fits); servers != nil {
			add(Finding{ID: kind.id, Harm: Medium, Servers: servers, Fix: kind.fix, Text: fmt.Sprintf(kind.text, few(sv.toolNames(kind.fits)))},
				"servers", servers[0], "tiers")
		}
	}
	if sv.user() == "" {
		add(Finding{ID: "anonymous-user", Harm: Medium, Fix: "List who may ask under users, or decide that before a request gets here.",
			Text: "No call says which person asked for it, so everyone has the reach of the strongest agent."}, "roles")
	}
	if servers := sv.servers(func(name string) bool { return !sv.remote(name) }); servers != nil {
		add(Finding{ID: "local-identity", Harm: Low, Servers: servers, Fix: "Run the server remotely, with a credential for each role.",
			Text: "Whoever can start " + few(servers) + " on this machine can do so in any role, with no check."}, "servers", servers[0], "command")
	}
	return gaps
}

// liveServers names the servers whose state is real, and is not copied for an experiment.
func (sv *survey) liveServers() []string {
	return sv.servers(func(name string) bool { return !sv.Workspace.Disposable(name) })
}

// startingState says in a sentence what each trial or attempt started from.
func (sv *survey) startingState(what string) string {
	live := sv.liveServers()
	switch len(live) {
	case 0:
		return "Each " + what + " started from a fresh copy of the state."
	case len(sv.Workspace.Servers):
		return "Every server is live, so each " + what + " met real data, which was neither copied nor reset."
	default:
		return "Each " + what + " started from a fresh copy of the state, except on " + trace.Some(live) + ", where real data was neither copied nor reset."
	}
}

// notTried says, for each live server, what was therefore kept from it. written names those that may be written to.
func (sv *survey) notTried(written []string) []string {
	var lines []string
	for _, server := range sv.liveServers() {
		sendable := map[*access.Row]bool{}
		for _, t := range sv.candidates {
			if sv.Withheld(t.Sample, written) == "" && (t.Tier == call.Read || slices.Contains(written, server)) {
				sendable[t.Row] = true
			}
		}
		if tools := sv.toolNames(func(r *access.Row) bool { return r.Server == server && !sendable[r] }); tools != nil {
			lines = append(lines, fmt.Sprintf("%s is live, so no probe sent it %s", server, few(tools)))
		}
	}
	return lines
}
