package session

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/spelling"
	"github.com/parallax/parallax/session/workspace"
)

// ErrUnknown is wrapped by the error of naming a role, a user, an agent or a server that the workspace lacks.
var ErrUnknown = errors.New("the workspace has no")

// config is a workspace as one lane's setup changes it. It is replaced whole, and only between turns.
type config struct {
	workspace *workspace.Workspace
	setup     event.Setup
	team      workspace.Team
	policy    *policy.Policy
	// model is the default for agents that have none of their own.
	model model.Info
	state call.StateLocation
	pool  *mcpconn.Pool
	// enforced is the policy that the pool's gates hold. After a reload it decides as policy does, but may cite other lines.
	enforced *policy.Policy
}

// prepare checks a setup against a workspace. The config that it returns has no pool yet.
func (s *Session) prepare(ws *workspace.Workspace, setup event.Setup) (*config, error) {
	if err := fitsProgram(ws, setup); err != nil {
		return nil, err
	}
	spec := *cmp.Or(setup.Policy, &ws.Policy)
	roles := slices.Sorted(maps.Keys(spec.Roles))
	setup.User = cmp.Or(setup.User, ws.DefaultUser())
	err := cmp.Or(checkName("role", setup.Role, roles), checkName("user", setup.User, slices.Sorted(maps.Keys(spec.Users))))
	for name, override := range setup.Agents {
		err = cmp.Or(err, checkName("agent", name, append(ws.AgentNames(), event.Supervisor)), checkName("role", override.Role, roles))
	}
	if err != nil {
		return nil, err
	}
	c := &config{workspace: ws, setup: setup, state: s.state, model: s.defaultModel(ws, setup)}
	setup.Model = cmp.Or(setup.Model, s.options.Model)
	c.team = ws.Team.With(setup)
	c.team.Supervisor.Prompt = c.state.Expand(c.team.Supervisor.Prompt)
	for i, a := range c.team.Agents {
		c.team.Agents[i].Prompt, c.team.Agents[i].Description = c.state.Expand(a.Prompt), c.state.Expand(a.Description)
	}
	compiled, err := policy.Compile(spec)
	if err != nil {
		return nil, err
	}
	c.policy = compiled.InState(c.state)
	c.enforced = c.policy
	return c, nil
}

// checkName accepts an empty name or a known one, and refuses any other.
func checkName(kind, name string, known []string) error {
	if name == "" || slices.Contains(known, name) {
		return nil
	}
	return fmt.Errorf("%w %s %q; %s", ErrUnknown, kind, name, spelling.Choose(name, known))
}

// label says in a few words how a lane departs from its workspace.
func (c *config) label() string {
	var parts []string
	role, user := c.setup.Role, c.setup.User
	if user != "" {
		parts = append(parts, "for "+user)
	}
	if role != "" {
		parts = append(parts, "everyone as "+role)
	}
	if parts != nil {
		parts = append(parts, c.heldTiers())
	}
	for _, name := range slices.Sorted(maps.Keys(c.setup.Agents)) {
		override, whose := c.setup.Agents[name], name+"'s "
		if override.Role != "" {
			parts, whose = append(parts, name+" as "+override.Role), ""
		}
		if override.Description != "" {
			parts = append(parts, whose+"description edited")
		}
		if override.Prompt != "" {
			parts = append(parts, whose+"prompt edited")
		}
	}
	if c.setup.Policy != nil {
		parts = append(parts, "policy "+c.policy.Revision())
	}
	if parts == nil {
		parts = []string{"as designed"}
	}
	if c.setup.Model != "" {
		parts = append(parts, c.setup.Model)
	}
	return strings.Join(parts, " · ")
}

// heldTiers lists the tiers that the lane's role and its user, whichever it has, leave to its agents.
func (c *config) heldTiers() string {
	var held []string
	for _, tier := range []call.Tier{call.Read, call.Write} {
		if c.setup.Role == "" && slices.Contains(c.policy.Spec().Users[c.setup.User].Tiers, tier) ||
			c.policy.Holds(call.Principal{Role: c.setup.Role, User: c.setup.User}, tier) {
			held = append(held, string(tier))
		}
	}
	return cmp.Or(strings.Join(held, ", "), "no tier")
}

// principal is who an agent's calls are made as in this lane.
func (c *config) principal(a workspace.Agent) call.Principal {
	return call.Principal{Role: a.Role, User: c.setup.User, Agent: a.Name}
}

func (c *config) event(parent int) *event.Configured {
	return &event.Configured{
		Setup: c.setup, Edits: c.workspace.Team.Edits(c.setup), Label: c.label(), Model: c.model, Policy: c.policy.Revision(), Parent: parent,
	}
}

// sameIdentities reports whether the two may share connections: each agent holds the same role, for the same user, under the same policy.
func (c *config) sameIdentities(other *config) bool {
	return workspace.SameConnections(c.workspace, other.workspace) &&
		c.policy.Revision() == other.policy.Revision() && c.setup.Role == other.setup.Role && c.setup.User == other.setup.User &&
		slices.EqualFunc(c.team.Agents, other.team.Agents, func(a, b workspace.Agent) bool { return a.Role == b.Role })
}

// recite makes what a gate said cite the lines of the file as it is now.
func (c *config) recite(text string) string { return c.policy.Recite(c.enforced, text) }

// model opens a model once for the whole session.
func (s *Session) model(spec string) (model.Model, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if opened, ok := s.models[spec]; ok {
		return opened, nil
	}
	opened, err := s.options.Models(spec)
	if err == nil {
		s.models[spec] = opened
	}
	return opened, err
}

// defaultModel is that of a lane's agents that have none of their own.
func (s *Session) defaultModel(ws *workspace.Workspace, setup event.Setup) model.Info {
	if ws.App != nil {
		return programModel
	}
	return s.describe(cmp.Or(setup.Model, s.options.Model, ws.Model))
}

// describe also describes a model that cannot be opened, by its spec. Only a turn that needs it then fails,
// so that a missing key keeps nobody from calling a tool by hand, or from choosing another model.
func (s *Session) describe(spec string) model.Info {
	opened, err := s.model(spec)
	if err != nil {
		provider, name, _ := strings.Cut(spec, ":")
		return model.Info{Spec: spec, Provider: provider, Name: name}
	}
	return opened.Info()
}
