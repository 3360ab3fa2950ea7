package workbench

import (
	"cmp"
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/pane/tracepane"
)

// WithHistory runs an action once the board holds the whole session: at once, unless it was resumed and is long.
// A dialog then shows the progress. It also swallows keys that were meant for the action, so that the panes do not get them.
func (wb *Workbench) WithHistory(then Action) tea.Cmd { return wb.withNewest(wb.stored, then) }

// RecentEvents is how many stored events load in a moment.
const RecentEvents = 10_000

// WithRecentHistory is [Workbench.WithHistory] for at least the newest [RecentEvents] of the stored events.
func (wb *Workbench) WithRecentHistory(then Action) tea.Cmd { return wb.withNewest(RecentEvents, then) }

// WithEnoughHistory is [Workbench.WithRecentHistory], but goes on to double what is loaded until that is enough, or is everything.
func (wb *Workbench) WithEnoughHistory(enough func() bool, then Action) tea.Cmd {
	var check Action
	check = func(wb *Workbench) tea.Cmd {
		if wb.unread == 0 || enough() {
			return wb.Run(then)
		}
		return wb.withNewest(2*(wb.stored-wb.unread), check)
	}
	return wb.WithRecentHistory(check)
}

func (wb *Workbench) withNewest(n int, then Action) tea.Cmd {
	leave := max(0, wb.stored-n)
	if wb.unread <= leave {
		return wb.Run(then)
	}
	r := &reading{total: wb.unread - leave, leave: leave, then: then, filter: wb.layout.Trace.Filter}
	wb.layout.Trace.Filter = nil
	wb.Open(r)
	return r.next(wb, nil)
}

// WhileReading does other work on the stored session in the background, behind the same dialog.
func (wb *Workbench) WhileReading(work func(context.Context) (Action, error)) tea.Cmd {
	r := new(reading)
	wb.Open(r)
	return wb.Schedule(Job{Work: func(ctx context.Context) (Action, error) {
		then, err := work(ctx)
		return func(wb *Workbench) tea.Cmd {
			r.then = then
			return r.finish(wb, err)
		}, err
	}})
}

// reading is the dialog of [Workbench.WithHistory].
type reading struct {
	// total is how many events are to be read, if that is known, and leave how many older ones are not.
	total, leave int
	then         Action
	stopped      bool
	// filter is taken off the trace meanwhile, or it would be run on the whole board again for each page.
	filter *tracepane.Filter
}

func (r *reading) next(wb *Workbench, err error) tea.Cmd {
	if r.stopped || err != nil || wb.unread <= r.leave {
		return r.finish(wb, err)
	}
	return wb.readBack(bulkPage, r.next)
}

func (r *reading) finish(wb *Workbench, err error) tea.Cmd {
	wb.Dismiss(r)
	wb.layout.Trace.Filter = cmp.Or(wb.layout.Trace.Filter, r.filter)
	if r.stopped || err != nil {
		return nil
	}
	return wb.Run(r.then)
}

// Keys implements [Dialog].
func (r *reading) Keys() []Binding {
	return []Binding{{Keys: []string{"esc"}, Hint: "stop", Run: func(string) Action {
		r.stopped = true
		return Close(nil)
	}}}
}

// View implements [Dialog].
func (r *reading) View(wb *Workbench, _, _ int) Sheet {
	line := "One moment…"
	if r.total > 0 {
		line = fmt.Sprintf("%3d%% of %s", 100-100*max(0, wb.unread-r.leave)/r.total, trace.Count(r.total, "older event"))
	}
	return Sheet{Title: "Reading the session", Lines: []string{line}}
}
