package viewing

import (
	"context"
	"path/filepath"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/themes"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/dialog"
	"github.com/parallax/parallax/tui/look"
)

// ThemeFolder is where a user's own themes are kept.
func ThemeFolder(home string) string { return filepath.Join(home, "themes") }

// ChooseTheme puts a theme into effect, whatever the terminal's own colours are.
func ChooseTheme(d *desk.Desk, theme themes.Theme) { d.Board.Look, d.Chosen = look.New(theme), true }

// FollowTerminal takes the light theme on a light terminal, unless the user has chosen one.
func FollowTerminal(d *desk.Desk, dark bool) {
	if !d.Chosen && !d.Colourless && !dark {
		d.Board.Look = look.New(themes.ForTerminal(false))
	}
}

// Appearance gives /theme and /mouse.
func Appearance() desk.Feature {
	return desk.Feature{Commands: []desk.Command{{
		Name: "theme", Args: "[NAME|FILE]", Group: desk.Viewing, Help: "change the colours, with a preview", Run: theme,
		Unavailable: func(d *desk.Desk) string {
			if d.Colourless {
				return "NO_COLOR is set; start without it to choose a theme."
			}
			return ""
		},
	}, {
		Name: "mouse", Group: desk.Viewing, Help: "leave the mouse to the terminal, or take it back",
		Run: desk.Do(func(d *desk.Desk) {
			if d.Mouse = !d.Mouse; d.Mouse {
				d.Say("The mouse scrolls and selects rows.")
			} else {
				d.Say("The mouse is the terminal's, to select text with. /mouse takes it back.")
			}
		}),
	}}}
}

func theme(d *desk.Desk, ref string) tea.Cmd {
	folder := ThemeFolder(d.Home)
	return d.Go(func(context.Context) (desk.Action, error) {
		if ref == "" {
			all, err := themes.List(folder)
			return func(d *desk.Desk) tea.Cmd { return d.Run(desk.Opening(themePicker(d, all))) }, err
		}
		theme, err := themes.Load(ref, folder)
		if err != nil {
			return nil, err
		}
		return choosing(theme, ""), nil
	})
}

func choosing(theme themes.Theme, note string) desk.Action {
	return func(d *desk.Desk) tea.Cmd {
		ChooseTheme(d, theme)
		d.Say(note)
		return nil
	}
}

func themePicker(d *desk.Desk, all []themes.Theme) *dialog.Picker {
	before, chosen := d.Look(), d.Chosen
	items := make([]dialog.Item, len(all))
	for i, theme := range all {
		items[i] = dialog.Item{Label: theme.Name, Detail: theme.About, Current: theme.Name == before.Theme.Name}
	}
	themeOf := func(item dialog.Item) themes.Theme { return all[slices.Index(items, item)] }
	return &dialog.Picker{
		Title: "Theme", Items: dialog.Fixed(items),
		Cursor:  dialog.Cursor{At: slices.IndexFunc(items, func(item dialog.Item) bool { return item.Current })},
		Preview: func(item dialog.Item) desk.Action { return choosing(themeOf(item), "") },
		Choices: []dialog.Choice{dialog.Enter("keep", func(item dialog.Item) desk.Action {
			return choosing(themeOf(item), "To start with this theme, set PARALLAX_THEME="+item.Label+".")
		})},
		Cancel: func(d *desk.Desk) tea.Cmd {
			d.Board.Look, d.Chosen = before, chosen
			return nil
		},
	}
}
