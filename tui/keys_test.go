package tui

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/feature/help"
	"github.com/parallax/parallax/tui/stage"
)

var update = flag.Bool("update", false, "write docs/keys.md")

func TestTheKeysPageIsTheTableOfCommands(t *testing.T) {
	const path, intro = "../docs/keys.md", `# Keys and commands

Every action is a slash command, so no key is essential. ` + "`/`" + ` searches them and ` + "`?`" + ` lists them.
In the composer, those two keys work while it is empty. A dialog has [keys of its own](#dialogs).

<!-- Written by: go test ./tui -run KeysPage -update -->
`
	want := intro + help.Markdown(Commands())
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if diff := cmp.Diff(want, strings.ReplaceAll(string(got), "\r\n", "\n")); err != nil || diff != "" {
		t.Errorf("run go test ./tui -run KeysPage -update: %v\n%s", err, diff)
	}
}

func TestEveryCommandCanBeFoundAndReached(t *testing.T) {
	commands := Commands()
	for i, c := range commands {
		if c.Name == "" || c.Help == "" || !slices.Contains(desk.Groups(), c.Group) || c.Hint != "" && len(c.Keys) == 0 {
			t.Errorf("%+v needs a name, a help, a group, and a key for its hint", c)
		}
		for _, earlier := range commands[:i] {
			if earlier.Name == c.Name {
				t.Errorf("two commands are called /%s", c.Name)
			}
			for _, focus := range []stage.Focus{stage.Composer, stage.Chat, stage.Trace} {
				shared := slices.ContainsFunc(c.Keys, func(key string) bool { return slices.Contains(earlier.Keys, key) })
				if shared && earlier.Unavailable == nil && earlier.Bound(focus) && c.Bound(focus) {
					t.Errorf("/%s always takes a key of /%s", earlier.Name, c.Name)
				}
			}
		}
	}
}

func TestEveryKeyOfADialogIsInTheHelp(t *testing.T) {
	for _, c := range Commands() {
		for _, b := range c.Dialog {
			if b.Help == "" || len(b.Keys) == 0 {
				t.Errorf("in /%s, %v needs a key and a help", c.Name, b.Keys)
			}
		}
	}
	d := watch(t, nil, 200, 200)
	d.press("?")
	d.want("In any dialog", "In /inspect", "open the model call that led to the step")
	d.wantNo("In /tiers") // It needs a session.
}
