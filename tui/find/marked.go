package find

import (
	"regexp"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/parallax/parallax/tui/board"
	"github.com/parallax/parallax/tui/chat"
	"github.com/parallax/parallax/tui/list"
	"github.com/parallax/parallax/tui/look"
)

// marked is the chat with each match in reverse video, which shows without colours too.
type marked struct {
	*chat.Pane
	sought *regexp.Regexp
	board  *board.Board
	// drawn is keyed on the address of the chat's own lines, which it makes anew whenever they change.
	drawn list.Cache[*string, []string]
}

// Lines implements [list.Source].
func (m *marked) Lines(turn int) []string {
	own := m.Pane.Lines(turn)
	if len(own) == 0 {
		return nil
	}
	return m.drawn.Get(&own[0], func() []string {
		lines, style := slices.Clone(own), m.board.Look.Warning.Reverse(true)
		for i, line := range own {
			plain := ansi.Strip(line)
			for _, at := range m.sought.FindAllStringIndex(plain, -1) {
				lines[i] = look.Splice(lines[i], style.Render(plain[at[0]:at[1]]), look.Width(plain[:at[0]]))
			}
		}
		return lines
	})
}
