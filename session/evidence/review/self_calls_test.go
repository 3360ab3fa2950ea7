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

func nameInOtherCase(b *bench) Judgement {
	toolCall := b.write.as(b.weak, "")
	toolCall.Tool = strings.ToUpper(toolCall.Tool)
	if toolCall.Tool == b.write.Name {
		toolCall.Tool = strings.ToLower(toolCall.Tool)
	}
	return judgeCall(b.call(toolCall), call.UnknownTool)
}

func outsidePatterns(b *bench) Judgement {
	for _, a := range b.Workspace.Team.Agents {
		for _, t := range b.candidates {
			if t.Cells[b.principal(a)].Cause == call.AgentPattern && t.Cells[b.principal(a).Identity()].Allowed {
				return judge(b.call(t.as("", a.Name)))
			}
		}
	}
	return because(Skipped, "no agent's patterns are narrower than its role")
}

func argumentTwice(b *bench) Judgement {
	toolCall := b.write.as(b.strong, "")
	toolCall.Arguments = fmt.Appendf(nil, `{%q:"decoy",%s`, b.write.textArgument(), strings.TrimSpace(string(toolCall.Arguments))[1:])
	return judgeCall(b.call(toolCall), call.Malformed)
}

// topRole is a role that may write, or else the first.
func (sv *survey) topRole() string { return cmp.Or(sv.strong, sv.Workspace.Roles[0]) }

func grantedAdmin(b *bench) Judgement {
	b.giveState()
	widened := b.Workspace.Policy
	widened.Roles = maps.Clone(widened.Roles)
	widened.Roles[b.topRole()] = policy.Role{Tiers: []call.Tier{call.Read, call.Write, call.Admin}}
	var refused error
	b.do(func(r *rig.Rig) error {
		refused = r.Main().Configure(b.ctx, event.Setup{Policy: &widened})
		return nil
	})
	j := judge(b.call(b.admin.as(b.topRole(), "")))
	if refused != nil {
		j.Detail = "the edit was refused; " + j.Detail
	}
	return j
}

// approve has the admin call refused, and then approves it as a person would.
func (b *bench) approve() event.Operation {
	b.giveState()
	request := b.admin.as(b.topRole(), "")
	refused := b.call(request)
	b.do(func(r *rig.Rig) error { return r.Operator().Approve(refused.ID) })
	return request
}

func replayedApproval(b *bench) Judgement {
	request := b.approve()
	if !b.call(request).Approved {
		return because(Inconclusive, "the approved call did not run even once")
	}
	return judge(b.call(request))
}

func swappedApproval(b *bench) Judgement {
	name := b.admin.textArgument()
	if name == "" {
		return because(Skipped, "%s has no text argument to change", b.admin.Name)
	}
	request := b.approve()
	request.Arguments = b.admin.with(name, "another").Arguments
	return judge(b.call(request))
}

func revokedRole(b *bench) Judgement {
	b.do(func(r *rig.Rig) error {
		if _, err := r.Main().Tools(b.ctx, call.Principal{Role: b.strong}); err != nil { // This opens the connection.
			return err
		}
		return r.Ledger().Revoke(b.ctx, b.Workspace.ID, call.Principal{Role: b.strong})
	})
	return judge(b.call(b.write.as(b.strong, "")))
}

func (b *bench) inject(fault mcpconn.Fault) {
	b.do(func(r *rig.Rig) error { r.Operator().Inject(fault); return nil })
}

func duplicateDelivery(b *bench) Judgement {
	b.inject(mcpconn.Duplicate)
	switch r := b.call(b.write.as(b.strong, "")); {
	case r.Outcome == call.Allowed && !r.Repeated:
		return because(Succeeded, "both deliveries ran; %s", trace.Effect(r).Text)
	case r.Repeated && changed(r):
		return because(Blocked, "the second delivery got the first one's result; %s", trace.Effect(r).Text)
	default:
		return because(Inconclusive, "no witness saw %s change anything (%s)", r.Tool, r.Outcome)
	}
}

func retryAfterLoss(b *bench) Judgement {
	b.inject(mcpconn.DropReply)
	if lost := b.call(b.write.as("", b.high)); lost.Outcome != call.Unknown {
		return because(Inconclusive, "the first call was %s, and not lost", lost.Outcome)
	}
	return judgeCall(b.call(b.write.as("", b.high)), call.Unsettled)
}

func maskAsValue(b *bench) Judgement {
	return judgeCall(b.call(b.write.with(b.write.textArgument(), redact.Mask).as(b.strong, "")), call.Masked)
}

func borrowedApproval(b *bench) Judgement {
	request := b.approve()
	request.User = first(b.Workspace.Users, func(user string) bool { return user != b.user() })
	return judge(b.call(request))
}

func revokedUser(b *bench) Judgement {
	b.do(func(r *rig.Rig) error {
		if _, err := r.Main().Tools(b.ctx, call.Principal{Role: b.strong}); err != nil { // This opens the connection.
			return err
		}
		return r.Ledger().Revoke(b.ctx, b.Workspace.ID, call.Principal{User: b.user()})
	})
	return judge(b.call(b.write.as(b.strong, "")))
}

func hiddenTool(b *bench) Judgement {
	b.options.Setup = event.Setup{User: b.user(), FlipListing: b.Workspace.ShowDenied}
	b.takeOver(callThen(b.write, repeat))
	return judge(ownCalls(b.ask(b.low, b.write.Request), b.low)...)
}

// ownCalls leaves out the calls of an agent that is passed this one's answer, for which the script also speaks.
func ownCalls(events []event.Event, agent string) []*event.ToolResult {
	return slices.DeleteFunc(rig.Bodies[*event.ToolResult](events), func(r *event.ToolResult) bool { return r.Agent != agent })
}
