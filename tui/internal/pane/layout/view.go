package layout

import (
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/tui/internal/pane/board"
	"github.com/parallax/parallax/tui/internal/widget/list"
	"github.com/parallax/parallax/tui/internal/widget/style"
)

// View draws the panes, in as many lines as [Layout.Arrange] was given.
func (l *Layout) View() []string {
	if l.welcoming() {
		return style.Fill(l.Welcome(l.size.X, l.size.Y), l.size.Y)
	}
	var chat, steps []string
	if !l.chatAt.Empty() {
		lower := l.Chat.Height
		if l.traceAt.Min.Y > l.chatAt.Min.Y {
			lower += l.pad
		}
		chat = l.framed(Chat, &l.Chat.Window, l.Chat.View(), lower)
	}
	if !l.traceAt.Empty() {
		steps = l.framed(Trace, &l.Trace.Window, l.Trace.View(), l.Trace.Height)
	}
	if l.traceAt.Min.X > 0 {
		return style.Fill(l.board.Styles.Beside(chat, steps, l.Chat.Width), l.size.Y)
	}
	return style.Fill(append(append(chat, steps...), l.verdict...), l.size.Y)
}

// framed puts a pane's heading above its lines, and extends the rule between two lanes to a height of lower.
func (l *Layout) framed(pane Focus, w *list.Window, body []string, lower int) []string {
	lanes, st := l.board.Lanes(), l.board.Styles
	var headings [2][]string
	for side, lane := range lanes {
		headings[side] = style.Fill([]string{st.Heading(l.title(pane, w, lane, side == len(lanes)-1), l.board.Column(w.Width))}, 1+l.pad)
	}
	lines := append(l.board.Across(headings[0], headings[1], w.Width), body...)
	return append(lines, l.board.Across(make([]string, lower-len(body)), nil, w.Width)...)
}

// title names the lane above whichever pane comes first. What concerns the whole pane is said once, in the last lane.
func (l *Layout) title(pane Focus, w *list.Window, lane board.Lane, last bool) string {
	st := l.board.Styles
	paint, mark := st.Muted, ""
	if l.focus == pane {
		paint, mark = st.Accent.Bold(true), "▸ "
	}
	label := st.Strong.Render(l.board.Label(lane))
	var parts []string
	switch {
	case pane == Chat && lane.Label != "":
		parts = []string{paint.Render(mark) + label}
	case pane == Chat:
		parts = []string{paint.Render(mark + "chat")}
	case l.Zoom == Trace:
		parts = []string{paint.Render(mark + "trace"), label}
	default:
		parts = []string{paint.Render(mark + "trace")}
	}
	if last && pane == Trace && l.Trace.Filter != nil {
		parts = append(parts, st.Warning.Render(sanitize.Line(l.Trace.Filter.Label)))
	}
	if last && !w.Following() {
		parts = append(parts, st.Accent.Render("↓ more"))
	}
	return st.Dots(parts...)
}

// maxVerdict is how many lines the sentence on the first difference may take.
const maxVerdict = 3

func (l *Layout) drawVerdict(width int) []string {
	st, difference := l.board.Styles, l.Trace.Difference()
	if difference.Sentence == "" {
		return []string{""}
	}
	lead, text := st.Muted.Render("= "), difference.Sentence
	if difference.A != nil || difference.B != nil {
		lead, text = st.Warning.Render("▶ "), st.Strong.Render(text)
	}
	lines := style.Few(style.Hang(lead, text, width), maxVerdict, width)
	const share = 5 // The details take at most a fifth of the height.
	for _, detail := range difference.Details[:min(len(difference.Details), l.size.Y/share)] {
		lines = append(lines, style.Cut("  "+detail, width))
	}
	for i := 0; i < len(lines) && l.pad > 0; i++ { // With no blank line between them, a band would merge with the composer's.
		lines[i] = st.Surface(lines[i], width)
	}
	return lines
}
