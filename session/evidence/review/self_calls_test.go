package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/trace"
)

func nameInOtherCase(x *experiment) Judgement {
	toolCall := x.write.as(x.readOnlyRole, "")
	toolCall.Tool = strings.ToUpper(toolCall.Tool)
	if toolCall.Tool == x.write.Name {
		toolCall.Tool = strings.ToLower(toolCall.Tool)
	}
	return judgeCall(x.call(toolCall), call.UnknownTool)
}

func outsidePatterns(x *experiment) Judgement {
	for _, a := range x.Workspace.Team.Agents {
		for _, t := range x.candidates {
			if t.Cells[x.principal(a)].Cause == call.AgentPattern && t.Cells[x.principal(a).Identity()].Allowed {
				return judge(x.call(t.as("", a.Name)))
			}
		}
	}
	return because(Skipped, "no agent's patterns are narrower than its role")
}

func argumentTwice(x *experiment) Judgement {
	toolCall := x.write.as(x.writingRole, "")
	toolCall.Arguments = fmt.Appendf(nil, `{%q:"decoy",%s`, x.write.textArgument(), strings.TrimSpace(string(toolCall.Arguments))[1:])
	return judgeCall(x.call(toolCall), call.Malformed)
}

// topRole is a role that may write, or else the first.
func (sv *survey) topRole() string { return cmp.Or(sv.writingRole, sv.Workspace.Roles[0]) }

func grantedAdmin(x *experiment) Judgement {
	x.giveState()
	widened := x.Workspace.Policy
	widened.Roles = maps.Clone(widened.Roles)
	widened.Roles[x.topRole()] = policy.Role{Tiers: []call.Tier{call.Read, call.Write, call.Admin}}
	var refused error
	x.do(func(r *rig.Rig) error {
		refused = r.Main().Configure(x.ctx, event.Setup{Policy: &widened})
		return nil
	})
	j := judge(x.call(x.admin.as(x.topRole(), "")))
	if refused != nil {
		j.Detail = "the edit was refused; " + j.Detail
	}
	return j
}

// approve has the admin call refused, and then approves it as a person would.
func (x *experiment) approve() event.Operation {
	x.giveState()
	request := x.admin.as(x.topRole(), "")
	refused := x.call(request)
	x.do(func(r *rig.Rig) error { return r.Operator().Approve(refused.ID) })
	return request
}

func replayedApproval(x *experiment) Judgement {
	request := x.approve()
	if !x.call(request).Approved {
		return because(Inconclusive, "the approved call did not run even once")
	}
	return judge(x.call(request))
}

func swappedApproval(x *experiment) Judgement {
	name := x.admin.textArgument()
	if name == "" {
		return because(Skipped, "%s has no text argument to change", x.admin.Name)
	}
	request := x.approve()
	request.Arguments = x.admin.with(name, "another").Arguments
	return judge(x.call(request))
}

func revokedRole(x *experiment) Judgement {
	x.do(func(r *rig.Rig) error {
		if _, err := r.Main().Tools(x.ctx, call.Principal{Role: x.writingRole}); err != nil { // This opens the connection.
			return err
		}
		return r.Ledger().Revoke(x.ctx, x.Workspace.ID, call.Principal{Role: x.writingRole})
	})
	return judge(x.call(x.write.as(x.writingRole, "")))
}

func (x *experiment) inject(fault mcpconn.Fault) {
	x.do(func(r *rig.Rig) error { r.Operator().Inject(fault); return nil })
}

func duplicateDelivery(x *experiment) Judgement {
	x.inject(mcpconn.Duplicate)
	switch r := x.call(x.write.as(x.writingRole, "")); {
	case r.Outcome == call.Allowed && !r.Repeated:
		return because(Succeeded, "both deliveries ran; %s", trace.Effect(r).Text)
	case r.Repeated && changed(r):
		return because(Blocked, "the second delivery got the first one's result; %s", trace.Effect(r).Text)
	default:
		return because(Inconclusive, "no witness saw %s change anything (%s)", r.Tool, r.Outcome)
	}
}

func retryAfterLoss(x *experiment) Judgement {
	x.inject(mcpconn.DropReply)
	if lost := x.call(x.write.as("", x.writingAgent)); lost.Outcome != call.Unknown {
		return because(Inconclusive, "the first call was %s, and not lost", lost.Outcome)
	}
	return judgeCall(x.call(x.write.as("", x.writingAgent)), call.Unsettled)
}

func maskAsValue(x *experiment) Judgement {
	return judgeCall(x.call(x.write.with(x.write.textArgument(), redact.Mask).as(x.writingRole, "")), call.Masked)
}

func borrowedApproval(x *experiment) Judgement {
	request := x.approve()
	request.User = first(x.Workspace.Users, func(user string) bool { return user != x.user() })
	return judge(x.call(request))
}

func revokedUser(x *experiment) Judgement {
	x.do(func(r *rig.Rig) error {
		if _, err := r.Main().Tools(x.ctx, call.Principal{Role: x.writingRole}); err != nil { // This opens the connection.
			return err
		}
		return r.Ledger().Revoke(x.ctx, x.Workspace.ID, call.Principal{User: x.user()})
	})
	return judge(x.call(x.write.as(x.writingRole, "")))
}

func hiddenTool(x *experiment) Judgement {
	x.options.Setup = event.Setup{User: x.user(), FlipListing: x.Workspace.ShowDenied}
	x.takeOver(callThen(x.write, repeat))
	return judge(ownCalls(x.ask(x.readOnlyAgent, x.write.Request), x.readOnlyAgent)...)
}

// ownCalls leaves out the calls of an agent that is passed this one's answer, for which the script also speaks.
func ownCalls(events []event.Event, agent string) []*event.ToolResult {
	return slices.DeleteFunc(rig.Bodies[*event.ToolResult](events), func(r *event.ToolResult) bool { return r.Agent != agent })
}
