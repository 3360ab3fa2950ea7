// Package redact finds secrets, and masks them and private arguments in text and in JSON.
package redact

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Mask stands in place of a secret. A gate refuses a call whose arguments hold it,
// since the call would write the mask over the real value.
const Mask = "[redacted]"

// Private stands in place of a private argument. Only views hold it: models and servers get the real value.
const Private = "[private]"

// MinLength is the length of the shortest secret that is sought in text. A shorter one is found in too many words.
const MinLength = 4

// maxOverlap is how far back from the end of a mask another value is still sought.
// Seeking from every byte of a long value that repeats itself would cost the square of its length.
const maxOverlap = 4096

// Masker replaces known values wherever they appear. It is safe for concurrent use, and a nil Masker masks nothing.
type Masker struct {
	mask     string
	shapes   bool
	shortest int

	mu sync.RWMutex
	// values is sorted.
	values []string
	// stems holds the start of each value and shape, so that most of a text needs no search.
	stems stemSet
}

// New returns a Masker of the given secrets, and of any text in a well-known token shape.
func New(secrets ...string) *Masker {
	m := &Masker{mask: Mask, shapes: true, shortest: MinLength}
	for _, sh := range shapes {
		m.stems.add(sh.prefix)
	}
	m.Add(secrets...)
	return m
}

// NewPrivate returns a Masker of private values. One may be shorter than [MinLength], as a name can,
// and is then masked only as a whole word.
func NewPrivate(values ...string) *Masker {
	m := &Masker{mask: Private, shortest: stemLength}
	m.Add(values...)
	return m
}

// Add masks more values from now on, also as they would be written inside a quoted string, a URL or base64, and line by line.
func (m *Masker) Add(values ...string) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	var fresh []string
	for _, value := range values {
		if len(value) < m.shortest || strings.Contains(m.mask, value) {
			continue
		}
		for _, spelt := range slices.Concat(spellings(value), lines(value), inBase64(value)) {
			if _, known := slices.BinarySearch(m.values, spelt); !known {
				fresh = append(fresh, spelt)
				m.stems.add(spelt)
			}
		}
	}
	slices.Sort(fresh)
	m.values = merge(m.values, slices.Compact(fresh))
}

// Text masks s.
func (m *Masker) Text(s string) string {
	if m == nil {
		return s
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	var out []byte
	end := 0 // of the last mask
	for i := m.stems.next(s, 0); i >= 0; i = m.stems.next(s, max(i+1, end-maxOverlap)) {
		n := m.valueAt(s, i)
		if m.shapes && (i == end || !insideWord(s, i)) {
			n = max(n, shapeAt(s[i:]))
		}
		if n == 0 {
			continue
		}
		// Values that overlap share one mask.
		if i >= end {
			out = append(append(out, s[end:i]...), m.mask...)
		}
		end = max(end, i+n)
	}
	if out == nil {
		return s
	}
	return string(out) + s[end:]
}

// Ellipsis ends a text that was cut.
const Ellipsis = "…"

// Shorten masks s, and only then cuts it to longest characters, since a part of a value would not be recognised.
func (m *Masker) Shorten(s string, longest int) string {
	s = m.Text(s)
	if utf8.RuneCountInString(s) > longest {
		return fmt.Sprintf("%.*s%s", longest, s, Ellipsis)
	}
	return s
}

// valueAt is the length of the longest value that begins at s[i], and zero if none does.
func (m *Masker) valueAt(s string, i int) int {
	// Of the values that are prefixes of a text, the longest sorts last. If the value just before the text is no prefix of it,
	// only the part that the two share can still match, so the search repeats with that.
	for rest := s[i:]; len(rest) >= stemLength; {
		at, found := slices.BinarySearch(m.values, rest)
		if !found {
			at--
		}
		if at < 0 {
			return 0
		}
		n := commonLength(rest, m.values[at])
		if n == len(m.values[at]) && (n >= MinLength || !inWord(s, i-1) && !inWord(s, i+n)) {
			return n
		}
		rest = rest[:min(n, len(m.values[at])-1)]
	}
	return 0
}

func commonLength(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func inWord(s string, i int) bool {
	return i >= 0 && i < len(s) && s[i] < utf8.RuneSelf && (unicode.IsLetter(rune(s[i])) || unicode.IsDigit(rune(s[i])))
}

// Settled splits a text that is still streaming. settled is safe to mask now; open may be the start of a value, and must wait for more.
func (m *Masker) Settled(s string) (settled, open string) {
	if m == nil {
		return s, ""
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	for i := 0; i < len(s); i++ {
		rest := s[i:]
		if len(rest) >= stemLength && !m.stems.has(rest) {
			continue
		}
		if at, _ := slices.BinarySearch(m.values, rest); at < len(m.values) && strings.HasPrefix(m.values[at], rest) {
			return s[:i], rest
		}
		i += max(m.valueAt(s, i)-1, 0)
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
