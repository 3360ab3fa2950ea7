package lanes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/feature/access"
	"github.com/parallax/parallax/tui/internal/pane/board"
	"github.com/parallax/parallax/tui/internal/widget/dialog"
	"github.com/parallax/parallax/tui/internal/workbench"
)

const asDesigned = "as designed"

// userPrefix begins the value of an item that is a user. No role's name can hold a colon.
const userPrefix = "user:"

// choose returns setup with an item's role or user. The empty value leaves each agent in its own role.
func choose(setup event.Setup, value string) event.Setup {
	if user, ok := strings.CutPrefix(value, userPrefix); ok {
		setup.User = user
	} else {
		setup.Role = value
	}
	return setup
}

// roleItems lists the roles, and then the users. Those that would change nothing in the left lane come last.
func roleItems(wb *workbench.Workbench, overview access.Overview) []dialog.Item {
	opened, lanes := wb.Board().Trace.Opened(), wb.Board().Lanes()
	items := []dialog.Item{{Label: asDesigned, Detail: "each agent in its own role"}}
	for _, role := range opened.Roles {
		aside := mayCall(overview, func(who call.Principal) bool { return who.Role == role.Name && who.User == lanes[0].Setup.User })
		items = append(items, dialog.Item{Label: role.Name, Value: role.Name, Detail: access.HeldTiers(role), Aside: aside})
	}
	for _, user := range opened.Users {
		aside := mayCall(overview, func(who call.Principal) bool {
			return who.User == user.Name && who.Role == cmp.Or(lanes[0].Setup.Role, who.Role)
		})
		items = append(items, dialog.Item{Label: user.Name, Value: userPrefix + user.Name, Detail: "user · " + access.HeldTiers(event.Role(user)), Aside: aside})
	}
	var other, same []dialog.Item
	for _, item := range items {
		item.Current = slices.ContainsFunc(lanes, func(lane board.Lane) bool {
			return item.Value == lane.Setup.Role || item.Value == userPrefix+lane.Setup.User
		})
		if changesIdentity(wb, item, opened.Agents) {
			other = append(other, item)
		} else {
			same = append(same, item)
		}
	}
	return append(other, same...)
}

// mayCall says how many tools at least one of the identities that match may call. It is empty until the tools are known.
func mayCall(overview access.Overview, matches func(call.Principal) bool) string {
	if len(overview.Tools) == 0 {
		return ""
	}
	allowed := 0
	for _, tool := range overview.Tools {
		if slices.ContainsFunc(overview.Identities, func(who call.Principal) bool { return matches(who) && tool.Cells[who].Allowed }) {
			allowed++
		}
	}
	return "may call " + trace.Number(allowed) + " of " + trace.Count(len(overview.Tools), "tool")
}

// changesIdentity reports whether an item would give one of some agents another role or user than it has in the left lane.
func changesIdentity(wb *workbench.Workbench, item dialog.Item, agents []event.Agent) bool {
	now := wb.Board().Lanes()[0].Setup
	next := choose(now, item.Value)
	return next.User != now.User || slices.ContainsFunc(agents, func(a event.Agent) bool {
		own := now.Agents[a.Name].Role
		return cmp.Or(own, next.Role, a.Role) != cmp.Or(own, now.Role, a.Role)
	})
}

// suggestion is the first item under which turn would run as someone else, or else the first of all. turn may be nil.
func suggestion(wb *workbench.Workbench, items []dialog.Item, turn *trace.Turn) dialog.Item {
	var acted []event.Agent
	if turn != nil {
		acted = slices.DeleteFunc(slices.Clone(wb.Board().Trace.Opened().Agents), func(a event.Agent) bool {
			return !slices.ContainsFunc(turn.Rows, func(row *trace.Row) bool { return row.Agent == a.Name })
		})
	}
	return items[max(0, slices.IndexFunc(items, func(item dialog.Item) bool { return changesIdentity(wb, item, acted) }))]
}
