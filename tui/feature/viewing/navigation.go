// Package viewing changes only what is seen: the focus, scrolling, folds, the theme and the mouse.
package viewing

import (
	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/stage"
)

// Navigation gives the commands that move the focus, scroll and fold the panes, and leave the workbench.
func Navigation() desk.Feature {
	moving := func(name, help string, where stage.Focus, change func(*desk.Desk), keys ...string) desk.Command {
		return desk.Command{Name: name, Keys: keys, Where: where, Group: desk.Moving, Help: help, Run: desk.Do(change)}
	}
	viewing := func(name, help string, where stage.Focus, change func(*desk.Desk), keys ...string) desk.Command {
		c := moving(name, help, where, change, keys...)
		c.Group = desk.Viewing
		return c
	}
	hinted := func(hint string, c desk.Command) desk.Command {
		c.Hint = hint
		return c
	}
	return desk.Feature{Commands: []desk.Command{
		hinted("pane", moving("pane", "focus the next pane", 0, func(d *desk.Desk) { cycle(d, 1) }, "tab")),
		moving("pane-back", "focus the pane before", 0, func(d *desk.Desk) { cycle(d, -1) }, "shift+tab"),
		moving("back", "leave the zoom, or go back to the composer", 0, back, "esc"),
		moving("up", "go up a row", stage.Panes, func(d *desk.Desk) { step(d, -1) }, "up", "k"),
		moving("down", "go down a row", stage.Panes, func(d *desk.Desk) { step(d, 1) }, "down", "j"),
		moving("left", "select this step in the left lane", stage.Trace, func(d *desk.Desk) { d.Stage.Trace.Cross(0) }, "left", "h"),
		moving("right", "select this step in the right lane", stage.Trace, func(d *desk.Desk) { d.Stage.Trace.Cross(1) }, "right", "l"),
		moving("page-up", "scroll up a page", 0, func(d *desk.Desk) { turnPage(d, -1) }, "pgup"),
		moving("page-down", "scroll down a page", 0, func(d *desk.Desk) { turnPage(d, 1) }, "pgdown"),
		{Name: "top", Keys: []string{"g", "home"}, Where: stage.Panes, Group: desk.Moving, Help: "go to the first turn", Run: top},
		moving("bottom", "go to the end, and follow it", stage.Panes, bottom, "G", "end"),
		hinted("zoom", viewing("zoom", "let one pane fill the screen, or stop", stage.Panes, zoom, "z")),
		hinted("all steps", viewing("verbose", "show or hide model calls and other routine steps", stage.Trace,
			func(d *desk.Desk) { d.Stage.Trace.Verbose = !d.Stage.Trace.Verbose }, "v")),
		hinted("thinking", viewing("unfold", "show or fold thinking and long requests", stage.Chat,
			func(d *desk.Desk) { d.Stage.Chat.Unfolded = !d.Stage.Chat.Unfolded }, "t")),
		{Name: "copy-answer", Keys: []string{"y"}, Where: stage.Chat, Group: desk.Viewing, Help: "copy the last answer", Hint: "copy", Run: copyAnswer},
		{Name: "redraw", Keys: []string{"ctrl+l"}, Group: desk.Viewing, Help: "paint the screen afresh", Run: always(tea.ClearScreen)},
		{Name: "suspend", Keys: []string{"ctrl+z"}, Group: desk.Moving, Help: "go to the shell, until fg", Run: always(tea.Suspend)},
		{Name: "quit", Keys: []string{"ctrl+c"}, Group: desk.Moving, Help: "exit; --resume comes back", Run: always(tea.Quit)},
	}}
}

func always(cmd tea.Cmd) func(*desk.Desk, string) tea.Cmd {
	return func(*desk.Desk, string) tea.Cmd { return cmd }
}

// cycle goes from the composer to the trace first, because that is where most keys are.
func cycle(d *desk.Desk, way int) {
	order := []stage.Focus{stage.Trace, stage.Chat, stage.Composer}
	if d.Session == nil {
		order = order[:2]
	}
	for i, focus := range order {
		if focus == d.Stage.Focus() {
			d.Stage.SetFocus(order[(i+len(order)+way)%len(order)])
			return
		}
	}
}

func back(d *desk.Desk) {
	switch {
	case d.Stage.Zoom != 0:
		d.Stage.Zoom = 0
	case d.Session != nil:
		d.Stage.SetFocus(stage.Composer)
	default:
		d.Stage.Trace.Deselect()
	}
}

func step(d *desk.Desk, n int) {
	if d.Stage.Focus() == stage.Trace {
		d.Stage.Trace.Move(n)
	} else {
		d.Stage.Window().Scroll(n)
	}
}

func turnPage(d *desk.Desk, way int) {
	if w := d.Stage.Window(); d.Stage.Focus() == stage.Trace {
		d.Stage.Trace.Move(way * max(1, w.Height/2)) // Most rows take two lines.
	} else {
		w.Scroll(way * max(1, w.Height-2))
	}
}

func top(d *desk.Desk, _ string) tea.Cmd {
	return d.Whole(func(d *desk.Desk) tea.Cmd {
		if d.Stage.Focus() == stage.Trace {
			d.Stage.Trace.Deselect()
			d.Stage.Trace.Seek(false, func(*trace.Row) bool { return true })
		}
		first, _ := d.Board.Range()
		d.Stage.Window().Show(first, 0)
		return nil
	})
}

func bottom(d *desk.Desk) {
	if d.Stage.Focus() == stage.Trace {
		d.Stage.Trace.Deselect()
		d.Stage.Trace.Move(0)
	}
	d.Stage.Window().Follow()
}

func zoom(d *desk.Desk) {
	switch {
	case d.Stage.Zoom != 0:
		d.Stage.Zoom = 0
	case d.Stage.Focus() == stage.Chat:
		d.Stage.Zoom = stage.Chat
	default:
		d.Stage.Zoom = stage.Trace
	}
}

func copyAnswer(d *desk.Desk, _ string) tea.Cmd {
	turn := d.Board.Latest(func(t *trace.Turn) bool { return t.Answer() != "" })
	if turn == nil {
		d.Say("There is no answer yet.")
		return nil
	}
	return d.Run(desk.Copying("the last answer", turn.Answer(), ""))
}
