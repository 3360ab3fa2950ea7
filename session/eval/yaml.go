package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Arguments is a JSON object, written in a suite as a YAML mapping.
type Arguments string

// JSON gives the object, which is empty where none was written.
func (a Arguments) JSON() json.RawMessage { return json.RawMessage(cmp.Or(a, "{}")) }

// UnmarshalYAML implements [yaml.Unmarshaler].
func (a *Arguments) UnmarshalYAML(node *yaml.Node) error {
	datesAsText(node)
	var object map[string]any
	if err := node.Load(&object); err != nil {
		return err
	}
	data, err := json.Marshal(object)
	*a = Arguments(data)
	return err
}

// MarshalYAML implements [yaml.Marshaler]. It keeps each number's digits.
func (a Arguments) MarshalYAML() (any, error) {
	var document yaml.Node
	if err := yaml.Load(a.JSON(), &document); err != nil {
		return nil, err
	}
	return document.Content[0], nil
}

// datesAsText keeps 2026-01-31 as it was written, since JSON has no dates.
func datesAsText(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.ShortTag() == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		datesAsText(child)
	}
}

// Words is a list of strings. A list of one may be written without brackets.
type Words []string

// UnmarshalYAML implements [yaml.Unmarshaler].
func (w *Words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = Words{node.Value}
		return nil
	}
	return node.Load((*[]string)(w))
}

var (
	unknownField = regexp.MustCompile(`field (\S+) not found in type \S+`)
	wrongShape   = regexp.MustCompile("cannot construct !!(\\w+)( `.*`)? into \\S+( \\{\\})?")
)

// YAMLError rewords the library's first complaint, which speaks of Go's types.
// It quotes the line, since the cause may be a tab or a space that does not show, and names the page that shows the format.
func YAMLError(file string, data []byte, err error, page string) error {
	var first *yaml.LoadError
	if !errors.As(err, &first) {
		return fmt.Errorf("%s: %w; %s shows the format", file, err, page)
	}
	message := unknownField.ReplaceAllString(first.Message, "unknown key '$1'")
	message = wrongShape.ReplaceAllString(message, "this key does not take the $1$2")
	number := max(1, first.Mark.Line)
	if lines := strings.SplitN(string(data), "\n", number+1); number <= len(lines) && lines[number-1] != "" {
		message += fmt.Sprintf(", in %.80q", strings.TrimSuffix(lines[number-1], "\r"))
	}
	return fmt.Errorf("%s:%d: %s; %s shows the format", file, number, message, page)
}
