// Package viewing changes only what is seen: focus and scrolling, filters and search, the topology, the theme and the help.
package viewing

import (
	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/pane/layout"
	"github.com/parallax/parallax/tui/internal/workbench"
	"github.com/parallax/parallax/tui/present"
)

// Navigation gives the commands that move the focus, scroll and fold the panes, and leave the workbench.
func Navigation(view present.Viewer) workbench.Feature {
	moving := func(name, help string, where layout.Focus, change func(*workbench.Workbench), keys ...string) workbench.Command {
		return workbench.Command{Name: name, Unlisted: true, Keys: keys, Where: where, Group: workbench.Moving, Help: help, Run: workbench.Do(change)}
	}
	viewing := func(name, help string, where layout.Focus, change func(*workbench.Workbench), keys ...string) workbench.Command {
		c := moving(name, help, where, change, keys...)
		c.Group = workbench.Viewing
		return c
	}
	hinted := func(hint string, c workbench.Command) workbench.Command {
		c.Hint = hint
		return c
	}
	return workbench.Feature{Commands: []workbench.Command{
		hinted("pane", moving("pane", "focus the next pane", 0, func(wb *workbench.Workbench) { cycle(wb, 1) }, "tab")),
		moving("pane-back", "focus the previous pane", 0, func(wb *workbench.Workbench) { cycle(wb, -1) }, "shift+tab"),
		moving("back", "leave the zoom, or go back to the composer", 0, back, "esc"),
		moving("up", "go up a row", layout.Panes, func(wb *workbench.Workbench) { step(wb, -1) }, "up", "k"),
		moving("down", "go down a row", layout.Panes, func(wb *workbench.Workbench) { step(wb, 1) }, "down", "j"),
		moving("left", "select this step in the left lane", layout.Trace, func(wb *workbench.Workbench) { wb.Layout().Trace.Cross(0) }, "left", "h"),
		moving("right", "select this step in the right lane", layout.Trace, func(wb *workbench.Workbench) { wb.Layout().Trace.Cross(1) }, "right", "l"),
		moving("page-up", "scroll up a page", 0, func(wb *workbench.Workbench) { turnPage(wb, -1) }, "pgup"),
		moving("page-down", "scroll down a page", 0, func(wb *workbench.Workbench) { turnPage(wb, 1) }, "pgdown"),
		{Name: "top", Unlisted: true, Keys: []string{"g", "home"}, Where: layout.Panes, Group: workbench.Moving, Help: "go to the first turn", Run: top(view)},
		moving("bottom", "go to the end, and follow it", layout.Panes, bottom, "G", "end"),
		hinted("zoom", viewing("zoom", "let one pane fill the screen, or stop", layout.Panes, zoom, "z")),
		hinted("all steps", viewing("verbose", "show or hide model calls and other routine steps", layout.Trace,
			func(wb *workbench.Workbench) { wb.Layout().Trace.Verbose = !wb.Layout().Trace.Verbose }, "v")),
		hinted("thinking", viewing("unfold", "show or fold thinking and long requests", layout.Chat,
			func(wb *workbench.Workbench) { wb.Layout().Chat.Unfolded = !wb.Layout().Chat.Unfolded }, "t")),
		{Name: "copy-answer", Unlisted: true, Keys: []string{"y"}, Where: layout.Chat, Group: workbench.Viewing, Help: "copy the last answer", Hint: "copy", Run: copyAnswer},
		{Name: "redraw", Unlisted: true, Keys: []string{"ctrl+l"}, Group: workbench.Viewing, Help: "redraw the screen", Run: always(tea.ClearScreen)},
		{Name: "suspend", Unlisted: true, Keys: []string{"ctrl+z"}, Group: workbench.Moving, Help: "go to the shell, until fg", Run: always(tea.Suspend)},
		{Name: "quit", Keys: []string{"ctrl+c"}, Group: workbench.Moving, Help: "exit; --resume reopens the session", Run: always(tea.Quit)},
	}}
}

func always(cmd tea.Cmd) func(*workbench.Workbench, string) tea.Cmd {
	return func(*workbench.Workbench, string) tea.Cmd { return cmd }
}

// cycle goes from the composer to the trace first, because that is where most keys are.
func cycle(wb *workbench.Workbench, way int) {
	order := []layout.Focus{layout.Trace, layout.Chat, layout.Composer}
	if wb.Session() == nil {
		order = order[:2]
	}
	for i, focus := range order {
		if focus == wb.Layout().Focus() {
			wb.Layout().SetFocus(order[(i+len(order)+way)%len(order)])
			return
		}
	}
}

func back(wb *workbench.Workbench) {
	switch {
	case wb.Layout().Zoom != 0:
		wb.Layout().Zoom = 0
	case wb.Session() != nil:
		wb.Layout().SetFocus(layout.Composer)
	default:
		wb.Layout().Trace.Deselect()
	}
}

func step(wb *workbench.Workbench, n int) {
	if wb.Layout().Focus() == layout.Trace {
		wb.Layout().Trace.Move(n)
	} else {
		wb.Layout().Window().Scroll(n)
	}
}

func turnPage(wb *workbench.Workbench, way int) {
	if w := wb.Layout().Window(); wb.Layout().Focus() == layout.Trace {
		wb.Layout().Trace.Move(way * max(1, w.Height/2)) // Most rows take two lines.
	} else {
		w.Scroll(way * max(1, w.Height-2))
	}
}

func bottom(wb *workbench.Workbench) {
	if wb.Layout().Focus() == layout.Trace {
		wb.Layout().Trace.Deselect()
		wb.Layout().Trace.Move(0)
	}
	wb.Layout().Window().Follow()
}

func zoom(wb *workbench.Workbench) {
	switch {
	case wb.Layout().Zoom != 0:
		wb.Layout().Zoom = 0
	case wb.Layout().Focus() == layout.Chat:
		wb.Layout().Zoom = layout.Chat
	default:
		wb.Layout().Zoom = layout.Trace
	}
}

func copyAnswer(wb *workbench.Workbench, _ string) tea.Cmd {
	turn := wb.Board().Latest(func(t *trace.Turn) bool { return t.Answer() != "" })
	if turn == nil {
		wb.Say("There is no answer yet.")
		return nil
	}
	return wb.Run(workbench.Copying("the last answer", turn.Answer(), ""))
}
