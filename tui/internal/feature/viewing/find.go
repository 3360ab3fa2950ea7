package viewing

import (
	"fmt"
	"iter"
	"math"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/pane/board"
	"github.com/parallax/parallax/tui/internal/pane/layout"
	"github.com/parallax/parallax/tui/internal/workbench"
	"github.com/parallax/parallax/tui/present"
)

// Find gives the commands that filter the trace, jump between denials and search the chat.
// List it before navigation, so that esc first clears a filter or a search.
func Find(view present.Viewer) workbench.Feature {
	s := &search{view: view}
	commands := []workbench.Command{
		{Name: "filter", Args: "[QUERY]", Keys: []string{"f"}, Where: layout.Trace, Hint: "filter",
			Help: "filter the trace, for example by outcome:denied", Dialog: new(prompt).Keys(), Run: filter},
		{Name: "unfilter", Unlisted: true, Keys: []string{"esc"}, Where: layout.Trace, Hint: "unfilter", Help: "show the whole trace again",
			Unavailable: unfiltered, Run: workbench.Do(func(wb *workbench.Workbench) { narrow(wb, nil) })},
		{Name: "denial", Unlisted: true, Keys: []string{"n"}, Where: layout.Trace, Help: "go to the next denial", Run: seekDenial(false)},
		{Name: "denial-back", Unlisted: true, Keys: []string{"N"}, Where: layout.Trace, Help: "go to the previous denial", Run: seekDenial(true)},
		{Name: "search", Args: "[TEXT]", Keys: []string{"f"}, Where: layout.Chat, Hint: "search", Help: "search the chat", Run: s.open},
		{Name: "match", Unlisted: true, Keys: []string{"n"}, Where: layout.Chat, Hint: "next", Help: "go to the next match",
			Unavailable: s.idle, Run: func(wb *workbench.Workbench, _ string) tea.Cmd { return s.step(wb, 1) }},
		{Name: "match-back", Unlisted: true, Keys: []string{"N"}, Where: layout.Chat, Help: "go to the previous match",
			Unavailable: s.idle, Run: func(wb *workbench.Workbench, _ string) tea.Cmd { return s.step(wb, -1) }},
		{Name: "unsearch", Unlisted: true, Keys: []string{"esc"}, Where: layout.Chat, Help: "clear the search", Unavailable: s.idle, Run: workbench.Do(s.end)},
	}
	for i := range commands {
		commands[i].Group = workbench.Debugging
	}
	return workbench.Feature{Commands: commands}
}

// every is a number of turns that includes all of them.
const every = math.MaxInt32

// turns yields each of the newest n turns in view once, oldest first.
func turns(b *board.Board, n int) iter.Seq[*trace.Turn] {
	return func(yield func(*trace.Turn) bool) {
		first, last := b.Range()
		for number := max(first, last-n+1); number <= last; number++ {
			both := b.Turns(number)
			if both[0] != nil && !yield(both[0]) || both[1] != nil && both[1] != both[0] && !yield(both[1]) {
				return
			}
		}
	}
}

// withMatches runs then once the board holds [maxHits] rows that match, or else the whole session.
func withMatches(wb *workbench.Workbench, match func(*trace.Row) bool, then func()) tea.Cmd {
	enough := func() bool {
		matches := 0
		for turn := range turns(wb.Board(), every) {
			for _, row := range turn.Rows {
				if match(row) {
					matches++
				}
			}
		}
		return matches >= maxHits
	}
	return wb.WithEnoughHistory(enough, func(*workbench.Workbench) tea.Cmd {
		then()
		return nil
	})
}

// scope ends a sentence on the newest n turns of the board. It says what that leaves out of the session, if anything.
func scope(wb *workbench.Workbench, n int) string {
	switch first, last := wb.Board().Range(); {
	case last-first >= n:
		return " in the last " + trace.Count(n, "turn") + "."
	case wb.Unread() > 0:
		return ", not counting the session's first " + trace.Count(wb.Unread(), "event") + "."
	default:
		return "."
	}
}

// seekDenial gives the command that goes to the next or the previous denial that the trace shows.
func seekDenial(back bool) func(*workbench.Workbench, string) tea.Cmd {
	return func(wb *workbench.Workbench, _ string) tea.Cmd {
		filter := wb.Layout().Trace.Filter
		denied := func(row *trace.Row) bool {
			return row.Result() != nil && row.Result().Outcome == call.Denied && (filter == nil || filter.Keep(row))
		}
		return withMatches(wb, denied, func() { selectDenial(wb, denied, back) })
	}
}

// selectDenial wraps around at either end. With no row selected it takes the newest.
func selectDenial(wb *workbench.Workbench, denied func(*trace.Row) bool, back bool) {
	pane := wb.Layout().Trace
	selected := pane.Selected().Row
	var (
		denials []*trace.Row
		numbers []int
		// before counts the denials ahead of the selected row.
		before, on = -1, 0
	)
	for turn := range turns(wb.Board(), every) {
		for _, row := range turn.Rows {
			if row == selected {
				before = len(denials)
			}
			if denied(row) {
				denials, numbers = append(denials, row), append(numbers, turn.Number)
				if row == selected {
					on = 1
				}
			}
		}
	}
	n := len(denials)
	switch {
	case n == 0 && pane.Filter != nil:
		wb.Say("No denial passes the filter.")
		return
	case n == 0:
		wb.Say("No call was denied.")
		return
	}
	i := (before + on) % n
	if before < 0 {
		i = n - 1
	} else if back {
		i = (before + n - 1) % n
	}
	wb.Layout().SetFocus(layout.Trace)
	pane.Jump(numbers[i], denials[i])
	wb.Say(fmt.Sprintf("Denial %d of %d%s enter shows its rule.", i+1, n, scope(wb, every)))
}
