package workspace

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/event"
)

// The limits on a workspace's roles and agents.
const (
	maxRoles  = 50
	maxAgents = 200
)

// The roles and the agent of a file that names none.
const (
	reader    = "reader"
	writer    = "writer"
	assistant = "assistant"

	assistantDescription = "Answers requests with the tools of the workspace's servers."
)

const (
	roleKeys       = "tiers"
	agentKeys      = "role description prompt tools model then"
	supervisorKeys = "prompt model"
	limitKeys      = "steps tool_calls tokens cost_usd time"
)

func (l *loader) roles(all value) {
	ws := l.ws
	ws.Policy.Roles = map[string]policy.Role{}
	for name, v := range all.entries() {
		if len(ws.Roles) == maxRoles {
			v.fail(fmt.Sprintf("there are over %d roles", maxRoles), "keep those that you compare")
			break
		}
		checkName(name, v)
		ws.Roles = append(ws.Roles, name)
		ws.Policy.Roles[name] = policy.Role{Tiers: heldTiers(v.only(roleKeys).get("tiers")), Line: v.line}
	}
	if len(ws.Roles) == 0 {
		ws.Roles = []string{reader, writer}
		ws.Policy.Roles[reader] = policy.Role{Tiers: []policy.Tier{policy.Read}}
		ws.Policy.Roles[writer] = policy.Role{Tiers: []policy.Tier{policy.Read, policy.Write}}
	}
}

func heldTiers(list value) []policy.Tier {
	if !list.given() {
		list.fail("has no value", "write [read], [read, write], or [] for a role that may call nothing")
	}
	tiers := []policy.Tier{}
	for _, item := range list.list() {
		if strings.EqualFold(item.text(), string(policy.Admin)) {
			item.fail("no role may hold the tier admin", "remove it: a person approves each admin call, with `parallax approve`")
		} else if tier := item.oneOf("tier", []string{string(policy.Read), string(policy.Write)}); tier != "" {
			tiers = append(tiers, policy.Tier(tier))
		}
	}
	slices.Sort(tiers)
	return slices.Compact(tiers)
}

// checkName keeps a role's or an agent's name to what a flag, an @mention and an environment variable can carry.
func checkName(name string, v value) {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("_-.", r)
	}) {
		v.fail("is not a valid name", "use letters, digits, _, - and . alone")
	}
}

// mildestRole is the first role that may only read, else the first that may not write, else the first.
func (w *Workspace) mildestRole() string {
	rank := func(role string) int {
		tiers := w.Policy.Roles[role].Tiers
		if slices.Contains(tiers, policy.Write) {
			return 2
		}
		return 1 - len(tiers)
	}
	return slices.MinFunc(w.Roles, func(a, b string) int { return rank(a) - rank(b) })
}

func (l *loader) team(top value) {
	team, agents := &l.ws.Team, top.get("agents")
	l.ws.Policy.Agents = map[string]policy.Agent{}
	for name, v := range agents.entries() {
		if len(team.Agents) == maxAgents {
			v.fail(fmt.Sprintf("there are over %d agents", maxAgents), "split them between workspaces")
			break
		}
		l.agent(name, v.only(agentKeys))
	}
	if len(team.Agents) == 0 {
		team.Agents = []agent.Agent{{Name: assistant, Role: l.ws.mildestRole(), Description: assistantDescription}}
		l.ws.Policy.Agents[assistant] = policy.Agent{Tools: []string{"*"}}
	}
	l.checkRouting(agents)

	supervisor := top.get("supervisor").only(supervisorKeys)
	team.Supervisor = agent.Agent{Prompt: supervisor.get("prompt").text(), Model: l.model(supervisor.get("model"))}

	limits, defaults := top.get("limits").only(limitKeys), agent.DefaultLimits()
	team.Limits = agent.Limits{
		Steps:     positive(limits.get("steps"), defaults.Steps),
		ToolCalls: positive(limits.get("tool_calls"), defaults.ToolCalls),
		Tokens:    positive(limits.get("tokens"), defaults.Tokens),
		CostUSD:   positive(limits.get("cost_usd"), defaults.CostUSD),
		Time:      limits.get("time").duration(defaults.Time),
	}
}

func (l *loader) agent(name string, v value) {
	if checkName(name, v); name == event.Supervisor {
		v.fail("that name is the router's", "rename the agent")
	}
	v.get("role").required("name the role that it acts as: " + strings.Join(l.ws.Roles, ", "))
	l.ws.Team.Agents = append(l.ws.Team.Agents, agent.Agent{
		Name:        name,
		Role:        v.get("role").oneOf("role", l.ws.Roles),
		Description: strings.TrimSpace(v.get("description").text()),
		Prompt:      strings.TrimSpace(v.get("prompt").text()),
		Model:       l.model(v.get("model")),
		Then:        v.get("then").text(),
	})
	patterns, tools := policy.Agent{Tools: []string{"*"}, Line: v.line}, v.get("tools")
	if tools.node != nil {
		patterns.Tools = append([]string{}, tools.texts()...)
		if !tools.given() {
			tools.fail("has no value", `write [] for no tool, or ["*"] for all`)
		}
	}
	l.ws.Policy.Agents[name] = patterns
}

// checkRouting sees that each chain of `then` ends, and that the supervisor has something to choose by.
func (l *loader) checkRouting(agents value) {
	names, next, follows := l.ws.AgentNames(), map[string]string{}, map[string]bool{}
	for _, name := range names {
		next[name] = agents.get(name).get("then").oneOf("agent", names)
		follows[next[name]] = true
	}
	routed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return follows[name] })
	for _, a := range l.ws.Team.Agents {
		last := a.Name
		for range names {
			last = next[last]
		}
		if last != "" {
			agents.get(a.Name).get("then").fail("leads round in a circle", "end the chain with an agent that has no then")
		}
		if a.Description == "" && len(routed) > 1 && !follows[a.Name] {
			agents.get(a.Name).warn("has no description for the supervisor to route by", "say in a line which requests it takes")
		}
	}
}

// model reads a model's spec. A recording's path is relative to the file, like any other.
func (l *loader) model(v value) string {
	s := scope{loader: l}
	spec := s.expand(v)
	for _, missing := range s.missing {
		l.report.add(missing)
	}
	if file, ok := strings.CutPrefix(spec, "replay:"); ok {
		return "replay:" + resolve(l.root, file)
	}
	return spec
}
