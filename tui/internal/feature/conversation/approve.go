package conversation

import (
	"cmp"
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/pane/layout"
	"github.com/parallax/parallax/tui/internal/widget/dialog"
	"github.com/parallax/parallax/tui/internal/widget/style"
	"github.com/parallax/parallax/tui/internal/workbench"
)

const approvalTerms = "An approval is for this role and exactly these arguments, is spent by one call, and expires."

func approveCommand() workbench.Command {
	approvable := func(r *event.ToolResult) bool { return r.Cause.Approvable() }
	return workbench.Command{
		Name: "approve", Keys: []string{"a"}, Where: layout.Trace, Group: workbench.Operating, Hint: "approve", Live: true,
		Help: "allow one denied admin call or held call, once",
		Unavailable: func(wb *workbench.Workbench) string {
			if wb.Layout().Trace.Call(approvable).Row == nil {
				return "Select a call that was denied for its admin tier, or held for its data flow: tab goes to the trace."
			}
			return ""
		},
		Run: func(wb *workbench.Workbench, _ string) tea.Cmd {
			chosen := wb.Layout().Trace.Call(approvable)
			result := chosen.Row.Result()
			title, why := "Approve this admin operation?", "No role may call an admin tool. "+approvalTerms
			if result.Cause == call.DataFlow {
				title, why = "Let this held call through?", "Injected text may have chosen a value in this call. "+approvalTerms
			}
			if result.Flow != nil {
				why += "\n\n" + trace.FlowPath(result)
			}
			return unmasked(wb, *chosen.Row.Operation(), func(op event.Operation) {
				wb.Ask(&dialog.Confirm{
					Title: title, Text: describe(why, op, laneLabel(wb, chosen.Turn.Lane.ID)),
					No: dialog.Button{Label: "Deny"}, Yes: dialog.Button{Label: "Approve once", Run: approve(op)},
				})
			})
		},
	}
}

func approve(op event.Operation) workbench.Action {
	return func(wb *workbench.Workbench) tea.Cmd {
		return wb.Schedule(workbench.Job{When: workbench.Queued, Work: func(context.Context) (workbench.Action, error) {
			if err := wb.Session().Operator().Approve(op.ID); err != nil {
				return nil, err
			}
			return workbench.Saying("Approved. Ask again (up, then enter): the same call to " + op.Tool + " will run, once."), nil
		}})
	}
}

// describe gives a reason, and then the operation in full. Nothing in it is cut.
func describe(why string, op event.Operation, lane string) dialog.Text {
	return dialog.Text{Draw: func(st *style.Styles, width int) []string {
		lines := append(style.Wrap(sanitize.Text(why), width), "")
		strong := func(text string) string { return st.Strong.Render(sanitize.Line(text)) }
		fact := func(name, value string) {
			lines = append(lines, style.Hang(st.Muted.Render(style.Fit(name, 8)), value, width)...)
		}
		fact("tool", strong(op.Tool)+st.Muted.Render(" on ")+strong(op.Server))
		fact("role", strong(op.Principal().Identity().Label())+st.Muted.Render(", called by ")+strong(cmp.Or(op.Agent, "hand")))
		if lane != "" {
			fact("lane", strong(lane))
		}
		lines = append(lines, "")
		for _, line := range style.Break(sanitize.Indented(op.Arguments), width-2) {
			lines = append(lines, st.Surface(" "+line, width))
		}
		return lines
	}}
}
