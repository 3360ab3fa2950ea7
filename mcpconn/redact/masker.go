// Package redact finds secrets, and masks them and private arguments in text and in JSON.
package redact

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Mask stands in place of a secret. A gate refuses a call whose arguments hold it,
// since the call would write the mask over the real value.
const Mask = "[redacted]"

// Private stands in place of a private argument. Only views hold it: models and servers get the real value.
const Private = "[private]"

// MinLength is the length of the shortest secret that is sought in text. A shorter one is found in too many words.
const MinLength = 4

// stem is the start of a value. A private value may be this short, as a name can, and is then masked only as a whole word.
type stem [3]byte

// Masker replaces known values wherever they stand. It is safe for concurrent use, and a nil Masker masks nothing.
type Masker struct {
	mask     string
	shapes   bool
	shortest int

	mu sync.RWMutex
	// Each list of values is sorted longest first, so that a value that holds another is masked whole.
	values map[stem][]string
	// begins marks the first byte of each value, which spares most of a text a look into values.
	begins [256]bool
}

// New returns a Masker of the given secrets, and of any text in a well-known token shape.
func New(secrets ...string) *Masker {
	m := &Masker{mask: Mask, shapes: true, shortest: MinLength, values: map[stem][]string{}}
	m.Add(secrets...)
	return m
}

// NewPrivate returns a Masker of private values.
func NewPrivate(values ...string) *Masker {
	m := &Masker{mask: Private, shortest: len(stem{}), values: map[stem][]string{}}
	m.Add(values...)
	return m
}

// Add masks more values from now on, also as they would be spelt inside a JSON string or a URL.
func (m *Masker) Add(values ...string) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, value := range values {
		if len(value) < m.shortest || strings.Contains(m.mask, value) {
			continue
		}
		for _, spelt := range spellings(value) {
			key := stem([]byte(spelt[:len(stem{})]))
			if at, known := slices.BinarySearchFunc(m.values[key], spelt, longestFirst); !known {
				m.values[key], m.begins[spelt[0]] = slices.Insert(m.values[key], at, spelt), true
			}
		}
	}
}

func longestFirst(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }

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

// Text masks s.
func (m *Masker) Text(s string) string {
	if m == nil {
		return s
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	var out []byte
	copied, end := 0, 0
	for i := 0; i < len(s) && len(m.values) > 0; i++ {
		if !m.begins[s[i]] {
			continue
		}
		// Values that overlap share one mask.
		if n := m.match(s, i); n > 0 {
			if i >= end {
				out = append(append(out, s[copied:i]...), m.mask...)
			}
			end = max(end, i+n)
			copied = end
		}
	}
	if out != nil {
		s = string(out) + s[copied:]
	}
	if m.shapes {
		s = maskShapes(s)
	}
	return s
}

// match is the length of the longest value that stands at s[i], and zero if none does.
func (m *Masker) match(s string, i int) int {
	for _, value := range m.sharingStem(s[i:]) {
		if strings.HasPrefix(s[i:], value) && (len(value) >= MinLength || !inWord(s, i-1) && !inWord(s, i+len(value))) {
			return len(value)
		}
	}
	return 0
}

func (m *Masker) sharingStem(s string) []string {
	var key stem
	if copy(key[:], s) < len(key) {
		return nil
	}
	return m.values[key]
}

func inWord(s string, i int) bool {
	return i >= 0 && i < len(s) && s[i] < utf8.RuneSelf && (unicode.IsLetter(rune(s[i])) || unicode.IsDigit(rune(s[i])))
}

// Settled cuts a text that is still arriving where a value may have begun. Only what comes before can be masked yet.
func (m *Masker) Settled(s string) (settled, open string) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for i := 0; i < len(s); i++ {
		if !m.begins[s[i]] {
			continue
		}
		rest := s[i:]
		if len(rest) < len(stem{}) || slices.ContainsFunc(m.sharingStem(rest), func(v string) bool { return strings.HasPrefix(v, rest) }) {
			return s[:i], rest
		}
		i += max(m.match(s, i)-1, 0)
	}
	return s, ""
}

// JSON masks each string of a JSON value, however it is escaped, and leaves every other byte as it is.
func (m *Masker) JSON(raw json.RawMessage) json.RawMessage {
	if m == nil {
		return raw
	}
	return Strings(raw, m.Text)
}
