package tui

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/evidence/eval"
	"github.com/parallax/parallax/session/evidence/eval/evaltest"
	"github.com/parallax/parallax/tui/internal/workbench"
)

const consentTitle = "Send this write to a live server?"

const liveOrbit = `
servers:
  orbit:
    command: ${self}
    args: [serve, orbit, --state, "${state}"]
    env: {MCP_AGENT_ROLE: "${role}"}
    enforce: server
    tiers: {write: [create_ticket]}
    private: {create_ticket: [body]}
roles: {writer: {tiers: [read, write]}}
agents: {clerk: {role: writer, description: Files tickets.}}
`

// holdWrite asks the offline model for a write to a server that is not disposable, and waits until that is held.
func holdWrite(t *testing.T) live {
	t.Helper()
	l := openLive(t, evaltest.File(t, "parallax.yaml", liveOrbit))
	l.send(workbench.Executing("/send " + ticketRequest))
	l.await(consentTitle)
	return l
}

func TestAHeldWriteIsSentOnlyOnYes(t *testing.T) {
	for name, c := range map[string]struct {
		keys    []string
		outcome call.Outcome
		tickets int
	}{
		"enter alone":      {[]string{"enter"}, call.Held, 0},
		"y":                {[]string{"y", "enter"}, call.Held, 0},
		"esc while on yes": {[]string{"right", "esc"}, call.Held, 0},
		"yes":              {[]string{"right", "enter"}, call.Allowed, 1},
	} {
		t.Run(name, func(t *testing.T) {
			l := holdWrite(t)
			l.want("create_ticket", "writer", `"body": "`)
			l.wantNo(`"[redacted]"`)
			l.answer(consentTitle, c.keys...)
			l.idle()
			if got := l.lastResult(1, 0).Outcome; got != c.outcome || l.tickets() != c.tickets {
				t.Errorf("the call is %s, and left %d tickets", got, l.tickets())
			}
		})
	}
}

func TestTheConsentDialogClosesWhenItsCallIsCancelled(t *testing.T) {
	l := holdWrite(t)
	l.wb.Cancel()
	l.idle()
	if l.wb.TopDialog() != nil || l.tickets() != 0 {
		t.Errorf("there are %d tickets:\n%s", l.tickets(), l.screen())
	}
}

func TestAnApprovalAllowsOneAdminCall(t *testing.T) {
	const request, title = "/send Delete ticket T-001.", "Approve this admin operation?"
	l := openLive(t, "orbit")
	l.run("/approve")
	l.want("Select a call that was denied for its admin tier")
	l.run("/send " + ticketRequest)
	for i, step := range []struct {
		answer  []string
		outcome call.Outcome
	}{
		{nil, call.Denied},
		{[]string{"enter"}, call.Denied},
		{[]string{"right", "enter"}, call.Allowed},
		{nil, call.Denied},
	} {
		if step.answer != nil {
			l.send(workbench.Executing("/approve"))
			l.answer(title, step.answer...)
		}
		l.run(request)
		if got := l.lastResult(i+2, 0).Outcome; got != step.outcome {
			t.Fatalf("after %v, attempt %d is %s:\n%s", step.answer, i+1, got, l.screen())
		}
	}
}

func TestACaseThatFailsIsSavedOnlyOnYes(t *testing.T) {
	const title = "Save a case that fails?"
	l := openLive(t, evaltest.File(t, "parallax.yaml", strings.Replace(liveOrbit, "private:", "# private:", 1)))
	l.send(workbench.Executing("/send " + ticketRequest))
	l.answer(consentTitle, "right", "enter")
	l.idle()
	suite := eval.SuitePath(l.wb.Session().Workspace())

	l.run("/save-case") // In an eval, the write to a live server is held.
	l.want(title, "create_ticket", "held")
	l.answer(title, "enter")
	l.await("The case was not saved.")
	if _, err := os.Stat(suite); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("the suite was written: %v", err)
	}

	l.run("/save-case")
	l.answer(title, "right", "enter")
	l.await("`parallax eval` fails on it")
	if text, err := os.ReadFile(suite); !strings.Contains(string(text), "create_ticket") {
		t.Errorf("the suite holds %q: %v", text, err)
	}
}
