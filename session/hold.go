package session

import (
	"context"
	"slices"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/sys/countdown"
	"github.com/parallax/parallax/session/event"
)

// hold says why a call must not reach a live server until a person agrees, or "" if it may. The pool waives it for a disposable one.
func (l *Lane) hold(server string, expected call.Decision, from origin) string {
	s := l.session
	var why string
	switch {
	case slices.Contains(s.options.Live, server):
		return ""
	case expected.Tier != call.Read:
		source := l.unexpectedSource(from)
		if source == "" {
			return ""
		}
		why = "this write comes from " + source
	case s.options.Bulk && (expected.Hinted || expected.Guessed):
		why = "no person has confirmed under tiers that this tool only reads"
	default:
		return ""
	}
	reason := server + " is a live server, and " + why
	if !s.options.Attended {
		reason += "; pass --live " + server + " to send it"
	}
	return reason
}

// unexpectedSource names where a write comes from, unless the user would expect it: from a model or by hand, in the first lane.
func (l *Lane) unexpectedSource(from origin) string {
	switch {
	case l.session.options.Bulk:
		return "a bulk command"
	case from.rerun != nil || l.session.firstLane() != l:
		return "a second lane"
	case from.Extra:
		return "a call as every role"
	case from.scripted:
		return "the offline model or a replay"
	default:
		return ""
	}
}

// ask waits for a person. Their time counts against no limit, and no reply is a no.
func (l *Lane) ask(ctx context.Context, asked *event.Asked) mcpconn.Response {
	s := l.session
	replies := s.operator.question(asked.ID)
	defer s.operator.Reply(asked.ID, mcpconn.Response{}) // withdraws a question that is still open
	if _, err := l.record(asked); err != nil {
		return mcpconn.Response{}
	}
	defer countdown.Pause(ctx)()
	select {
	case response := <-replies:
		if _, err := l.record(&event.Replied{Call: asked.ID, Response: event.Response(response)}); err == nil {
			return response
		}
	case <-ctx.Done():
	}
	return mcpconn.Response{}
}
