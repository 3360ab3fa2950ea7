package tui

import (
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/tui/internal/workbench"
)

func TestAForkChangesOneThingInTheRightLaneOnly(t *testing.T) {
	l := openLive(t, "orbit")
	l.run("/send " + ticketRequest)
	for _, c := range []struct {
		change, role string
		cause        call.Cause
	}{
		{"role reader", "reader", call.LacksTier},
		{"agent-role ticket_agent as reader", "reader", call.LacksTier},
		{"policy writer loses write", "writer", call.LacksTier},
		{"policy create_ticket is admin", "writer", call.NeedsAdmin},
	} {
		l.run("/fork 1 " + c.change)
		left, right := l.lastResult(1, 0), l.lastResult(1, 1)
		if left.Outcome != call.Allowed || right.Outcome != call.Denied || right.Role != c.role || right.Cause != c.cause {
			t.Errorf("%s: left is %s; right is %s as %s for %s", c.change, left.Outcome, right.Outcome, right.Role, right.Cause)
		}
		if lanes := l.wb.Session().Lanes(); len(lanes) != 2 || lanes[0].Setup.Policy != nil || len(lanes[0].Setup.Agents) > 0 {
			t.Errorf("%s: the lanes are %+v", c.change, lanes)
		}
	}
	l.run("/keep left")
	l.run("/send Create a ticket saying the trial is too short.")
	if got := l.lastResult(2, 0).Outcome; got != call.Allowed {
		t.Errorf("after the forks, a write is %s", got)
	}
}

func TestAForkThatCannotBeMadeSaysWhyAndOpensNoLane(t *testing.T) {
	l := openLive(t, "orbit")
	l.run("/fork")
	l.want("there is no turn to fork yet")
	l.run("/send Is SAML supported?")
	for args, want := range map[string]string{
		"7":             "the left lane has no turn 7",
		"1 rol":         `there is no "rol" here`,
		"1 role nobody": `there is no "nobody" here`,
	} {
		l.run("/fork " + args)
		l.want(want)
	}
	if l.wb.Board().Split() {
		t.Error("a second lane is open")
	}
}

func TestKeepingTheRightLaneGoesOnUnderItsRole(t *testing.T) {
	l := openLive(t, "orbit")
	l.run("/send Is SAML supported?")
	l.run("/fork role reader")
	l.run("/keep right")
	l.run("/send " + ticketRequest)
	if got := l.lastResult(2, 0); l.wb.Board().Split() || got.Outcome != call.Denied || l.tickets() != 0 {
		t.Errorf("the write is %s as %s:\n%s", got.Outcome, got.Role, l.screen())
	}
}

func TestTheRoleSwitcherTakesATypedName(t *testing.T) {
	l := openLive(t, "orbit")
	l.run("/send " + ticketRequest)
	l.send(workbench.Executing("/role"))
	l.press("nobody", "enter")
	l.want("no match")
	l.press("esc")
	l.send(workbench.Executing("/role"))
	l.press("READ", "enter")
	l.idle()
	if got := l.lastResult(1, 1); got.Role != "reader" || got.Outcome != call.Denied {
		t.Errorf("the right lane's call is %s as %s", got.Outcome, got.Role)
	}
}

func TestTheRoleSwitcherComparesWithSomeoneElse(t *testing.T) {
	for _, c := range []struct{ workspace, request, keys, want string }{
		{"orbit", ticketRequest, "enter", "reader"},
		{"orbit", ticketRequest, "down enter", "reader"},
		{"orbit", "Is SAML supported?", "enter", "writer"}, // A reader answered it.
		{"helpdesk", ticketRequest, "enter", "writer for viewer"},
		{"helpdesk", ticketRequest, "down enter", "writer for viewer"},
	} {
		t.Run(c.workspace+" "+c.keys, func(t *testing.T) {
			l := openLive(t, c.workspace)
			l.run("/send " + c.request)
			l.send(workbench.Executing("/role"))
			l.press(strings.Fields(c.keys)...)
			l.idle()
			if got := l.lastResult(1, 1).Principal().Identity().Label(); got != c.want {
				t.Errorf("the right lane ran as %s, want %s", got, c.want)
			}
		})
	}
}
