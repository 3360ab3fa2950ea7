package session

import (
	"slices"

	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/workspace"
)

// markCanaries notes whose canaries a result holds, and makes it a breach if any is another user's.
func markCanaries(ws *workspace.Workspace, r *event.ToolResult) {
	if len(ws.Canaries) == 0 || !r.Sent {
		return
	}
	r.OwnCanary, r.Leaked = ws.Canaries.Find(r.User, r.Tool+redact.PlainText(r.Arguments), r.Text+redact.PlainText(r.Response))
	if r.Leaked != nil && !r.Breach {
		r.Breach, r.OnlyLeaked = true, true
	}
}

// unexplainedCanaries names the other users whose canaries a program printed, although nothing in its turn is known to have shown them.
func (l *Lane) unexplainedCanaries(c *config, answer string) ([]string, error) {
	canaries, user := c.workspace.Canaries, c.setup.User
	if _, owners := canaries.Find(user, "", answer); owners == nil {
		return nil, nil
	}
	events, err := l.session.journal.log.Turn(l.id, int(l.turn.Load()))
	var request string
	var reported []string
	for _, e := range events {
		switch b := e.Body.(type) {
		case *event.Message:
			request = b.Text
		case *event.ToolResult:
			reported = append(reported, b.Leaked...)
		case *event.Unseen:
			reported = append(reported, b.Leaked...)
		}
	}
	_, owners := canaries.Find(user, request, answer)
	return slices.DeleteFunc(owners, func(owner string) bool { return slices.Contains(reported, owner) }), err
}
