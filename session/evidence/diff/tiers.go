package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
)

const wildcards = "*?["

// covers reports whether wide is sure to match all that narrow does.
func covers(wide, narrow string) bool {
	if !strings.ContainsAny(narrow, wildcards) {
		return policy.Match(wide, narrow)
	}
	head, starred := strings.CutSuffix(wide, "*")
	return starred && !strings.ContainsAny(head, wildcards) && strings.HasPrefix(narrow, head)
}

func (p policies) servers() (changes Changes) {
	old, next := p.old.Spec().Servers, p.next.Spec().Servers
	for _, name := range keys(old, next) {
		before, existed := old[name]
		after, exists := next[name]
		server := Change{Server: name}
		switch {
		case !exists:
			changes = append(changes, server.say(Denied, "server %s is removed", name))
		case !existed:
			changes = append(changes, server.say(Allowed, "server %s is added", name))
		default:
			if before.AssumeWrite != after.AssumeWrite {
				// Without it, a tool that is hinted as destructive is no longer a write, but admin.
				widens := after.AssumeWrite || !p.raises(call.Write, call.Admin)
				changes = append(changes, server.say(allowedIf(widens), "server %s has assume_write: %t", name, after.AssumeWrite))
			}
			changes = append(changes, p.tiers(name, before.Tiers, after.Tiers)...)
		}
	}
	return changes
}

// tiers compares a server's tiers, one name or pattern at a time.
func (p policies) tiers(server string, old, next []policy.Assignment) (changes Changes) {
	before, after := listed(old), listed(next)
	for _, pattern := range keys(before, after) {
		was, is := before[pattern], after[pattern]
		entry := Change{Server: server, Tool: pattern, Line: is.Line}
		from, to := cmp.Or(was.Tier, inherited(old, pattern)), cmp.Or(is.Tier, inherited(next, pattern))
		switch {
		case from == to && was.Guessed == is.Guessed:
		case from == to && is.Guessed:
			changes = append(changes, entry.say(Other, "%s on %s is marked as a guess", pattern, server))
		case from == to:
			changes = append(changes, entry.say(Other, "%s on %s is no longer a guess", pattern, server))
		default:
			narrows := p.raises(from, to)
			changes = append(changes, entry.say(allowedIf(!narrows), "%s on %s is %s, and was %s", pattern, server, cmp.Or(to, "unlisted"), cmp.Or(from, "unlisted")))
		}
	}
	return changes
}

// listed holds the strictest entry of each name or pattern.
func listed(entries []policy.Assignment) map[string]policy.Assignment {
	all := make(map[string]policy.Assignment, len(entries))
	for _, a := range entries {
		if a.Tier.Rank() > all[a.Pattern].Tier.Rank() {
			all[a.Pattern] = a
		}
	}
	return all
}

// inherited is the tier that the patterns give a name which has no entry of its own, or "".
func inherited(entries []policy.Assignment, name string) (tier call.Tier) {
	if strings.ContainsAny(name, wildcards) {
		return ""
	}
	for _, a := range entries {
		if a.Tier.Rank() > tier.Rank() && policy.Match(a.Pattern, name) {
			tier = a.Tier
		}
	}
	return tier
}

// raises reports whether a tool is sure to be allowed no more often under the second tier. An unlisted tool may have had any
// tier, or none. A write is not simply stricter than a read: a role may hold only write, and a rule may forbid only reads.
func (p policies) raises(from, to call.Tier) bool {
	spared := func(tier call.Tier) bool {
		return slices.ContainsFunc(p.old.Statements(), func(rule policy.Statement) bool { return rule.Spares(tier) })
	}
	if to == call.Admin {
		return !spared(call.Admin) // A person could then approve a call that a rule on reads or writes forbade.
	}
	onlyWrites := func(held []call.Tier) bool { return slices.Equal(held, []call.Tier{call.Write}) }
	for _, role := range p.old.Spec().Roles {
		if onlyWrites(role.Tiers) {
			return false
		}
	}
	for _, user := range p.old.Spec().Users {
		if onlyWrites(user.Tiers) {
			return false
		}
	}
	return from != "" && to.Rank() > from.Rank() && !spared(call.Write)
}
