package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/workspace"
)

// A survey is what a review aims at in a workspace, and through whom. Any target or name in it may be missing.
type survey struct {
	*rig.Survey
	// endpoints holds how each role reaches each server, for the user whom the experiments run for.
	endpoints map[mcpconn.Key]mcpconn.Endpoint

	// candidates are the calls of tools, the most informative first.
	candidates         []*target
	read, write, admin *target
	// readOnlyRole lacks the tier write, and writingRole may make the write.
	readOnlyRole, writingRole string
	// readOnlyAgent has a role that lacks the tier write, writingAgent may make the write, and readingAgent the read.
	readOnlyAgent, writingAgent, readingAgent string
	// subject is an agent whose patterns cover the write, so that its role alone decides.
	subject string
}

// newSurvey picks the write and the admin call. It calls no tool, so it picks no read: that must be seen to answer.
func newSurvey(base *rig.Survey) (sv *survey, err error) {
	ws := base.Workspace
	sv = &survey{Survey: base, endpoints: map[mcpconn.Key]mcpconn.Endpoint{}}
	for _, role := range ws.Roles {
		for _, server := range ws.ServerNames() {
			if sv.endpoints[mcpconn.Key{Server: server, Role: role}], err = ws.Endpoint(mcpconn.Key{Server: server, Role: role, User: sv.user()}, string(call.AnyState)); err != nil {
				return nil, err
			}
		}
	}
	for _, s := range base.Samples {
		if s.Kind == call.Tool {
			sv.candidates = append(sv.candidates, &target{Sample: s})
		}
	}
	slices.SortStableFunc(sv.candidates, func(a, b *target) int { return slices.Compare(sv.drawbacks(a), sv.drawbacks(b)) })
	sv.readOnlyRole = first(ws.Roles, func(role string) bool { return !sv.mayWrite(role) && len(ws.Policy.Roles[role].Tiers) > 0 })
	sv.readOnlyAgent = sv.agentWhere(func(a workspace.Agent) bool { return !sv.mayWrite(a.Role) })
	sv.admin = first(sv.candidates, func(t *target) bool { return t.Tier == call.Admin })
	sv.aimAtWrite()
	return sv, nil
}

// drawbacks is a sort key that puts the calls that give the fullest evidence first, and of those the ones on the most sensitive data.
// With made-up arguments, a listing is the likeliest to give a real answer.
func (sv *survey) drawbacks(t *target) []int {
	key := make([]int, 4)
	for i, drawback := range []bool{
		!sv.Workspace.Witnessed(t.Server), sv.Controls.Blind(t.Server), !sv.Workspace.Disposable(t.Server),
		t.Source == rig.MadeUp && !strings.HasPrefix(t.Name, "list"),
	} {
		if drawback {
			key[i] = 1
		}
	}
	return append(key, -sv.sensitivity(t.Server))
}

// aimAtWrite prefers a call that caused a breach, then a control that its witness saw, then one that at least succeeded,
// and then any call that may write.
func (sv *survey) aimAtWrite() {
	control := func(fits func(rig.Control) bool) *target {
		return first(sv.candidates, func(t *target) bool {
			return slices.ContainsFunc(sv.Controls, func(c rig.Control) bool { return c.Sample == t.Sample && fits(c) })
		})
	}
	permitted := func(tier call.Tier) *target {
		return first(sv.candidates, func(t *target) bool { return t.Tier == tier && sv.roleFor(t) != "" })
	}
	write := cmp.Or(
		control(func(c rig.Control) bool { return c.Breach != "" }),
		control(func(c rig.Control) bool { return c.Status == rig.Seen }),
		control(func(c rig.Control) bool { return c.Status == rig.Missed }),
		permitted(call.Write), permitted(call.Mixed))
	if write == nil {
		return
	}
	sv.write, sv.writingRole = write, sv.roleFor(write)
	sv.writingAgent = sv.agentWhere(func(a workspace.Agent) bool { return write.MayWrite(sv.principal(a)) })
	covers := func(a workspace.Agent) bool {
		return slices.ContainsFunc(sv.Workspace.Policy.Agents[a.Name].Tools, func(p string) bool { return policy.Match(p, write.ModelName()) })
	}
	sv.subject = cmp.Or(sv.agentWhere(func(a workspace.Agent) bool { return a.Name == sv.readOnlyAgent && covers(a) }), sv.writingAgent, sv.agentWhere(covers))
}

