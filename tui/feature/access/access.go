// Package access shows which role may call which tool: as a table for other features, as the matrix, and as the review of tiers.
package access

import (
	"cmp"
	"maps"
	"slices"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/tui/desk"
)

// Tool is a tool, its tier and the roles that may call it. A rule on arguments may still refuse a call.
type Tool struct {
	Server, Name string
	Tier         policy.Tier
	Hinted       bool
	Allowed      map[string]bool
}

// Table lists the tools under the left lane's policy, from the mildest tier to none. It needs a session.
// It starts no server: a role that has not connected is judged on what the other roles were offered.
func Table(d *desk.Desk) ([]Tool, error) {
	ws := d.Session.Workspace()
	rules, err := compile(d)
	if err != nil {
		return nil, err
	}
	var tools []Tool
	for _, server := range ws.Servers {
		offered, all := map[string]map[string]policy.Capability{}, map[string]policy.Capability{}
		for _, role := range ws.Roles {
			if catalog, ok := d.Board.Catalogs[mcpconn.Key{Server: server.Name, Role: role}]; ok {
				offered[role] = byName(catalog)
				maps.Copy(all, offered[role])
			}
		}
		for _, name := range slices.Sorted(maps.Keys(all)) {
			tool := Tool{Server: server.Name, Name: name, Allowed: map[string]bool{}}
			for _, role := range ws.Roles {
				decision := rules.List(role, "", all[name])
				_, listed := offered[role][name]
				tool.Tier, tool.Hinted, tool.Allowed[role] = decision.Tier, decision.Hinted, decision.Allowed && (listed || offered[role] == nil)
			}
			tools = append(tools, tool)
		}
	}
	order := []policy.Tier{policy.Read, policy.Write, policy.Admin, ""}
	slices.SortStableFunc(tools, func(a, b Tool) int { return slices.Index(order, a.Tier) - slices.Index(order, b.Tier) })
	return tools, nil
}

// Reach gives, for each agent of the left lane, the servers that have listed something which its patterns match. It needs a session.
func Reach(d *desk.Desk) (map[string][]string, error) {
	rules, err := compile(d)
	if err != nil {
		return nil, err
	}
	ws, reach := d.Session.Workspace(), map[string][]string{}
	for _, agent := range ws.Team.With(d.Board.Lanes()[0].Setup).Agents {
		matches := func(entry mcpconn.Entry) bool {
			return rules.List(agent.Role, agent.Name, entry.Capability).Cause != policy.AgentPattern
		}
		for _, server := range ws.Servers {
			if slices.ContainsFunc(d.Board.Catalogs[mcpconn.Key{Server: server.Name, Role: agent.Role}].Entries, matches) {
				reach[agent.Name] = append(reach[agent.Name], server.Name)
			}
		}
	}
	return reach, nil
}

func compile(d *desk.Desk) (*policy.Policy, error) {
	return policy.Compile(*cmp.Or(d.Board.Lanes()[0].Setup.Policy, &d.Session.Workspace().Policy))
}

func byName(catalog mcpconn.Catalog) map[string]policy.Capability {
	tools := map[string]policy.Capability{}
	for _, entry := range catalog.Entries {
		if entry.Kind == policy.Tool {
			tools[entry.Name] = entry.Capability
		}
	}
	return tools
}
