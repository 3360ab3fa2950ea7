// Package inspect shows all that is known of a trace row, and copies any part of it.
package inspect

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/stage"
	"github.com/parallax/parallax/tui/tracepane"
)

// Feature gives /inspect and /copy. Each acts on the selected row, or else on the newest call.
// explain opens a routing row, which has a view of its own.
func Feature(explain func(tracepane.Selection) desk.Action) desk.Feature {
	return desk.Feature{Commands: []desk.Command{{
		Name: "inspect", Keys: []string{"enter"}, Where: stage.Trace, Group: desk.Debugging, Hint: "inspect",
		Help: "open a step: its rule, data and frames", Unavailable: noRow, Dialog: new(view).Keys(),
		Run: func(d *desk.Desk, _ string) tea.Cmd {
			if step := subject(d); step.Row.Kind == trace.Route {
				return d.Run(explain(step))
			}
			return d.Run(Opening(subject(d)))
		},
	}, {
		Name: "copy", Keys: []string{"y"}, Where: stage.Trace, Group: desk.Debugging,
		Help: "copy a step; a call as `parallax call`", Unavailable: noRow, Run: copyRow,
	}}}
}

// Opening is the action that opens the inspector on one or more steps.
func Opening(steps ...tracepane.Selection) desk.Action {
	return func(d *desk.Desk) tea.Cmd {
		v := &view{steps: steps}
		d.Open(v)
		return v.show(d, 0)
	}
}

// Prompted opens the model call that led to a step.
func Prompted(step tracepane.Selection) desk.Action {
	if row := cause(step); row != nil {
		return Opening(tracepane.Selection{Turn: step.Turn, Row: row})
	}
	return desk.Saying("No model was asked before this step.")
}

func cause(step tracepane.Selection) *trace.Row {
	if step.Row.Kind != trace.Call && step.Row.Kind != trace.Route {
		return nil
	}
	asker := step.Row.Agent
	if routed, ok := step.Row.Events[0].Body.(*event.Routed); ok {
		asker = routed.From
	}
	for _, row := range slices.Backward(step.Turn.Rows) {
		if e := row.Events[0]; row.Kind == trace.ModelCall && row.Agent == asker && e.Lane != 0 && e.Seq < step.Row.Events[0].Seq {
			return row
		}
	}
	return nil
}

func subject(d *desk.Desk) tracepane.Selection {
	if selected := d.Stage.Trace.Selected(); selected.Row != nil {
		return selected
	}
	return d.Stage.Trace.Call(func(*event.ToolResult) bool { return true })
}

func noRow(d *desk.Desk) string {
	if subject(d).Row == nil {
		return "Select a step first: tab goes to the trace."
	}
	return ""
}

func copyRow(d *desk.Desk, _ string) tea.Cmd {
	step := subject(d)
	if step.Row.Operation() != nil {
		return d.Run(copyCommand(step))
	}
	lines := []string{step.Row.Head.String()}
	for _, detail := range step.Row.Details {
		lines = append(lines, detail.String())
	}
	return d.Run(desk.Copying("this step", strings.Join(lines, "\n  "), ""))
}
