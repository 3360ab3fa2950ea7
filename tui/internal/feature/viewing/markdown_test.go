package viewing

import (
	"fmt"
	"strings"

	"github.com/parallax/parallax/tui/internal/workbench"
)

// Markdown gives the commands as one table for each group, and the keys of dialogs as another.
func Markdown(commands []workbench.Command) string {
	var out strings.Builder
	for _, group := range workbench.Groups() {
		for i, c := range inGroup(commands, group) {
			if i == 0 {
				fmt.Fprintf(&out, "\n## %s\n\n| Command | Keys | Does |\n| --- | --- | --- |\n", group)
			}
			keys := code(c.Keys...)
			if c.Where != 0 {
				keys += " (" + place(c) + ")"
			}
			fmt.Fprintf(&out, "| %s | %s | %s |\n", code(c.Usage()), keys, c.Help)
		}
	}
	out.WriteString("\n## Dialogs\n\n| In | Keys | Does |\n| --- | --- | --- |\n")
	for _, k := range keymaps(commands) {
		title := k.title
		if strings.HasPrefix(title, "/") {
			title = code(title)
		}
		for _, b := range k.bindings {
			fmt.Fprintf(&out, "| %s | %s | %s |\n", title, code(b.Keys...), b.Help)
			title = ""
		}
	}
	return out.String()
}

// code gives each text as a code span, for a table's cell.
func code(texts ...string) string {
	spans := make([]string, len(texts))
	for i, text := range texts {
		spans[i] = "`" + strings.ReplaceAll(text, "|", `\|`) + "`"
	}
	return strings.Join(spans, " ")
}
