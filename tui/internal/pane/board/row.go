package board

import (
	"slices"
	"strings"

	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/widget/style"
)

// shortLead is the width up to which the start of a row, such as "! error", is too short to stand on a line alone.
const shortLead = 12

// shortArgument is the least room in which the start of a call's argument says enough. With less, it takes a line of its own.
const shortArgument = 16

// Row draws a trace row: its head with the time at the right edge, and its details under it.
func (b *Board) Row(row *trace.Row, width int) []string {
	// Where the head is too long, its last parts that are set off by spaces move down whole.
	end := len(row.Head)
	for end > 1 && style.Width(row.Head[:end].String()) > width &&
		strings.HasPrefix(row.Head[end-1].Text, "  ") && style.Width(row.Head[:end-1].String()) > shortLead {
		end--
	}
	head, moved := row.Head[:end], slices.Clone(row.Head[end:])
	lines := []string{b.Paint(head...)}
	if style.Width(lines[0]) > width {
		lines = style.Wrap(lines[0], width-2)
		copy(lines[1:], style.Indent("  ", lines[1:]))
	}
	if row.Aside != "" && style.Width(lines[0])+2+style.Width(row.Aside) <= width {
		lines[0] = style.Spread(lines[0], b.Styles.Muted.Render(row.Aside), width)
	}
	lines = append(lines, style.Indent("  ", b.overflow(row, moved, width-2))...)
	for _, detail := range row.Details {
		lines = append(lines, style.Hang("  ", b.Paint(detail...), width)...)
	}
	return lines
}

// overflow draws the parts of a row's head that did not fit on its first line.
func (b *Board) overflow(row *trace.Row, parts trace.Line, width int) []string {
	if len(parts) == 0 {
		return nil
	}
	parts[0].Text = strings.TrimSpace(parts[0].Text)
	line, last := b.Paint(parts...), len(parts)-1
	switch {
	case row.Kind != trace.Call && row.Kind != trace.Untried:
		return style.Wrap(line, width)
	case last > 0 && style.Width(line) > width && width-style.Width(parts[:last].String()) < shortArgument:
		return append(b.overflow(row, parts[:last], width), b.overflow(row, parts[last:], width)...)
	default:
		return []string{style.Cut(line, width)} // The start of an argument is enough to tell calls apart.
	}
}
