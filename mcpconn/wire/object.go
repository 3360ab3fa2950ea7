package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	// ErrSyntax reports text that is not JSON.
	ErrSyntax    = errors.New("it is not valid JSON")
	errNotObject = errors.New("it is not a JSON object")

	// lenient passes over what does not concern the object in hand, such as half a character in a result's text.
	lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
)

// Member is one member of an object. Its value shares the object's bytes.
type Member struct {
	Name  string
	Value json.RawMessage
	// key is the name as it was written.
	key []byte
}

// Members returns an object's members in order, repeats included. It checks that the whole is JSON,
// which [Pick], [Get], [Set] and [Items] take on trust.
func Members(object json.RawMessage) (members []Member, err error) {
	if !jsontext.Value(object).IsValid(lenient...) {
		return nil, ErrSyntax
	}
	err = eachMember(object, func(key, value json.RawMessage) { members = append(members, Member{Text(key), value, key}) })
	return members, err
}

// Pick returns the values of the named members, nil for each that is absent. An absent or null object has none.
// It is an error for one of them to be there twice, or in another letter case: parsers disagree on those.
// With an error it still returns what it found first.
func Pick(object json.RawMessage, names ...string) ([]json.RawMessage, error) {
	values := make([]json.RawMessage, len(names))
	if object == nil || string(object) == "null" {
		return values, nil
	}
	var ambiguity error
	err := eachMember(object, func(key, value json.RawMessage) {
		text := unquote(key)
		switch i := slices.IndexFunc(names, func(name string) bool { return bytes.EqualFold(text, []byte(name)) }); {
		case i < 0:
		case string(text) != names[i]:
			ambiguity = fmt.Errorf("the key '%s' can be taken for '%s'", text, names[i])
		case values[i] != nil:
			ambiguity = fmt.Errorf("the key '%s' is there twice", text)
		default:
			values[i] = value
		}
	})
	return values, cmp.Or(ambiguity, err)
}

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
	const room = 64 // for a new member's name
	out, found := append(make([]byte, 0, len(object)+len(value)+room), '{'), false
	err := eachMember(object, func(key, old json.RawMessage) {
		switch text := unquote(key); {
		case !found && string(text) == path[0]:
			out, found = appendMember(out, key, Set(old, value, path[1:]...)), true
		case !bytes.EqualFold(text, []byte(path[0])):
			out = appendMember(out, key, old)
		}
	})
	if err != nil {
		return object
	}
	if !found {
		out = appendMember(out, Quote(path[0]), Set(nil, value, path[1:]...))
	}
	return append(out, '}')
}

// appendMember adds to an object that is still open. A nil value adds nothing.
func appendMember(open, key, value []byte) []byte {
	if value == nil {
		return open
	}
	if len(open) > len("{") {
		open = append(open, ',')
	}
	return append(append(append(open, key...), ':'), value...)
}

// Object joins members that [Members] returned, each byte for byte.
func Object(members []Member) json.RawMessage {
	size := len("{}\n")
	for _, m := range members {
		size += len(m.key) + len(m.Value) + len(":,")
	}
	out := append(make([]byte, 0, size), '{')
	for _, m := range members {
		out = appendMember(out, m.key, m.Value)
	}
	return append(out, '}')
}

// Text returns the text of a JSON string, and "" for any other value.
func Text(value json.RawMessage) string { return string(unquote(value)) }

// unquote is [Text] without a copy, where the string has no escape.
func unquote(value json.RawMessage) []byte {
	if len(value) < 2 || value[0] != '"' {
		return nil
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, []byte(value)) // half a character becomes U+FFFD
	return text
}

// Quote returns text as a JSON string.
func Quote(text string) json.RawMessage {
	quoted, _ := jsontext.AppendQuote(nil, text) // a byte that is not UTF-8 becomes U+FFFD
	return quoted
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

// Ordered spells a value with no spacing and with each object's members in order. What is not JSON is returned as it is.
func Ordered(value json.RawMessage) string {
	text, _ := jsontext.AppendFormat(nil, value, jsontext.ReorderRawObjects(true))
	return string(text)
}
