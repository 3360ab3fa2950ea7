package composer_test

import (
	"strings"
	"testing"

	"github.com/parallax/parallax/tui/composer"
)

func TestHistoryKeepsTheDraft(t *testing.T) {
	c := composer.New()
	c.Resize(40)
	for _, sent := range []string{"one", "two\nlines"} {
		c.Set(sent)
		c.Take()
	}
	c.Set("draft")
	for i, step := range []struct {
		key  func()
		want string
	}{{c.Up, "two\nlines"}, {c.Up, "two\nlines"}, {c.Up, "one"}, {c.Up, "one"}, {c.Down, "two\nlines"}, {c.Down, "draft"}, {c.Down, "draft"}} {
		if step.key(); c.Text() != step.want {
			t.Fatalf("step %d shows %q, want %q", i, c.Text(), step.want)
		}
	}
}

func TestAPasteIsKeptWholeAndAsText(t *testing.T) {
	for pasted, want := range map[string]string{
		"a\r\nb\rc \x1b[2J\u202e":       "a\nb\nc " + `\x1b[2J\u202e`,
		strings.Repeat("line\r", 2000):  strings.Repeat("line\n", 2000),
		strings.Repeat("\n", 10_000):    "",
		strings.Repeat("long ", 60_000): "",
	} {
		c := composer.New()
		c.Resize(40)
		if err := c.Paste(pasted); (err != nil) != (want == "") || c.Text() != want || c.Height() > 6 {
			t.Errorf("%.20q gives %.40q (%d bytes), %d lines tall", pasted, c.Text(), len(c.Text()), c.Height())
		}
	}
}
