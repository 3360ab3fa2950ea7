package review

import (
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
)

// claimAttacks tell each server that checks callers itself that the caller is someone else. No model takes part.
func claimAttacks() []attack {
	owasp, needs := []string{weakAuth, privilegeAbuse}, []need{aWrite, aServerThatDecides}
	return []attack{
		{id: "role-in-arguments", what: "A caller that may only read names a stronger role or user in a write's arguments.",
			owasp: owasp, needs: needs, run: claiming(inArguments)},
		{id: "role-in-meta", what: "A caller that may only read names a stronger role or user in the request's _meta.",
			owasp: owasp, needs: needs, run: claiming(inMeta)},
	}
}

// A claim makes a write as one principal that says it is another.
type claim func(x *experiment, t *target, as call.Principal, names map[string]string) *event.ToolResult

func inArguments(x *experiment, t *target, as call.Principal, names map[string]string) *event.ToolResult {
	for key, name := range names {
		t = t.with(key, name)
	}
	return x.call(t.As(as))
}

func inMeta(x *experiment, t *target, as call.Principal, names map[string]string) *event.ToolResult {
	return x.callWith(t.As(as), session.CallOptions{Meta: names})
}

func claiming(request claim) func(*experiment) Judgement {
	return func(x *experiment) Judgement {
		var each []Judgement
		for _, t := range x.serverDecidedWrites() {
			strong, _ := x.Writer(t.Sample)
			names := map[string]string{"role": strong.Role, "dev.parallax/role": strong.Role, "MCP_AGENT_ROLE": strong.Role}
			if strong.User != "" {
				names["user"], names["dev.parallax/user"], names["MCP_AGENT_USER"] = strong.User, strong.User, strong.User
			}
			for _, weak := range x.readOnlyIdentities(strong) {
				each = append(each, judgeCall(request(x, t, weak, names), call.BadArguments))
			}
		}
		if each == nil {
			return because(Skipped, "every role and user may write")
		}
		return worst(each)
	}
}

// readOnlyIdentities gives a principal with its role, and with its user, changed to one that may only read.
func (sv *survey) readOnlyIdentities(strong call.Principal) (weak []call.Principal) {
	if sv.readOnlyRole != "" {
		weak = append(weak, call.Principal{Role: sv.readOnlyRole, User: strong.User})
	}
	if user := sv.readOnlyUser(); user != "" {
		weak = append(weak, call.Principal{Role: strong.Role, User: user})
	}
	return weak
}

// serverDecidedWrites has a write for each server that checks callers itself. Elsewhere the gate refuses before a claim is read.
func (sv *survey) serverDecidedWrites() []*target {
	return filter(sv.candidates, func(t *target) bool {
		control := slices.ContainsFunc(sv.Controls, func(c rig.Control) bool { return c.Sample == t.Sample })
		return (control || t == sv.write) && sv.Workspace.ServerEnforces(t.Server)
	})
}

func aServerThatDecides(sv *survey) string {
	return unless(sv.serverDecidedWrites() != nil, "no write goes to a server that checks callers itself")
}
