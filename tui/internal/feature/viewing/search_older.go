package viewing

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/tui/internal/workbench"
	"github.com/parallax/parallax/tui/present"
)

// withMessages runs then on the whole chat, oldest first.
// It loads the recent part of a stored session into the panes, and of the rest reads only the requests and the answers.
func withMessages(wb *workbench.Workbench, then func(*workbench.Workbench, []message) tea.Cmd) tea.Cmd {
	loaded := func(wb *workbench.Workbench) tea.Cmd { return then(wb, messages(wb.Board())) }
	if wb.Session() == nil { // A recording is in memory already.
		return wb.WithHistory(loaded)
	}
	return wb.WithRecentHistory(func(wb *workbench.Workbench) tea.Cmd {
		journal, unread := wb.Session().Journal(), wb.Unread()
		if unread == 0 {
			return loaded(wb)
		}
		recent := messages(wb.Board())
		return wb.WhileReading(func(ctx context.Context) (workbench.Action, error) {
			var all []message
			for e, err := range journal.Chat(unread) {
				if err != nil || ctx.Err() != nil {
					return nil, err
				}
				all = append(all, olderMessage(e))
			}
			return func(wb *workbench.Workbench) tea.Cmd { return then(wb, append(all, recent...)) }, nil
		})
	})
}

// olderMessage is a request or an answer that the panes do not hold.
func olderMessage(e event.Event) message {
	m := message{lane: e.Lane, number: e.Turn}
	switch b := e.Body.(type) {
	case *event.Message:
		m.speaker, m.text = "you", sanitize.Text(b.Text)
	case *event.Answer:
		m.speaker, m.text = sanitize.Line(b.Agent), sanitize.Text(b.Text)
	}
	m.upper = strings.ToUpper(m.text)
	return m
}

// viewOlder shows the turn of such a message by itself, which spares loading all that came after it.
func (s *search) viewOlder(wb *workbench.Workbench, m message, title string) tea.Cmd {
	journal := wb.Session().Journal()
	return wb.Schedule(workbench.Job{Work: func(context.Context) (workbench.Action, error) {
		events, err := journal.Turn(m.lane, m.number)
		if err != nil {
			return nil, err
		}
		return s.view(present.Recording{Title: title, Events: events}), nil
	}})
}
