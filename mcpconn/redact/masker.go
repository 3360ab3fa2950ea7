// Package redact finds secrets, and masks them and private arguments in text and in JSON.
package redact

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Mask stands in place of a secret. A gate refuses a call whose arguments hold it,
// since the call would write the mask over the real value.
const Mask = "[redacted]"

// Private stands in place of a private argument. Only views hold it: models and servers get the real value.
const Private = "[private]"

// MinLength is the length of the shortest value that is sought in text. A shorter one is found in too many words.
const MinLength = 4

// Masker replaces known values wherever they stand. It is safe for concurrent use, and a nil Masker masks nothing.
type Masker struct {
	mask   string
	shapes bool

	mu sync.RWMutex
	// values is sorted longest first, so that a value that holds another is masked whole.
	values []string
}

// New returns a Masker of the given secrets, and of any text in a well-known token shape.
func New(secrets ...string) *Masker {
	m := &Masker{mask: Mask, shapes: true}
	m.Add(secrets...)
	return m
}

// NewPrivate returns a Masker of private values.
func NewPrivate(values ...string) *Masker {
	m := &Masker{mask: Private}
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
		if len(value) < MinLength || strings.Contains(m.mask, value) {
			continue
		}
		quoted, _ := jsontext.AppendQuote(nil, value) // invalid UTF-8 is replaced, which will do
		m.values = append(m.values, value, string(quoted[1:len(quoted)-1]), url.QueryEscape(value))
	}
	slices.SortFunc(m.values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	m.values = slices.Compact(m.values)
}

// Text masks s.
func (m *Masker) Text(s string) string {
	if m == nil || len(s) < MinLength {
		return s
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, value := range m.values {
		s = strings.ReplaceAll(s, value, m.mask)
	}
	if m.shapes {
		s = maskShapes(s)
	}
	return s
}

// JSON masks each string of a JSON value, however it is escaped, and leaves every other byte as it is.
func (m *Masker) JSON(raw json.RawMessage) json.RawMessage {
	if m == nil {
		return raw
	}
	return Strings(raw, m.Text)
}

// Strings passes each string of a JSON value, names too, through change. It returns raw itself if none changed.
func Strings(raw json.RawMessage, change func(string) string) json.RawMessage {
	var out []byte
	copied := 0
	for start, end := nextString(raw, 0); start >= 0; start, end = nextString(raw, end) {
		plain, _ := jsontext.AppendUnquote(nil, raw[start:end]) // what is not UTF-8 is replaced, and the rest is read
		if changed := change(string(plain)); changed != string(plain) {
			out, _ = jsontext.AppendQuote(append(out, raw[copied:start]...), changed)
			copied = end
		}
	}
	if out == nil {
		return raw
	}
	return append(out, raw[copied:]...)
}

// nextString finds the first string literal at or after from, quotes included. start is -1 if there is none.
func nextString(raw []byte, from int) (start, end int) {
	offset := bytes.IndexByte(raw[from:], '"')
	if offset < 0 {
		return -1, 0
	}
	start = from + offset
	for end = start + 1; end < len(raw); end++ {
		switch raw[end] {
		case '\\':
			end++
		case '"':
			return start, end + 1
		}
	}
	return -1, 0
}
