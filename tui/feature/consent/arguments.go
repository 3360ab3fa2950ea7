package consent

import (
	"bytes"
	"encoding/json"
	"regexp"
	"unicode"

	"github.com/parallax/parallax/session/inert"
)

// escape is one escape in a JSON string. A surrogate pair counts as one.
var escape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.`)

// readable lays arguments out for a person, and writes each character that can be seen as itself.
// Numbers and the order of keys stay as they came.
func readable(arguments json.RawMessage) string {
	var indented bytes.Buffer
	if json.Indent(&indented, arguments, "", "  ") != nil {
		return inert.Text(string(arguments))
	}
	return inert.Text(escape.ReplaceAllStringFunc(indented.String(), func(written string) string {
		var meant string
		if json.Unmarshal([]byte(`"`+written+`"`), &meant) != nil || !bare([]rune(meant)[0]) {
			return written
		}
		return meant
	}))
}

// bare reports whether a character may stand in a JSON string with no escape, and shows when it does.
func bare(r rune) bool {
	return r != '"' && r != '\\' && r != unicode.ReplacementChar && unicode.IsPrint(r) &&
		!unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
