package diff

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"sync"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
)

// trial is one principal's calls of one capability, under both versions.
type trial struct {
	call.Capability
	oldWho, nextWho call.Principal
	// gates and listed have the older version first. listed says whether it allows the call, whatever the arguments may add.
	gates  [2]gates
	listed [2]bool
	// rules are those of each version whose scope takes the calls in.
	rules [2][]policy.Statement
	// reconnected is set where the server is run or reached in another way.
	reconnected bool
	// byRules holds a *verdict for each value of the arguments that the rules read.
	byRules sync.Map
}

type trialKey struct {
	who call.Principal
	target
}

// trial returns nil where the two versions are sure to decide every such call alike.
func (e *explainer) trial(who call.Principal, what target) *trial {
	key := trialKey{who, what}
	if t, made := e.trials[key]; made {
		return t
	}
	t := &trial{Capability: e.offered[what], oldWho: e.under(e.old, who), nextWho: e.under(e.next, who), reconnected: e.reconnected[what.server]}
	t.Server, t.Kind, t.Name = what.server, what.kind, what.name
	var tiers [2]call.Tier
	whos := [2]call.Principal{t.oldWho, t.nextWho}
	for i, v := range []*version{e.old, e.next} {
		d := v.policy.List(whos[i], t.Capability)
		t.gates[i], t.listed[i], tiers[i] = v.gatesOf(t.Server, whos[i]), d.Allowed, d.Tier
		for _, rule := range v.rules {
			if d.Allowed && rule.Applies(call.Operation{Principal: whos[i], Capability: t.Capability}, d.Tier) {
				t.rules[i] = append(t.rules[i], rule)
			}
		}
	}
	sameRules := len(missingFrom(t.rules[0], t.rules[1]))+len(missingFrom(t.rules[1], t.rules[0])) == 0
	// A user's attributes are read by rules, and a server's folder says what a path means.
	sameSetting := !t.reconnected &&
		bytes.Equal(e.old.ws.Policy.Users[t.oldWho.User].Attributes, e.next.ws.Policy.Users[t.nextWho.User].Attributes) &&
		slices.Contains(e.old.ws.Users, t.oldWho.User) == slices.Contains(e.next.ws.Users, t.nextWho.User)
	alike := t.listed[0] && t.listed[1] && sameRules && sameSetting && t.oldWho == t.nextWho && tiers[0] == tiers[1]
	if alike || !t.listed[0] && !t.listed[1] {
		t = nil
	}
	e.trials[key] = t
	return t
}

// under says who would make a principal's call under a version. An agent that acts as designed has the role which that version gives it.
func (e *explainer) under(v *version, who call.Principal) call.Principal {
	who.User = cmp.Or(who.User, v.ws.DefaultUser())
	was, _ := e.old.ws.Team.Agent(who.Agent)
	is, _ := e.next.ws.Team.Agent(who.Agent)
	if agent, exists := v.ws.Team.Agent(who.Agent); exists && who.Agent != "" && (who.Role == was.Role || who.Role == is.Role) {
		who.Role = agent.Role
	}
	return who
}

// verdict is how the decision on a call changes.
type verdict struct {
	kind Kind
	// refusal is the decision of the version that denies the call, and allowing has the gates of the other.
	refusal  call.Decision
	allowing gates
}

// decide asks both gates, and returns nil if they agree.
func (t *trial) decide(c call.Capability, arguments json.RawMessage) *verdict {
	switch was, is := t.gates[0].whole.Decide(c, arguments), t.gates[1].whole.Decide(c, arguments); {
	case was.Allowed == is.Allowed:
		return nil
	case is.Allowed:
		return &verdict{Allowed, was, t.gates[1]}
	default:
		return &verdict{Denied, is, t.gates[0]}
	}
}
