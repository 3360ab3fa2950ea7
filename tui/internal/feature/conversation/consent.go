package conversation

import (
	"context"
	"encoding/json"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/tui/internal/widget/dialog"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// Consent opens a dialog for each call that waits for a person, and gives /approve.
// Each dialog shows the exact arguments, starts on no, and ignores keys that were typed for something else.
func Consent() workbench.Feature {
	waiting := map[string]workbench.Dialog{}
	return workbench.Feature{
		Commands: []workbench.Command{approveCommand()},
		Observe: func(wb *workbench.Workbench, e event.Event) tea.Cmd {
			if wb.Session() == nil {
				return nil
			}
			switch b := e.Body.(type) {
			case *event.Asked:
				waiting[b.ID] = nil
				return unmasked(wb, b.Operation, func(op event.Operation) {
					if _, still := waiting[b.ID]; still {
						waiting[b.ID] = prompt(event.Asked{Operation: op, Hold: b.Hold, Question: b.Question}, laneLabel(wb, e.Lane))
						wb.Ask(waiting[b.ID])
					}
				})
			case *event.ToolResult:
				// The call has ended, by a reply or without one, so there is nothing left to ask.
				wb.Dismiss(waiting[b.ID])
				delete(waiting, b.ID)
				switch b.Cause {
				case call.NeedsAdmin:
					wb.Say("No role may make that call. /approve lets a person allow it, once.")
				case call.DataFlow:
					wb.Say("Injected text may be behind that call. /approve lets a person allow it.")
				}
			}
			return nil
		},
	}
}

// unmasked calls show with the operation's private arguments unmasked, since a person must see what they agree to.
// Where they cannot be read, it says so and shows them masked, so that a waiting call can still be refused.
func unmasked(wb *workbench.Workbench, op event.Operation, show func(event.Operation)) tea.Cmd {
	return wb.Schedule(workbench.Job{Work: func(context.Context) (workbench.Action, error) {
		arguments, err := wb.Session().Operator().Arguments(op.ID)
		if err == nil {
			op.Arguments = arguments
		}
		return func(*workbench.Workbench) tea.Cmd {
			show(op)
			return nil
		}, err
	}})
}

func laneLabel(wb *workbench.Workbench, id int) string {
	if lane := wb.Board().Trace.Lane(id); lane != nil && wb.Board().Split() {
		return lane.Label()
	}
	return ""
}

func prompt(asked event.Asked, lane string) workbench.Dialog {
	decline, accept := reply(asked.ID, mcpconn.Response{}), reply(asked.ID, mcpconn.Response{Accept: true})
	q := asked.Question
	if q == nil {
		return &dialog.Confirm{
			Title: "Send this write to a live server?", Text: describe("It is held: "+asked.Hold+".", asked.Operation, lane),
			No: dialog.Button{Label: "Deny", Run: decline}, Yes: dialog.Button{Label: "Send once", Run: accept},
		}
	}
	title := "The server " + asked.Server + " asks, during " + asked.Tool
	if q.URL != "" {
		return &dialog.Confirm{
			Title: title, Text: describe(q.Message+"\n\nIt wants you to visit this page, which Parallax does not open:\n"+q.URL, asked.Operation, lane),
			No: dialog.Button{Label: "Decline", Run: decline}, Yes: dialog.Button{Label: "Continue", Run: accept},
		}
	}
	f, err := dialog.NewForm(q.Schema)
	if err != nil {
		return &dialog.Confirm{
			Title: title, Text: describe(q.Message+"\n\nThere is no form to fill, because "+err.Error(), asked.Operation, lane),
			No: dialog.Button{Label: "Decline", Run: decline}, Yes: dialog.Button{Label: "Accept with no values", Run: accept},
		}
	}
	f.Title, f.Intro, f.Cancel, f.CancelHint = title, q.Message, decline, "decline"
	f.Submits = []dialog.Submit{{Key: "enter", Hint: "answer", Run: func(values json.RawMessage) workbench.Action {
		return reply(asked.ID, mcpconn.Response{Accept: true, Values: values})
	}}}
	return f
}

func reply(call string, response mcpconn.Response) workbench.Action {
	return func(wb *workbench.Workbench) tea.Cmd {
		return wb.Schedule(workbench.Job{Work: func(context.Context) (workbench.Action, error) {
			wb.Session().Operator().Reply(call, response)
			return nil, nil
		}})
	}
}
