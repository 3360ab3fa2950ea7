package viewing

import (
	"slices"
	"strings"

	"github.com/parallax/parallax/tui/internal/widget/dialog"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// palette is also the line on which a slash command is typed: its first word is matched, and the rest are arguments.
func palette(wb *workbench.Workbench) *dialog.Picker {
	return &dialog.Picker{
		Title: "Commands", Prompt: "type a command and its arguments; /help lists them all",
		Items:   func(query string) []dialog.Item { return searchCommands(wb, query) },
		Choices: []dialog.Choice{dialog.Enter("run", func(item dialog.Item) workbench.Action { return workbench.Executing(item.Value) })},
	}
}

// searchCommands ranks the exact name first, then names that hold the word's letters in order, then help that holds the word.
// If nothing matches it offers the line as typed, so that enter says what is wrong with it.
func searchCommands(wb *workbench.Workbench, query string) []dialog.Item {
	query = strings.TrimLeft(query, "/ ")
	word, args := workbench.SplitWord(query)
	word = strings.ToLower(word)
	all := paletteItems(wb, word, args)
	if word == "" {
		return all
	}
	found := dialog.Match(all, "/"+word)
	for _, item := range all {
		if strings.Contains(strings.ToLower(item.Detail), word) && !slices.Contains(found, item) {
			found = append(found, item)
		}
	}
	if len(found) == 0 {
		return []dialog.Item{{Label: "/" + word, Detail: "no such command", Value: "/" + query, Dim: true}}
	}
	return found
}

// paletteItems gives the listed commands that can run now. Once a word is typed, it adds the other listed ones,
// and any unlisted one whose name begins with it.
func paletteItems(wb *workbench.Workbench, word, args string) (items []dialog.Item) {
	for _, group := range workbench.Groups() {
		for _, c := range inGroup(wb.Commands(), group) {
			unavailable := c.Why(wb) != ""
			if word == "" && (c.Unlisted || unavailable) || c.Unlisted && !strings.HasPrefix(c.Name, word) {
				continue
			}
			item := dialog.Item{Label: "/" + c.Name, Detail: c.Help, Value: c.Name + " " + args, Dim: unavailable}
			if len(c.Keys) > 0 {
				item.Aside = c.Keys[0]
			}
			if c.Name == word {
				item.Detail = strings.TrimSpace(c.Args + " " + c.Help)
			}
			items = append(items, item)
		}
	}
	return items
}
