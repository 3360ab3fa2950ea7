package viewing

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/pane/layout"
	"github.com/parallax/parallax/tui/internal/workbench"
	"github.com/parallax/parallax/tui/present"
)

// top goes to the first turn, or to the first step that a filter has loaded.
// The start of a long stored session opens as a replay, which spares loading all that came after it.
func top(view present.Viewer) func(*workbench.Workbench, string) tea.Cmd {
	return func(wb *workbench.Workbench, _ string) tea.Cmd {
		switch {
		case wb.Layout().Focus() == layout.Trace && wb.Layout().Trace.Filter != nil:
			return showFirst(wb)
		case wb.Session() == nil || wb.Unread() <= workbench.RecentEvents:
			return wb.WithHistory(showFirst)
		}
		journal := wb.Session().Journal()
		return wb.WhileReading(func(context.Context) (workbench.Action, error) {
			events, err := journal.Events(1, workbench.RecentEvents)
			return view(present.Recording{Title: "the session's first turns; q goes back", Events: wholeTurns(events), Then: showStart}), err
		})
	}
}

// showStart scrolls both panes of a replay to its first turn.
func showStart(wb *workbench.Workbench) tea.Cmd {
	return wb.WithHistory(func(wb *workbench.Workbench) tea.Cmd {
		wb.Layout().Chat.Show(0, 0)
		return showFirst(wb)
	})
}

// wholeTurns drops what follows the last turn that has ended, if any has.
func wholeTurns(events []event.Event) []event.Event {
	for i, e := range slices.Backward(events) {
		if _, done := e.Body.(*event.Done); done {
			return events[:i+1]
		}
	}
	return events
}

func showFirst(wb *workbench.Workbench) tea.Cmd {
	if wb.Layout().Focus() == layout.Trace {
		wb.Layout().Trace.Deselect()
		wb.Layout().Trace.Seek(false, func(*trace.Row) bool { return true })
	}
	first, _ := wb.Board().Range()
	wb.Layout().Window().Show(first, 0)
	return nil
}
