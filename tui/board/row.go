package board

import (
	"strings"

	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/look"
)

// shortLead is the width up to which the start of a row, such as "! error", is too short to stand on a line alone.
const shortLead = 12

// Row draws a trace row: its head with the time at the right edge, and its details under it.
func (b *Board) Row(row *trace.Row, width int) []string {
	head, details := row.Head, row.Details
	// Where the head is too long, a last part that is set off by spaces moves down whole.
	if last := len(head) - 1; last > 0 && look.Width(head.String()) > width &&
		strings.HasPrefix(head[last].Text, "  ") && look.Width(head[:last].String()) > shortLead {
		moved := trace.Part{Tone: head[last].Tone, Text: strings.TrimSpace(head[last].Text)}
		head, details = head[:last], append([]trace.Line{{moved}}, details...)
	}
	lines := []string{b.Paint(head...)}
	if look.Width(lines[0]) > width {
		lines = look.Wrap(lines[0], width-2)
		copy(lines[1:], look.Indent("  ", lines[1:]))
	}
	if row.Aside != "" && look.Width(lines[0])+2+look.Width(row.Aside) <= width {
		lines[0] = look.Spread(lines[0], b.Look.Muted.Render(row.Aside), width)
	}
	for _, detail := range details {
		lines = append(lines, look.Hang("  ", b.Paint(detail...), width)...)
	}
	return lines
}
