// Package help shows the table of commands: as a palette, as a page of help, and as Markdown for the documentation.
package help

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/dialog"
	"github.com/parallax/parallax/tui/look"
	"github.com/parallax/parallax/tui/stage"
)

// Feature gives the palette and the help. List it last, so that its keys end the footer.
func Feature() desk.Feature {
	return desk.Feature{Commands: []desk.Command{{
		Name: "commands", Keys: []string{"/", "ctrl+p"}, Group: desk.Viewing, Help: "search and run every command", Hint: "commands",
		Run: desk.Do(func(d *desk.Desk) { d.Open(palette(d)) }),
	}, {
		Name: "help", Keys: []string{"?"}, Group: desk.Viewing, Help: "list the keys and commands", Hint: "help",
		Run: func(d *desk.Desk, _ string) tea.Cmd {
			draw := func(l *look.Look, width int) []string { return page(l, d.Commands, width) }
			return d.Run(desk.Opening(&dialog.Pager{Title: "Keys and commands", Text: dialog.Text{Draw: draw}}))
		},
	}}}
}

func inGroup(commands []desk.Command, group desk.Group) []desk.Command {
	return slices.DeleteFunc(slices.Clone(commands), func(c desk.Command) bool { return c.Group != group })
}

// keymap is the keys of one dialog, or of one kind.
type keymap struct {
	title    string
	bindings []desk.Binding
}

// keymaps lists the keys of dialogs. Those that several dialogs share are listed once, under the first.
func keymaps(commands []desk.Command) []keymap {
	all := []keymap{
		{"any dialog", dialog.Usual()},
		{"a list to search", (&dialog.Picker{Prompt: "any"}).Keys()},
		{"a question", new(dialog.Confirm).Keys()},
		{"a form", new(dialog.Form).Keys()},
		{"an edit", dialog.EditKeys()},
	}
	for _, group := range desk.Groups() {
		for _, c := range inGroup(commands, group) {
			all = append(all, keymap{"/" + c.Name, slices.Clone(c.Dialog)})
		}
	}
	listed := map[string]bool{}
	for i := range all {
		all[i].bindings = slices.DeleteFunc(all[i].bindings, func(b desk.Binding) bool { return listed[b.Help] })
		for _, b := range all[i].bindings {
			listed[b.Help] = true
		}
	}
	return slices.DeleteFunc(all, func(k keymap) bool { return len(k.bindings) == 0 })
}

// place says where a command's keys work.
func place(c desk.Command) string {
	switch {
	case len(c.Keys) == 0:
		return ""
	case c.Where == stage.Composer:
		return "composer"
	case c.Where == stage.Chat:
		return "chat"
	case c.Where == stage.Trace:
		return "trace"
	case c.Where == stage.Panes:
		return "chat, trace"
	default:
		return "anywhere"
	}
}

const (
	// keysWidth, nameWidth and argsWidth are the help's first columns. The last is shown from the width roomy on.
	keysWidth, nameWidth, argsWidth = 10, 15, 13
	roomy                           = 90
	// abreast is the width from which two groups stand side by side.
	abreast = 185
)

func page(l *look.Look, commands []desk.Command, width int) []string {
	column := width
	if width >= abreast {
		column = (width - look.Gap) / 2
	}
	var groups [][]string
	for _, group := range desk.Groups() {
		lines := []string{l.Accent.Bold(true).Render(string(group))}
		for _, c := range inGroup(commands, group) {
			lines = append(lines, entry(l, c, column)...)
		}
		if len(lines) > 1 {
			groups = append(groups, append(lines, ""))
		}
	}
	for _, k := range keymaps(commands) {
		lines := []string{l.Accent.Bold(true).Render("In " + k.title)}
		for _, b := range k.bindings {
			keys := look.Fit(l.Strong.Render(strings.Join(b.Keys, " ")), keysWidth+usageWidth(column))
			lines = append(lines, look.Hang(keys+" ", b.Help, column)...)
		}
		groups = append(groups, append(lines, ""))
	}
	lines := slices.Concat(groups...)
	if column < width {
		var left []string
		for ; len(left) < len(lines)/2; groups = groups[1:] {
			left = append(left, groups[0]...)
		}
		lines = l.Beside(left, slices.Concat(groups...), column)
	}
	return append(lines, look.Wrap(l.Muted.Render("In the composer, / and ? work while it is empty. The wheel scrolls, and a click selects."), width)...)
}

func entry(l *look.Look, c desk.Command, width int) []string {
	keys := strings.Join(c.Keys, " ")
	if len(keys) >= keysWidth {
		keys = c.Keys[0]
	}
	text := c.Help
	if c.Where&stage.Panes != 0 {
		text += l.Muted.Render(" (" + place(c) + ")")
	}
	usage := "/" + c.Name
	if width >= roomy {
		usage += " " + l.Muted.Render(c.Args)
	}
	return look.Hang(look.Fit(l.Strong.Render(keys), keysWidth)+look.Fit(usage, usageWidth(width))+" ", text, width)
}

func usageWidth(width int) int {
	if width >= roomy {
		return nameWidth + argsWidth
	}
	return nameWidth
}
