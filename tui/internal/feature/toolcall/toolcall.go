// Package toolcall lets a person browse what the servers offer and call it with no model, as one role or as every role.
package toolcall

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/feature/inspect"
	"github.com/parallax/parallax/tui/internal/pane/board"
	"github.com/parallax/parallax/tui/internal/pane/layout"
	"github.com/parallax/parallax/tui/internal/pane/tracepane"
	"github.com/parallax/parallax/tui/internal/widget/dialog"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// Feature gives /call. On a selected call, it opens that call's form with its arguments filled in.
func Feature() workbench.Feature {
	return workbench.Feature{Commands: []workbench.Command{{
		Name: "call", Args: "[TOOL]", Keys: []string{"c"}, Where: layout.Trace, Group: workbench.Debugging, Live: true,
		Help: "browse tools, and call one by hand", Run: open,
		Dialog: append(new(browser).Keys(), (&dialog.Form{Submits: submits(make([]string, 2), nil)}).Keys()...),
	}}}
}

func open(wb *workbench.Workbench, query string) tea.Cmd {
	ws, lane := wb.Session().Workspace(), wb.Board().Lanes()[0]
	b, err := newBrowser(ws, lane)
	if err != nil {
		wb.Fail(err)
		return nil
	}
	role := cmp.Or(lane.Setup.Role, ws.Team.With(lane.Setup).Agents[0].Role)
	if row := wb.Layout().Trace.Selected().Row; query == "" && row != nil && row.Operation() != nil {
		b.again, role = row.Operation(), row.Operation().Role
	}
	b.role = max(0, slices.Index(b.roles, role))
	b.query.Set(query)
	wb.Open(b)
	return b.load(wb)
}

// run makes a call as each of the roles, the user's own choice first. Like a message it goes to both lanes,
// which keeps their turns in step. If the browser is still open then, the inspector shows the results.
func (b *browser) run(call event.Operation, roles []string) workbench.Action {
	return func(wb *workbench.Workbench) tea.Cmd {
		var (
			mu  sync.Mutex
			ids []string
		)
		wb.Layout().Chat.Follow()
		wb.Layout().Trace.Deselect()
		calls := wb.Schedule(workbench.NewTurn(func(ctx context.Context, lane board.Lane) (errs error) {
			for i, role := range roles {
				if ctx.Err() != nil {
					return ctx.Err()
				}
				call := call
				call.Role = role
				result, err := wb.Session().Lane(lane.ID).CallWith(ctx, call, session.CallOptions{Extra: i > 0})
				errs = errors.Join(errs, err)
				if err == nil {
					mu.Lock()
					ids = append(ids, result.ID)
					mu.Unlock()
				}
			}
			return errs
		}))
		return tea.Batch(calls, wb.Schedule(workbench.Job{When: workbench.Queued, Then: func(wb *workbench.Workbench) tea.Cmd {
			if steps := stepsOf(wb.Board(), ids); len(steps) > 0 && wb.TopDialog() == workbench.Dialog(b) {
				return wb.Run(inspect.Opening(steps...))
			}
			return nil
		}}))
	}
}

// stepsOf finds the rows of the newest calls, lane by lane.
func stepsOf(b *board.Board, ids []string) (steps []tracepane.Selection) {
	for _, lane := range b.Lanes() {
		own := b.Trace.Lane(lane.ID).Own()
		for _, turn := range own[max(0, len(own)-len(ids)-1):] {
			for _, row := range turn.Rows {
				if row.Kind == trace.Call && slices.Contains(ids, row.Operation().ID) {
					steps = append(steps, tracepane.Selection{Turn: turn, Row: row})
				}
			}
		}
	}
	return steps
}
