package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session/access"
	"github.com/parallax/parallax/session/workspace"
)

// version is one side of a comparison, with gates that decide calls and send none.
type version struct {
	ws          *workspace.Workspace
	home, state string
	policy      *policy.Policy
	rules       []policy.Statement
	// unruled is policy without its rules.
	unruled *policy.Policy
	gates   map[trialKey]gates
}

func newVersion(ws *workspace.Workspace, evidence Evidence) *version {
	p := compiled(ws.Policy).InState(call.StateLocation(evidence.State))
	unruled := ws.Policy
	unruled.Rules.Text = ""
	return &version{
		ws: ws, home: evidence.Home, state: evidence.State, policy: p, rules: p.Statements(), unruled: compiled(unruled), gates: map[trialKey]gates{},
	}
}

// gates decide one principal's calls to one server. unruled makes every check that whole does, except the rules.
type gates struct{ whole, unruled *gate.Gate }

func (v *version) gatesOf(server string, who call.Principal) gates {
	key := trialKey{who: who, target: target{server: server}}
	if _, made := v.gates[key]; !made {
		whole := v.ws.OfflineGate(v.home, v.state, server, who)
		unruled := whole
		unruled.Policy = v.unruled
		v.gates[key] = gates{gate.NewFrozen(whole), gate.NewFrozen(unruled)}
	}
	return v.gates[key]
}

// snapshot says who may call each of the offered capabilities.
func (v *version) snapshot(offered map[target]call.Capability) Snapshot {
	// The table judges every identity on what the first was offered.
	identities, catalogs := v.ws.Identities(), map[mcpconn.Key]mcpconn.Catalog{}
	for _, c := range offered {
		key := mcpconn.KeyOf(c.Server, identities[0])
		catalogs[key] = mcpconn.Catalog{Entries: append(catalogs[key].Entries, mcpconn.Entry{Capability: c})}
	}
	table := access.New(v.policy, identities, v.ws.Team, catalogs)
	s := Snapshot{Principals: table.Principals, Rights: map[Grant]Right{}}
	for _, row := range table.Rows {
		for who, cell := range row.Cells {
			if cell.Allowed {
				s.Rights[GrantOf(who, row.Server, row.Kind, row.Name)] = Right{Call: true, ReadOnly: cell.ReadOnly}
			}
		}
	}
	return s
}

// target names a tool, a resource or a prompt.
type target struct {
	server string
	kind   call.Kind
	name   string
}

func compareTargets(a, b target) int {
	return cmp.Or(cmp.Compare(a.server, b.server), cmp.Compare(b.kind, a.kind), cmp.Compare(a.name, b.name))
}

var toolInRule = regexp.MustCompile(`Tool::"([^"\\]+)"`)

// offered lists what the servers of any version offer. For a server with no catalog, that is what the files name.
func offered(catalogs workspace.Catalogs, versions ...*workspace.Workspace) map[target]call.Capability {
	all := map[target]call.Capability{}
	add := func(c call.Capability) { all[target{c.Server, c.Kind, c.Name}] = c }
	for _, ws := range versions {
		for name, server := range ws.Policy.Servers {
			entries, listed := catalogs[name]
			for _, entry := range entries {
				add(entry.Capability)
			}
			if listed {
				continue
			}
			for _, a := range server.Tiers {
				c := call.Capability{Kind: call.Tool, Server: name, Name: a.Pattern}
				if strings.Contains(a.Pattern, "://") {
					c.Kind = call.Resource
				}
				add(c)
			}
			for _, named := range toolInRule.FindAllStringSubmatch(ws.Policy.Rules.Text, -1) {
				tool, ours := strings.CutPrefix(named[1], call.QualifiedName(name, ""))
				// A rule writes the hyphens of a name as underscores.
				if ours && !slices.ContainsFunc(server.Tiers, func(a policy.Assignment) bool { return call.QualifiedName(name, a.Pattern) == named[1] }) {
					add(call.Capability{Kind: call.Tool, Server: name, Name: tool})
				}
			}
		}
	}
	return all
}

// noteLeftToServer corrects a new denial that the gate would not enforce. Under enforce: server, a call that lacks only
// its role's tier is sent all the same, on an account that may be as strong as it was.
func (v *version) noteLeftToServer(c *Change, offered map[target]call.Capability) {
	if c.Kind != Denied || !v.ws.ServerEnforces(c.Server) || v.ws.BuiltIn(c.Server) {
		return
	}
	who := c.Principal
	if agent, exists := v.ws.Team.Agent(who.Agent); exists && who.Agent != "" {
		who.Role = agent.Role
	}
	capability := offered[target{c.Server, call.Tool, c.Tool}]
	if d := v.policy.List(who, capability); d.Cause == call.LacksTier || d.Allowed && d.Tier == call.Mixed && !c.byArguments {
		c.leftToServer, c.verb = true, strings.Replace(c.verb, "can no longer", "can, unless the server refuses, still", 1)
	}
}
