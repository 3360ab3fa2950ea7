package viewing_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/tui"
	"github.com/parallax/parallax/tui/internal/feature/viewing"
)

var update = flag.Bool("update", false, "write docs/keys.md")

func TestTheKeysPageIsTheTableOfCommands(t *testing.T) {
	const path, intro = "../../../../docs/keys.md", `# Keys and commands

Every action is a slash command, so no key is essential. ` + "`/`" + ` searches them and ` + "`?`" + ` lists them.
In the composer, those two keys work while it is empty. A key works anywhere, unless a pane is named. A dialog has [keys of its own](#dialogs).

<!-- Written by: go test ./tui/internal/feature/viewing -run KeysPage -update -->
`
	want := intro + viewing.Markdown(tui.Commands())
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if diff := cmp.Diff(want, strings.ReplaceAll(string(got), "\r\n", "\n")); err != nil || diff != "" {
		t.Errorf("run go test ./tui/internal/feature/viewing -run KeysPage -update: %v\n%s", err, diff)
	}
}
