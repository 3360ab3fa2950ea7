package redact

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// stemLength is how many bytes make the stem of a value or a shape.
	stemLength = 3
	// stemBits is the size of a hash: enough for thousands of values, in a table that stays in the cache.
	stemBits = 14
)

// stemSet has one bit for each hash of a stem. So it may hold a stem that was never added, and holds each that was.
type stemSet [1 << stemBits / 8]byte

func stemHash(s string) uint16 {
	const knuth = 2654435761
	return uint16((uint32(s[2]) | uint32(s[1])<<8 | uint32(s[0])<<16) * knuth >> (32 - stemBits))
}

func (set *stemSet) add(s string) {
	h := stemHash(s)
	set[h/8] |= 1 << (h % 8)
}

func (set *stemSet) has(s string) bool {
	h := stemHash(s)
	return set[h/8]&(1<<(h%8)) != 0
}

// next returns the first index of s, at or after from, where one of the stems may stand. It is -1 if there is none.
func (set *stemSet) next(s string, from int) int {
	for i := from; i+stemLength <= len(s); i++ {
		if set.has(s[i : i+stemLength]) {
			return i
		}
	}
	return -1
}

// merge adds to a sorted list the items of another. It works from the end, so that each item moves once.
func merge(sorted, more []string) []string {
	unmoved := len(sorted)
	sorted = append(sorted, more...)
	for i, item := range slices.Backward(more) {
		at, _ := slices.BinarySearch(sorted[:unmoved], item)
		copy(sorted[at+i+1:], sorted[at:unmoved])
		sorted[at+i], unmoved = item, at
	}
	return sorted
}

// spellings are a value as it is, in a URL, and in the JSON of JavaScript, of Go (which escapes HTML) and of Python (which writes ASCII).
func spellings(value string) []string {
	minimal, _ := jsontext.AppendQuote(nil, value) // invalid UTF-8 is replaced, which will do
	forHTML, _ := json.Marshal(value)              // a string always encodes
	inner := func(quoted []byte) string { return string(quoted[1 : len(quoted)-1]) }
	var ascii []byte
	for _, unit := range utf16.Encode([]rune(inner(minimal))) {
		if unit < utf8.RuneSelf {
			ascii = append(ascii, byte(unit))
		} else {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return []string{value, inner(minimal), inner(forHTML), string(ascii), url.QueryEscape(value), url.PathEscape(value)}
}
