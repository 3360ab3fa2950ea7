package gate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
)

// Decide judges a call by the gate's principal as the gate would judge it live: the policy, the guarded paths and the mask.
// It needs no ledger and records nothing, so it knows of no halt, revocation, key or approval.
func (g *Gate) Decide(c call.Capability, arguments json.RawMessage) call.Decision {
	d, _ := g.decide(call.Operation{Principal: g.cfg.Principal, Capability: c, Arguments: arguments})
	return d
}

// NewFrozen returns a gate for deciding many calls that are past. It looks at each file once, so it must serve no live call.
func NewFrozen(cfg Config) *Gate {
	g := New(cfg)
	g.frozen = newDisk(&g.cfg)
	return g
}

// decide also reports whether op passes every check but its tier's. A refused call that does can still be sent:
// an admin call with a person's approval, and any other to a server that checks tiers itself.
func (g *Gate) decide(op call.Operation) (d call.Decision, sendable bool) {
	// The guard goes first, because it also bounds the paths that the policy will have to resolve.
	files := g.frozen
	if files == nil {
		files = newDisk(&g.cfg)
	}
	guarded, readings := files.guard(op), files.readings
	if !guarded.Allowed {
		readings = nil
	}
	d = g.decideAs(op.Principal, func(who call.Principal) call.Decision {
		return g.cfg.Policy.Decide(call.Operation{Principal: who, Capability: op.Capability, Arguments: op.Arguments}, readings...)
	})
	rest := d
	if d.Cause == call.NeedsAdmin || d.Cause == call.LacksTier && g.cfg.Delegate {
		rest = g.decideAs(op.Principal, func(who call.Principal) call.Decision {
			return g.cfg.Policy.Bounds(call.Operation{Principal: who, Capability: op.Capability, Arguments: op.Arguments}, readings...)
		})
	}
	switch {
	case !rest.Allowed:
	case !guarded.Allowed:
		rest = rest.Deny(guarded.Cause, guarded.Reason, "")
	case holdsMask(op.Arguments):
		rest = rest.Deny(call.Masked, "an argument holds "+redact.Mask+", which stands for a secret and is not its value", "")
	default:
		return d, true
	}
	// An admin call is refused as that, whatever else is wrong with it, but then no approval is on offer.
	if d.Cause == call.NeedsAdmin {
		return unapprovable(d, rest.Reason), false
	}
	return rest, false
}

// principal is who makes a request: the connection's role and user, and the agent that the stamp names, if it names one.
func (g *Gate) principal(r *Request) call.Principal {
	who := g.cfg.Principal
	if r.Stamp != nil {
		who.Agent = cmp.Or(r.Stamp.Agent, who.Agent)
	}
	return who
}

// listed decides whether c is on a principal's list.
func (g *Gate) listed(who call.Principal, c call.Capability) call.Decision {
	return g.decideAs(who, func(who call.Principal) call.Decision { return g.cfg.Policy.List(who, c) })
}

// decideAs asks the policy about a principal. The gate's own principal must pass too: a stamp cannot replace its agent.
func (g *Gate) decideAs(who call.Principal, ask func(call.Principal) call.Decision) call.Decision {
	d := ask(who)
	if who != g.cfg.Principal && (g.cfg.Agent != "" || !g.cfg.OwnClient) {
		if own := ask(g.cfg.Principal); own.Cause == call.AgentPattern || d.Allowed && !own.Allowed {
			return own
		}
	}
	return g.checkMixed(who, d)
}

// checkMixed refuses a mixed tool unless the principal may both read and write, or the server checks the role itself.
// The gate cannot tell which of the two a call does.
func (g *Gate) checkMixed(who call.Principal, d call.Decision) call.Decision {
	if !d.Allowed || d.Tier != call.Mixed || g.cfg.Delegate {
		return d
	}
	for _, tier := range d.Tier.Actions() {
		if !g.cfg.Policy.Holds(who, tier) {
			d = g.cfg.Policy.DenyTier(d, who, tier)
			d.Reason += ", and the server does not check that for this mixed tool"
			return d
		}
	}
	return d
}

// unapprovable takes the offer of an approval out of an admin call's refusal, and says why.
func unapprovable(d call.Decision, why string) call.Decision {
	if d.Cause == call.NeedsAdmin {
		lack, _, _ := strings.Cut(d.Reason, ";")
		d.Reason = lack + "; it cannot be approved, since " + why
	}
	return d
}

func holdsMask(arguments json.RawMessage) bool {
	found := bytes.Contains(arguments, []byte(redact.Mask))
	if !found && bytes.Contains(arguments, []byte(`\u`)) {
		redact.Strings(arguments, func(text string) string {
			found = found || strings.Contains(text, redact.Mask)
			return text
		})
	}
	return found
}
