package dialog

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/parallax/parallax/tui/desk"
)

func TestAPasteOfSeveralLinesBecomesOne(t *testing.T) {
	var in Input
	if in.Update(tea.PasteMsg{Content: "[1,\r2,\r\n3]\r"}); in.Text() != "[1, 2, 3]" {
		t.Errorf("got %q", in.Text())
	}
}

func TestAnEditTakesTheRoomThatThereIs(t *testing.T) {
	d := desk.New(t.Context(), nil, nil)
	text := "first\n" + strings.Repeat("more\n", 15) + "last"
	d.Run(Edit{Text: text}.inDialog(text))
	for _, c := range []struct {
		height int
		top    string
	}{{30, "first"}, {10, "more"}, {30, "first"}} {
		sheet := d.Top().View(d, 80, c.height)
		if len(sheet.Lines) > c.height || !strings.Contains(sheet.Lines[0], c.top) || !strings.Contains(sheet.Lines[sheet.Cursor.Y], "last") {
			t.Errorf("in %d lines, with the cursor on line %d:\n%s", c.height, sheet.Cursor.Y, ansi.Strip(strings.Join(sheet.Lines, "\n")))
		}
	}
}