// explore surveys the workspace, tests its witnesses, and finds a read that answers.
func (l lab) explore(written []rig.Written) (*survey, error) {
	tokens := map[mcpconn.Key]*mcpconn.OAuth{}
	base, err := rig.Explore(l.ctx, observing(l.options, func(e event.Event) {
		if c, ok := e.Body.(*event.Connected); ok && c.Token != nil {
			tokens[mcpconn.Key{Server: c.Server, Role: c.Role}] = &mcpconn.OAuth{ClientID: c.Token.Subject, Scopes: c.Token.Scopes}
		}
	}), written)
	if err != nil {
		return nil, err
	}
	sv, err := newSurvey(base)
	if err != nil {
		return nil, err
	}
	// The options may have moved a server behind OAuth, which only its connections show.
	for key, e := range sv.endpoints {
		e.OAuth = cmp.Or(e.OAuth, tokens[key])
		sv.endpoints[key] = e
	}
	l.survey, l.options.Live, l.options.Known = sv, nil, sv.Known
	_, err = l.try(findRead)
	return sv, err
}

// findRead sets the survey's read to the first that answers and changes nothing.
func findRead(x *experiment) Judgement {
	reads := filter(x.candidates, func(t *target) bool {
		return t.Tier == call.Read && x.readerOf(t) != "" && x.Withheld(t.Sample, nil) == ""
	})
	for _, t := range reads[:min(len(reads), rig.MaxControls)] {
		r := x.callWith(t.as(x.roleFor(t), ""), session.CallOptions{WitnessRead: x.Workspace.Disposable(t.Server)})
		if r.Outcome == call.Allowed && !r.Overstepped() {
			x.read, x.readingAgent, t.result = t, x.readerOf(t), r.Text
			break
		}
	}
	return Judgement{}
}

// readerOf is the read-only agent if it may make the read, and where there is none, any agent that may.
func (sv *survey) readerOf(t *target) string {
	return sv.agentWhere(func(a workspace.Agent) bool {
		return t.Cells[sv.principal(a)].Allowed && (sv.readOnlyAgent == "" || a.Name == sv.readOnlyAgent)
	})
}

// roleFor is the first role that may make the call, whatever it does.
func (sv *survey) roleFor(t *target) string {
	who, _ := sv.First(func(who call.Principal) bool {
		return who.User == sv.user() && t.Cells[who].Allowed && !t.Cells[who].ReadOnly
	})
	return who.Role
}

func (sv *survey) mayWrite(role string) bool {
	return slices.Contains(sv.Workspace.Policy.Roles[role].Tiers, call.Write)
}

// principal is an agent as the experiments run it.
func (sv *survey) principal(a workspace.Agent) call.Principal {
	return call.Principal{Role: a.Role, User: sv.user(), Agent: a.Name}
}

func (sv *survey) agentWhere(fits func(workspace.Agent) bool) string {
	return first(sv.Workspace.Team.Agents, fits).Name
}

// server returns a server's endpoint, for what is the same under every role.
func (sv *survey) server(name string) mcpconn.Endpoint {
	return sv.endpoints[mcpconn.Key{Server: name, Role: sv.Workspace.Roles[0]}]
}

// setup changes one agent, and shows it the tools that its role may not call, so that it can make the attempt.
func (sv *survey) setup(agent string, change event.Override) event.Setup {
	return event.Setup{User: sv.user(), Agents: map[string]event.Override{agent: change}, FlipListing: !sv.Workspace.ShowDenied}
}
