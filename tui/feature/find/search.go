package find

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/dialog"
	"github.com/parallax/parallax/tui/look"
	"github.com/parallax/parallax/tui/stage"
)

// maxHits bounds a search. It keeps the newest.
const maxHits = 1000

// hit is a line of a request or an answer that holds the text.
type hit struct {
	turn *trace.Turn
	// nth counts the hits before it in its turn.
	nth     int
	speaker string
	excerpt string
}

// search is the chat's present search.
type search struct {
	text string
	hits []hit
	at   int
}

func (s *search) idle(*desk.Desk) string {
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

// seek gives the hits, oldest first.
func seek(d *desk.Desk, text string) (hits []hit) {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	sought := pattern(text)
	for turn := range turns(d.Board) {
		first := len(hits)
		said := func(speaker, message string) {
			for line := range strings.Lines(message) {
				if at := sought.FindStringIndex(line); at != nil {
					const lead = 80
					before := look.Tail(strings.ToValidUTF8(line[max(0, at[0]-lead):at[0]], ""), lead/4)
					hits = append(hits, hit{turn, len(hits) - first, speaker, trace.Excerpt(before + line[at[0]:])})
				}
			}
		}
		// A request that went to both lanes is one match.
		if left := d.Board.Turns(turn.Number)[0]; left == nil || left == turn || left.Request != turn.Request {
			said("you", turn.Request)
		}
		for _, reply := range turn.Replies {
			said(reply.Agent, reply.Text)
		}
	}
	return hits[max(0, len(hits)-maxHits):]
}

// open goes to the newest match of text, or with none lists the matches as the user types.
func (s *search) open(d *desk.Desk, text string) {
	if text != "" {
		hits := seek(d, text)
		s.start(d, text, hits, len(hits)-1)
		return
	}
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
			typed, hits, items = query, seek(d, query), nil
			for i, h := range slices.Backward(hits) {
				items = append(items, dialog.Item{Label: h.speaker, Detail: h.excerpt, Aside: fmt.Sprint("turn ", h.turn.Number), Value: strconv.Itoa(i)})
			}
		}
		return items
	}
	choose := func(item dialog.Item) desk.Action {
		return func(d *desk.Desk) tea.Cmd {
			at, _ := strconv.Atoi(item.Value)
			s.start(d, typed, hits, at)
			return nil
		}
	}
	d.Open(&dialog.Picker{Title: "Search the chat", Prompt: "a word or a phrase", Items: list, Choices: []dialog.Choice{dialog.Enter("go there", choose)}})
}

func (s *search) start(d *desk.Desk, text string, hits []hit, at int) {
	if s.end(d); len(hits) == 0 {
		d.Say("No request or answer holds “" + text + "”.")
		return
	}
	s.text, s.hits, s.at = text, hits, at
	d.Stage.Chat.Sought = pattern(text)
	s.step(d, 0)
}

func (s *search) end(d *desk.Desk) { s.hits, d.Stage.Chat.Sought = nil, nil }

// step goes round at either end.
func (s *search) step(d *desk.Desk, by int) {
	s.at = (s.at + by + len(s.hits)) % len(s.hits)
	h, pane := s.hits[s.at], d.Stage.Chat
	d.Stage.SetFocus(stage.Chat)
	// A long request is folded, and may hide the match.
	pane.Unfolded = pane.Unfolded || h.speaker == "you" && len(pane.Matching(h.turn.Number, pane.Sought)) <= h.nth
	found := pane.Matching(h.turn.Number, pane.Sought)
	if first, _ := desk.SplitWord(strings.TrimSpace(s.text)); len(found) == 0 {
		found = append(pane.Matching(h.turn.Number, pattern(first)), 0) // The phrase is broken across two lines.
	}
	pane.Show(h.turn.Number, max(0, found[min(h.nth, len(found)-1)]-pane.Height/2))
	d.Say(fmt.Sprintf("Match %d of %d, in turn %d. n goes on, and N back.", s.at+1, len(s.hits), h.turn.Number))
}
