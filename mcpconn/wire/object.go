package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	// ErrSyntax reports text that is not JSON.
	ErrSyntax    = errors.New("it is not valid JSON")
	errNotObject = errors.New("it is not a JSON object")

	// lenient passes over what does not concern the object in hand, such as half a character in a result's text.
	lenient  = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}
)

// Member is one member of an object. Its value shares the object's bytes.
type Member struct {
	Name  string
	Value json.RawMessage
	// key is the name as it was written.
	key []byte
}

// Members returns an object's members in order, repeats included. With an error, it returns those before the fault.
func Members(object json.RawMessage) ([]Member, error) {
	d := decoders.Get().(*jsontext.Decoder)
	d.Reset(bytes.NewBuffer(object), lenient...)
	defer func() {
		d.Reset(new(bytes.Buffer))
		decoders.Put(d)
	}()
	next := func() ([]byte, error) {
		value, err := d.ReadValue()
		end := int(d.InputOffset())
		return object[end-len(value) : end : end], err
	}
	if open, err := d.ReadToken(); err != nil {
		return nil, ErrSyntax
	} else if open.Kind() != '{' {
		return nil, errNotObject
	}
	members := make([]Member, 0, 4)
	for d.PeekKind() != '}' {
		key, err := next()
		if err != nil {
			return members, ErrSyntax
		}
		value, err := next()
		if err != nil {
			return members, ErrSyntax
		}
		members = append(members, Member{Text(key), value, key})
	}
	if _, err := d.ReadToken(); err != nil {
		return members, ErrSyntax
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return members, ErrSyntax
	}
	return members, nil
}

// Pick returns the values of the named members, nil for each that is absent. An absent or null object has none.
// It is an error for one of them to be there twice, or in another letter case: parsers disagree on those.
// With an error it still returns what it found first.
func Pick(object json.RawMessage, names ...string) ([]json.RawMessage, error) {
	values := make([]json.RawMessage, len(names))
	if object == nil || string(object) == "null" {
		return values, nil
	}
	members, err := Members(object)
	for _, m := range members {
		switch i := slices.IndexFunc(names, m.named); {
		case i < 0:
		case m.Name != names[i]:
			err = fmt.Errorf("the key '%s' can be taken for '%s'", m.Name, names[i])
		case values[i] != nil:
			err = fmt.Errorf("the key '%s' is there twice", m.Name)
		default:
			values[i] = m.Value
		}
	}
	return values, err
}

func (m Member) named(name string) bool { return strings.EqualFold(m.Name, name) }

// Get returns the value at path, or nil if there is none or it could be read two ways.
func Get(value json.RawMessage, path ...string) json.RawMessage {
	for _, name := range path {
		found, err := Pick(value, name)
		if err != nil {
			return nil
		}
		value = found[0]
	}
	return value
}

// Set returns a copy of object with value at path, and with no other member that could be taken for it.
// A nil value removes the member. Missing objects are made on the way; any other value in the way is left as it is.
func Set(object, value json.RawMessage, path ...string) json.RawMessage {
	if len(path) == 0 {
		return value
	}
	if object == nil || string(object) == "null" {
		if value == nil {
			return object
		}
		object = json.RawMessage("{}")
	}
	members, err := Members(object)
	if err != nil {
		return object
	}
	at := slices.IndexFunc(members, func(m Member) bool { return m.Name == path[0] })
	if at < 0 {
		at, members = len(members), append(members, Member{Name: path[0], key: Quote(path[0])})
	}
	members[at].Value = Set(members[at].Value, value, path[1:]...)
	kept := members[:0]
	for i, m := range members {
		if m.Value != nil && (i == at || !m.named(path[0])) {
			kept = append(kept, m)
		}
	}
	return Object(kept)
}

// Object joins members that [Members] returned, each byte for byte.
func Object(members []Member) json.RawMessage {
	size := len("{}\n")
	for _, m := range members {
		size += len(m.key) + len(m.Value) + len(":,")
	}
	out := append(make([]byte, 0, size), '{')
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, m.key...), ':'), m.Value...)
	}
	return append(out, '}')
}

// Text returns the text of a JSON string, and "" for any other value.
func Text(value json.RawMessage) string {
	if len(value) < 2 || value[0] != '"' {
		return ""
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, []byte(value)) // half a character becomes U+FFFD
	return string(text)
}

// Quote returns text as a JSON string.
func Quote(text string) json.RawMessage {
	quoted, _ := jsontext.AppendQuote(nil, text) // a byte that is not UTF-8 becomes U+FFFD
	return quoted
}

// Items returns the items of an array, and nil for any other value.
func Items(array json.RawMessage) []json.RawMessage {
	var items []json.RawMessage
	if json.Unmarshal(array, &items) != nil {
		return nil
	}
	return items
}

// Array joins items, each byte for byte.
func Array(items []json.RawMessage) json.RawMessage {
	out := []byte{'['}
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, item...)
	}
	return append(out, ']')
}
