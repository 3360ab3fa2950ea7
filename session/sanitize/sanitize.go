// Package sanitize makes outside text safe to show: whatever a server or a model wrote, a terminal prints it and does nothing else.
package sanitize

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Active reports whether r could move the cursor, begin an escape sequence or reorder a line.
// Newlines and tabs are not counted.
func Active(r rune) bool {
	if r < '\x7f' {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// Text escapes each active character, as in \x1b or \u202e, so that it is visible and has no effect.
// CRLF becomes a newline, and bytes that are not UTF-8 become U+FFFD.
func Text(s string) string {
	if printablePrefix(s) == len(s) {
		return s
	}
	return escape(strings.ReplaceAll(strings.ToValidUTF8(s, "\ufffd"), "\r\n", "\n"), Active, func(r rune) string {
		if r <= 0xff {
			return fmt.Sprintf(`\x%02x`, r)
		}
		return fmt.Sprintf(`\u%04x`, r)
	})
}

// Line is [Text] on one line: each run of white space becomes one space.
func Line(s string) string {
	if printablePrefix(s) == len(s) && !strings.Contains(s, "  ") {
		return strings.TrimSpace(s)
	}
	return strings.Join(strings.Fields(Text(s)), " ")
}

// printablePrefix is the length of the printable ASCII at the start of s. Most texts have nothing else, and none of it is escaped.
func printablePrefix(s string) int {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return i
		}
	}
	return len(s)
}

// escape spells out each character that needs it.
func escape(s string, needs func(rune) bool, spell func(rune) string) string {
	var out strings.Builder
	copied := 0
	for i := printablePrefix(s); i < len(s); i += printablePrefix(s[i:]) {
		r, size := utf8.DecodeRuneInString(s[i:])
		if needs(r) {
			out.WriteString(s[copied:i])
			out.WriteString(spell(r))
			copied = i + size
		}
		i += size
	}
	return out.String() + s[copied:]
}
