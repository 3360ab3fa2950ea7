package lanes

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/feature/access"
	"github.com/parallax/parallax/tui/internal/widget/dialog"
	"github.com/parallax/parallax/tui/internal/widget/style"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// roleAction is what to do with a role or a user once it is chosen. It is given the value of that item.
type roleAction struct {
	key, hint, help string
	run             func(value string) workbench.Action
}

func beside() roleAction {
	return roleAction{"enter", "compare", "run the last request again beside the first", func(value string) workbench.Action { return compare(value, false) }}
}

func afresh() roleAction {
	return roleAction{"f", "compare, no reuse", "the same, reusing no model reply", func(value string) workbench.Action { return compare(value, true) }}
}

func inPlace() roleAction {
	return roleAction{"s", "switch in place", "change the lane's role, and run nothing", switchRole}
}

// roleCommand acts on the role that is named, or else opens the switcher with enter bound to main.
func roleCommand(main func() roleAction) func(*workbench.Workbench, string) tea.Cmd {
	return func(wb *workbench.Workbench, name string) tea.Cmd {
		if name == "" {
			return openSwitcher(wb, main())
		}
		item, err := dialog.Named(roleItems(wb, access.Overview{}), name)
		if err != nil {
			wb.Fail(err)
			return nil
		}
		return wb.Run(main().run(item.Value))
	}
}

// openSwitcher adds how many tools each role may call, once that has been worked out.
func openSwitcher(wb *workbench.Workbench, main roleAction) tea.Cmd {
	items := roleItems(wb, access.Overview{})
	picker := &dialog.Picker{
		Title: "Role", Letters: true,
		Items: func(query string) []dialog.Item { return dialog.Match(items, strings.TrimSpace(query)) },
	}
	kind := "role"
	if len(wb.Board().Trace.Opened().Users) > 0 {
		kind, picker.Title = "role or user", "Role or user"
	}
	actions := []roleAction{beside(), afresh(), inPlace()}
	var repeated *trace.Turn
	switch turn := lastRequest(wb); {
	case main.key == inPlace().key, turn == nil && !wb.Busy():
		picker.Intro, actions = "Reconnects “"+wb.Lane().Label+"” under the "+kind+" that you choose.", actions[2:]
	case wb.Busy(): // The request may not even be on the board yet.
		picker.Intro = "Once this turn ends, runs its request again in a second lane, from the same history."
	default:
		repeated = turn
		picker.Intro = "Runs “" + style.Cut(sanitize.Line(turn.Request), 60) + "” again in a second lane, from the same history."
	}
	if main.key == afresh().key && len(actions) > 1 {
		actions = actions[1:]
	}
	picker.Choices, picker.Default = choices(actions...), new(suggestion(wb, items, repeated))
	picker.Prompt = sanitize.Line(picker.Default.Label) + ", unless you choose or type another"
	wb.Open(picker)
	return access.Judge(wb, func(wb *workbench.Workbench, overview access.Overview) tea.Cmd {
		items = roleItems(wb, overview)
		return nil
	})
}

// choices puts the first action on enter.
func choices(actions ...roleAction) []dialog.Choice {
	all := make([]dialog.Choice, len(actions))
	for i, a := range actions {
		all[i] = dialog.Choice{Key: a.key, Help: a.help, Hint: a.hint, Run: func(item dialog.Item) workbench.Action { return a.run(item.Value) }}
	}
	all[0].Key = "enter"
	return all
}

// lastRequest gives the left lane's newest turn that began with a message, or nil.
func lastRequest(wb *workbench.Workbench) *trace.Turn {
	return wb.Board().Latest(func(t *trace.Turn) bool { return t.Request != "" && wb.Board().Turns(t.Number)[0] == t })
}

func compare(value string, fresh bool) workbench.Action {
	return whenIdle(func(wb *workbench.Workbench) tea.Cmd {
		turn, left := lastRequest(wb), wb.Board().Lanes()[0]
		if turn == nil {
			return wb.Run(switchRole(value))
		}
		return Fork(wb, session.ForkOptions{Lane: left.ID, Turn: turn.Number, Setup: choose(left.Setup, value), Fresh: fresh})
	})
}

func switchRole(value string) workbench.Action {
	return whenIdle(func(wb *workbench.Workbench) tea.Cmd {
		lane := wb.Lane()
		return wb.Schedule(workbench.Job{When: workbench.Queued, Work: func(ctx context.Context) (workbench.Action, error) {
			return nil, wb.Session().Lane(lane.ID).Configure(ctx, choose(lane.Setup, value))
		}})
	})
}

func whenIdle(action workbench.Action) workbench.Action {
	return func(wb *workbench.Workbench) tea.Cmd {
		return wb.Schedule(workbench.Job{When: workbench.Queued, Then: action})
	}
}
