package viewing

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/pane/board"
	"github.com/parallax/parallax/tui/internal/pane/chat"
	"github.com/parallax/parallax/tui/internal/pane/layout"
	"github.com/parallax/parallax/tui/internal/widget/dialog"
	"github.com/parallax/parallax/tui/internal/widget/style"
	"github.com/parallax/parallax/tui/internal/workbench"
	"github.com/parallax/parallax/tui/present"
)

// maxHits is how many of the newest matches a search keeps, and how many a filter reads back for.
const maxHits = 1000

// hit is a line of a request or an answer that holds the text.
type hit struct {
	message
	// line begins at start in the message's text, and the match begins at at in line.
	line      string
	start, at int
}

// search is the chat's present search.
type search struct {
	view present.Viewer
	text string
	hits []hit
	at   int
}

func (s *search) idle(*workbench.Workbench) string {
	if len(s.hits) == 0 {
		return "Nothing is being searched for; f searches the chat."
	}
	return ""
}

// pattern matches text in any letter case, and with any spaces or marks of emphasis between its words.
func pattern(text string) *regexp.Regexp {
	words := strings.Fields(strings.ToValidUTF8(trace.Excerpt(text), ""))
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	return regexp.MustCompile("(?i)" + strings.Join(words, "[\\s\u00a0*`]+"))
}

// message is a request or an answer. upper is its text in capitals, which is much faster to search than by a pattern.
type message struct {
	// turn is nil for an older one that the panes do not hold. lane and number say where it is either way.
	turn         *trace.Turn
	lane, number int
	// reply is its place among the turn's replies, or [chat.Request].
	reply                int
	speaker, text, upper string
}

// messages lists the chat, oldest first. A request that went to both lanes is listed once.
func messages(b *board.Board) (all []message) {
	for turn := range turns(b, every) {
		if left := b.Turns(turn.Number)[0]; left == nil || left == turn || left.Request != turn.Request {
			all = append(all, message{turn, turn.Lane.ID, turn.Number, chat.Request, "you", turn.Request, strings.ToUpper(turn.Request)})
		}
		for i, reply := range turn.Replies {
			all = append(all, message{turn, turn.Lane.ID, turn.Number, i, reply.Agent, reply.Text, strings.ToUpper(reply.Text)})
		}
	}
	return all
}

// seek gives the newest hits, oldest first.
func seek(all []message, text string) (hits []hit) {
	words := strings.Fields(strings.ToUpper(trace.Excerpt(text)))
	if len(words) == 0 {
		return nil
	}
	sought := pattern(text)
	for _, m := range slices.Backward(all) {
		if len(hits) >= maxHits {
			break
		}
		if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(m.upper, word) }) {
			continue
		}
		start := len(m.text) + 1
		for _, line := range slices.Backward(strings.Split(m.text, "\n")) {
			start -= len(line) + 1
			if at := sought.FindStringIndex(line); at != nil {
				hits = append(hits, hit{m, line, start, at[0]})
			}
		}
	}
	slices.Reverse(hits)
	return hits[max(0, len(hits)-maxHits):]
}

// excerpt is a hit's line, from a few words before the match.
func (h hit) excerpt() string {
	const leadBytes, leadCells = 80, 20
	before := style.Tail(strings.ToValidUTF8(h.line[max(0, h.at-leadBytes):h.at], ""), leadCells)
	return before + trace.Excerpt(h.line[h.at:])
}

// open goes to the newest match of text, or with none lists the matches as the user types.
func (s *search) open(wb *workbench.Workbench, text string) tea.Cmd {
	return withMessages(wb, func(wb *workbench.Workbench, all []message) tea.Cmd {
		if text == "" {
			s.pick(wb, all)
			return nil
		}
		hits := seek(all, text)
		return s.start(wb, text, hits, len(hits)-1)
	})
}

func (s *search) pick(wb *workbench.Workbench, all []message) {
	var (
		typed string
		hits  []hit
		items []dialog.Item
	)
	list := func(query string) []dialog.Item {
		if query == "" {
			return nil
		}
		if query != typed {
			typed, hits, items = query, seek(all, query), nil
			for i, h := range slices.Backward(hits) {
				items = append(items, dialog.Item{Label: h.speaker, Detail: h.excerpt(), Aside: fmt.Sprint("turn ", h.number), Value: strconv.Itoa(i)})
			}
		}
		return items
	}
	choose := func(item dialog.Item) workbench.Action {
		return func(wb *workbench.Workbench) tea.Cmd {
			at, _ := strconv.Atoi(item.Value)
			return s.start(wb, typed, hits, at)
		}
	}
	wb.Open(&dialog.Picker{
		Title: "Search the chat", Prompt: "a word or a phrase", Items: list, Tall: true, Choices: []dialog.Choice{dialog.Enter("go there", choose)},
	})
}

func (s *search) start(wb *workbench.Workbench, text string, hits []hit, at int) tea.Cmd {
	s.end(wb)
	if len(hits) == 0 {
		wb.Say("No request or answer contains “" + trace.Excerpt(text) + "”.")
		return nil
	}
	s.text, s.hits, s.at = text, hits, at
	wb.Layout().Chat.Search = pattern(text)
	return s.step(wb, 0)
}

func (s *search) end(wb *workbench.Workbench) { s.hits, wb.Layout().Chat.Search = nil, nil }

// step moves to another match, and wraps around at either end.
func (s *search) step(wb *workbench.Workbench, by int) tea.Cmd {
	s.at = (s.at + by + len(s.hits)) % len(s.hits)
	h, pane := s.hits[s.at], wb.Layout().Chat
	wb.Layout().SetFocus(layout.Chat)
	place := fmt.Sprintf("Match %d of %d, in turn %d", s.at+1, len(s.hits), h.number)
	wb.Say(place + ". n is the next, and N the previous.")
	if h.turn == nil {
		return s.viewOlder(wb, h.message, place+"; q goes back")
	}
	// A phrase may be broken by the mark that begins a line, so its first word is what is found.
	first, _ := workbench.SplitWord(strings.TrimSpace(s.text))
	word := pattern(first)
	nth := len(word.FindAllStringIndex(h.text[:h.start+h.at], -1))
	// A long request is folded, and may hide the match.
	pane.Unfolded = pane.Unfolded || h.reply == chat.Request && len(pane.Matching(h.turn, h.reply, word)) <= nth
	line := 0
	if found := pane.Matching(h.turn, h.reply, word); len(found) > 0 {
		line = found[min(nth, len(found)-1)]
	}
	pane.Show(h.turn.Number, max(0, line-pane.Height/2))
	return nil
}
