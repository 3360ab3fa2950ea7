package conversation

import (
	"slices"
	"strings"

	"github.com/parallax/parallax/tui/internal/widget/style"
)

const (
	// maxWidth limits the width of the first screen, and maxName that of a name in it.
	maxWidth, maxName = 112, 32
	// maxLabel is the widest that a role or a server grows in the tier table.
	maxLabel = 12
	// tall is the height from which there is room for the title.
	tall = 27
)

// section is a heading and its lines. If room is short, its last lines give way to one that says so.
type section struct {
	title string
	lines []string
	// rest, if set, words that line for the number of lines that were left out.
	rest func(omitted int) string
}

func (s *screen) draw(width, height int) []string {
	st, column := s.wb.Styles(), min(width, maxWidth)
	sections := slices.DeleteFunc([]section{
		{title: "who does what", lines: s.topology(height >= tall && len(s.wb.Board().Trace.Opened().Agents) <= height/10)},
		s.accessTable(height),
		{title: "tiers to review", lines: s.overview.Offer.Lines(st, column-2)},
		{title: "connections", lines: s.connections(column-2, height)},
		{title: "warnings", lines: s.warnings(column - 2)},
		{title: "try", lines: s.tries()},
	}, func(s section) bool { return len(s.lines) == 0 })

	room, gaps := height-len(sections), len(sections)-1
	lines := s.intro(column)
	switch {
	case height >= tall:
	case total(sections)+gaps+len(lines) <= room:
		lines = lines[1:]
	default:
		lines = nil
	}
	room -= len(lines)
	spaced := total(sections)+gaps <= room || height >= tall
	if spaced {
		room -= gaps
	}
	shown := share(sections, room)
	for i, section := range sections {
		if i > 0 && spaced {
			lines = append(lines, "")
		}
		lines = append(lines, st.Heading(st.Muted.Render(section.title), column))
		body := slices.Clone(section.lines[:shown[i]])
		if shown[i] < len(section.lines) {
			rest := "… and more"
			if section.rest != nil {
				rest = section.rest(len(section.lines) - shown[i] + 1)
			}
			body[shown[i]-1] = st.Muted.Render(rest)
		}
		for _, line := range body {
			lines = append(lines, style.Cut("  "+line, column))
		}
	}
	return append(make([]string, max(0, height-len(lines)+2)/3), style.Indent(strings.Repeat(" ", (width-column)/2), lines)...)
}

// intro is a title, what to do first, and a blank line. A short screen drops the title, or else all of it.
func (s *screen) intro(width int) []string {
	st, other := s.wb.Styles(), "under another role"
	if len(s.wb.Board().Trace.Opened().Users) > 0 {
		other = "for another user or role"
	}
	return []string{
		style.Cut(st.Strong.Render("One request, two identities, side by side."), width),
		style.Cut(st.Muted.Render("Send a request, then press ")+"ctrl+r"+st.Muted.Render(" to run it again "+other+"."), width),
		"",
	}
}

func total(sections []section) (n int) {
	for _, s := range sections {
		n += len(s.lines)
	}
	return n
}

// share divides room among the sections a line at a time, so that only the longest sections are cut.
func share(sections []section, room int) []int {
	shown := make([]int, len(sections))
	for room = max(len(sections), min(room, total(sections))); room > 0; {
		for i, s := range sections {
			if shown[i] < len(s.lines) && room > 0 {
				shown[i]++
				room--
			}
		}
	}
	return shown
}
