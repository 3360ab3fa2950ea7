package chat

import (
	"slices"
	"strings"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/widget/style"
)

const (
	// foldedLines is how many lines of a request are shown until it is unfolded.
	foldedLines = 8
	// foldedBytes is more text than those lines hold on any screen.
	foldedBytes = 16 << 10
	// maxWidth keeps prose readable on a very wide screen.
	maxWidth = 110
)

func (p *Pane) request(turn *trace.Turn, width int) []string {
	st, text := p.board.Styles, turn.Request
	switch {
	case turn.FromHost:
		text = st.Muted.Render("a call from another host")
	case turn.ByHand:
		text = st.Muted.Render("a manual call")
	case turn.To != "":
		text = p.board.Agent(turn.To).Render("@"+turn.To) + " " + text
	}
	if !p.Unfolded { // Only what can show is wrapped, for this runs again with each piece of the answer.
		text = strings.ToValidUTF8(text[:min(len(text), foldedBytes)], "")
	}
	lines := style.Wrap(text, width-2)
	if len(lines) > foldedLines+1 && !p.Unfolded {
		lines = append(lines[:foldedLines], st.Muted.Render("▸ more · /unfold"))
	}
	for i, line := range lines {
		lines[i] = p.userLine(line, width)
	}
	return lines
}

// userLine draws one line of the user's own words.
func (p *Pane) userLine(line string, width int) string {
	return p.board.Styles.Surface(p.board.Styles.Accent.Render("▌ ")+line, width)
}

// replies draws all that follows the request, each block after a blank line, and says where each reply's text lies.
func (p *Pane) replies(turn *trace.Turn, width int) (lines []string, texts []extent) {
	width = min(width-len(indent), maxWidth)
	for i, reply := range turn.Replies {
		lines = append(lines, "")
		if i == 0 || reply.Agent != turn.Replies[i-1].Agent || reply.Draft {
			lines = append(lines, p.speaker(reply, width))
		}
		lines = append(lines, p.thinking(reply, width)...)
		from := len(lines)
		lines = append(lines, p.markdown.Render(p.board.Styles, reply.Text, width)...)
		texts = append(texts, extent{from, len(lines)})
	}
	for _, row := range turn.Rows {
		if row.Kind == trace.Stop || row.Kind == trace.Failure || turn.ByHand && row.Kind == trace.Call {
			lines = append(append(lines, ""), p.board.Row(row, width)...)
		}
	}
	if turn.Done && !turn.ByHand {
		lines = append(lines, p.board.Styles.Phrases(usage(turn), width)...)
	}
	return lines, texts
}

func (p *Pane) speaker(reply *trace.Reply, width int) string {
	st := p.board.Styles
	name := p.board.Agent(reply.Agent).Bold(true).Render(reply.Agent)
	if reply.Draft {
		name = st.Dots(name, st.Muted.Render("a draft, for the next agent"))
	}
	return style.Cut(name, width)
}

func (p *Pane) thinking(reply *trace.Reply, width int) (lines []string) {
	st := p.board.Styles
	switch thinking := strings.TrimSpace(reply.Thinking); {
	case thinking == "":
	case p.Unfolded:
		lines = append(lines, st.Muted.Render("▾ thinking"))
		lines = append(lines, style.Indent(st.Rule.Render("│ "), p.markdown.Render(st, thinking, width-2))...)
	default:
		lines = append(lines, style.Cut(st.Muted.Render("▸ thinking · "+trace.Count(len(strings.Fields(thinking)), "word")+" · /unfold"), width))
	}
	return lines
}

// usage gives a turn's time, models, tokens and cost. The header names the model, and a scripted one has no tokens to count.
func usage(turn *trace.Turn) []string {
	parts := []string{trace.Duration(turn.Millis)}
	reused := 0
	var models []string
	for _, e := range turn.Events {
		switch call, ok := e.Body.(*event.ModelCall); {
		case ok && call.Reused:
			reused++
		case ok && !call.Model.Scripted && !slices.Contains(models, trace.Model(call.Model)):
			models = append(models, trace.Model(call.Model))
		}
	}
	if len(models) > 0 {
		parts = append(parts, models...)
		if turn.Tally.Tokens > 0 {
			parts = append(parts, trace.Count(turn.Tally.Tokens, "token"))
		}
		parts = append(parts, trace.Cost(turn.Tally))
	}
	if reused > 0 {
		parts = append(parts, trace.Count(reused, "model call")+" reused")
	}
	return parts
}
