package sanitize

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

// WriteJSON writes v as one line of JSON. Active characters, some of which JSON allows bare, are escaped.
func WriteJSON(w io.Writer, v any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	_, err := io.WriteString(w, JSON(line.String()))
	return err
}

// JSON escapes the active characters in JSON that is encoded already. Its value stays the same.
func JSON(encoded string) string { return escape(encoded, Active, codeUnits) }

// Compact gives JSON for a person to read, on one line. A visible character is shown as itself, even if it was escaped,
// and an invisible one as an escape. Numbers and the order of keys stay as they came.
func Compact(data json.RawMessage) string { return formatJSON(data) }

// Indented is [Compact] with a line for each value.
func Indented(data json.RawMessage) string { return formatJSON(data, jsontext.WithIndent("  ")) }

func formatJSON(data json.RawMessage, layout ...jsontext.Options) string {
	formatted, err := jsontext.AppendFormat(nil, data, append(layout, jsontext.AllowDuplicateNames(true))...)
	if err != nil {
		return Text(string(data))
	}
	return escape(string(formatted), invisible, codeUnits)
}

func invisible(r rune) bool {
	return r >= '\x7f' && (!unicode.IsPrint(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point))
}

func codeUnits(r rune) (escapes string) {
	for _, unit := range utf16.AppendRune(nil, r) {
		escapes += fmt.Sprintf(`\u%04x`, unit)
	}
	return escapes
}
