package viewing

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/tui/internal/pane/layout"
	"github.com/parallax/parallax/tui/internal/widget/dialog"
	"github.com/parallax/parallax/tui/internal/widget/style"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// Help gives the palette and the help. List it last, so that its keys end the footer.
func Help() workbench.Feature {
	return workbench.Feature{Commands: []workbench.Command{{
		Name: "commands", Unlisted: true, Keys: []string{"/", "ctrl+p"}, Group: workbench.Viewing, Help: "search and run every command", Hint: "commands",
		Run: workbench.Do(func(wb *workbench.Workbench) { wb.Open(palette(wb)) }),
	}, {
		Name: "help", Keys: []string{"?"}, Group: workbench.Viewing, Help: "list the keys and commands", Hint: "help",
		Run: func(wb *workbench.Workbench, _ string) tea.Cmd {
			draw := func(st *style.Styles, width int) []string { return page(st, wb.Commands(), width) }
			return wb.Run(workbench.Opening(&dialog.Pager{Title: "Keys and commands", Text: dialog.Text{Draw: draw}}))
		},
	}}}
}

func inGroup(commands []workbench.Command, group workbench.Group) []workbench.Command {
	return slices.DeleteFunc(slices.Clone(commands), func(c workbench.Command) bool { return c.Group != group })
}

// keymap is the keys of one dialog, or of one kind.
type keymap struct {
	title    string
	bindings []workbench.Binding
}

// keymaps lists the keys of dialogs. Those that several dialogs share are listed once, under the first.
func keymaps(commands []workbench.Command) []keymap {
	all := []keymap{
		{"any dialog", dialog.Usual()},
		{"a list to search", (&dialog.Picker{Prompt: "any"}).Keys()},
		{"a question", new(dialog.Confirm).Keys()},
		{"a form", new(dialog.Form).Keys()},
		{"an edit", dialog.EditKeys()},
	}
	for _, group := range workbench.Groups() {
		for _, c := range inGroup(commands, group) {
			all = append(all, keymap{"/" + c.Name, slices.Clone(c.Dialog)})
		}
	}
	listed := map[string]bool{}
	for i := range all {
		all[i].bindings = slices.DeleteFunc(all[i].bindings, func(b workbench.Binding) bool { return listed[b.Help] })
		for _, b := range all[i].bindings {
			listed[b.Help] = true
		}
	}
	return slices.DeleteFunc(all, func(k keymap) bool { return len(k.bindings) == 0 })
}

// place names the panes in which a command's keys work. It is empty if they work anywhere.
func place(c workbench.Command) string {
	return map[layout.Focus]string{layout.Composer: "composer", layout.Chat: "chat", layout.Trace: "trace", layout.Panes: "chat, trace"}[c.Where]
}

const (
	// keysWidth, nameWidth and argsWidth are the help's first columns. The last is shown from the width roomy on.
	keysWidth, nameWidth, argsWidth = 10, 15, 13
	roomy                           = 90
	// abreast is the width from which two groups stand side by side.
	abreast = 185
)

func page(st *style.Styles, commands []workbench.Command, width int) []string {
	column := width
	if width >= abreast {
		column = (width - style.Gap) / 2
	}
	var groups [][]string
	for _, group := range workbench.Groups() {
		lines := []string{st.Accent.Bold(true).Render(string(group))}
		for _, c := range inGroup(commands, group) {
			lines = append(lines, entry(st, c, column)...)
		}
		if len(lines) > 1 {
			groups = append(groups, append(lines, ""))
		}
	}
	for _, k := range keymaps(commands) {
		lines := []string{st.Accent.Bold(true).Render("In " + k.title)}
		for _, b := range k.bindings {
			keys := style.Fit(st.Strong.Render(strings.Join(b.Keys, " ")), keysWidth+usageWidth(column))
			lines = append(lines, style.Hang(keys+" ", b.Help, column)...)
		}
		groups = append(groups, append(lines, ""))
	}
	lines := slices.Concat(groups...)
	if column < width {
		var left []string
		for ; len(left) < len(lines)/2; groups = groups[1:] {
			left = append(left, groups[0]...)
		}
		lines = st.Beside(left, slices.Concat(groups...), column)
	}
	return append(lines, style.Wrap(st.Muted.Render("In the composer, / and ? work while it is empty. The wheel scrolls, and a click selects."), width)...)
}

func entry(st *style.Styles, c workbench.Command, width int) []string {
	keys := strings.Join(c.Keys, " ")
	if len(keys) >= keysWidth {
		keys = c.Keys[0]
	}
	text := c.Help
	if c.Where&layout.Panes != 0 {
		text += st.Muted.Render(" (" + place(c) + ")")
	}
	usage := "/" + c.Name
	if width >= roomy {
		usage += " " + st.Muted.Render(c.Args)
	}
	return style.Hang(style.Fit(st.Strong.Render(keys), keysWidth)+style.Fit(usage, usageWidth(width))+" ", text, width)
}

func usageWidth(width int) int {
	if width >= roomy {
		return nameWidth + argsWidth
	}
	return nameWidth
}
