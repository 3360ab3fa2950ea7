package policy

import (
	"strings"
	"unicode/utf8"
)

// Match reports whether name matches pattern as Python's fnmatchcase has it: * spans any characters, slashes too,
// ? is one character, [a-z0-9] and [!a] are classes, and all else, braces and backslashes included, is literal.
// No Go glob library agrees with that on classes, and a pattern must mean here what it meant where it was written.
func Match(pattern, name string) bool {
	var afterStar, retry string
	starred := false
	for name != "" {
		if rest, ok := strings.CutPrefix(pattern, "*"); ok {
			pattern, afterStar, retry, starred = rest, rest, name, true
			continue
		}
		r, size := utf8.DecodeRuneInString(name)
		if rest, ok := matchOne(pattern, r); ok {
			pattern, name = rest, name[size:]
			continue
		}
		if !starred {
			return false
		}
		_, size = utf8.DecodeRuneInString(retry)
		retry = retry[size:]
		pattern, name = afterStar, retry
	}
	return strings.Trim(pattern, "*") == ""
}

// matchOne matches r against the first term of pattern, and returns the terms after it.
func matchOne(pattern string, r rune) (rest string, ok bool) {
	first, size := utf8.DecodeRuneInString(pattern)
	if first == '[' {
		body, negated := strings.CutPrefix(pattern[1:], "!")
		// A bracket that comes first is a member, and one that is never closed is literal.
		if end := strings.IndexByte(body[min(1, len(body)):], ']') + 1; end > 0 {
			return body[end+1:], inClass([]rune(body[:end]), r) != negated
		}
	}
	return pattern[size:], size > 0 && (first == '?' || first == r)
}

func inClass(class []rune, r rune) bool {
	for i := 0; i < len(class); i++ {
		low, high := class[i], class[i]
		if i+2 < len(class) && class[i+1] == '-' {
			high = class[i+2]
			i += 2
		}
		if low <= r && r <= high {
			return true
		}
	}
	return false
}
