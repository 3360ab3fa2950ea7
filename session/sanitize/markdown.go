package sanitize

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape makes text into one line of a Markdown file that GitHub shows as that text, and not as formatting, HTML,
// mathematics or a web link. It is safe at the start of a line, in a heading and in a table.
func Escape(s string) string {
	s = Line(s)
	afterNumber := len(s) - len(strings.TrimLeft(s, "0123456789"))
	var out strings.Builder
	var emphatic bool
	copied := 0
	for i := range len(s) {
		before, after := s[:i], s[i+1:]
		var special bool
		switch s[i] {
		case '\\', '`', '*', '~', '[', ']', '<', '>', '&', '|', '$', '#':
			special = true
		case '_':
			if !strings.HasSuffix(before, "_") {
				emphatic = !inWord(before, strings.TrimLeft(after, "_"))
			}
			special = emphatic
		case '-', '+', '=':
			special = i == 0
		case ':':
			special = i == 0 || strings.HasPrefix(after, "/")
		case '.', ')':
			special = i > 0 && i == afterNumber || strings.EqualFold(before[max(0, i-3):], "www")
		}
		if special {
			out.WriteString(s[copied:i])
			out.WriteByte('\\')
			copied = i
		}
	}
	return out.String() + s[copied:]
}

// inWord reports whether a run of underscores stands between letters or digits, where it cannot begin or end emphasis.
func inWord(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return unicode.In(last, unicode.Letter, unicode.Digit) && unicode.In(next, unicode.Letter, unicode.Digit)
}

// Quote makes text into a block quote of a Markdown file, with its lines and paragraphs as they were.
func Quote(s string) string {
	lines := strings.Split(strings.TrimSpace(Text(s)), "\n")
	var out strings.Builder
	for i, line := range lines {
		escaped := Escape(line)
		out.WriteString(strings.TrimSpace("> " + escaped))
		if escaped != "" && i+1 < len(lines) && Line(lines[i+1]) != "" {
			out.WriteString("<br>")
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// Fence makes text into a code block of a Markdown file, with a fence that nothing in the text can close.
func Fence(syntax, s string) string {
	s = strings.TrimRight(Text(s), "\n")
	longest, run := 2, 0
	for _, r := range s {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + syntax + "\n" + s + "\n" + fence + "\n"
}
