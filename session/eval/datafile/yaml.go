package datafile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// MaxDepth bounds the nesting of a YAML file.
const MaxDepth = 64

// Format is a kind of YAML file: a version, and one list of items that an error may need to point at.
type Format struct {
	// Version is the newest that can be read, and List the key of the items.
	Version int
	List    string
	// Page is the page of the manual that shows the format.
	Page string
}

// ReadYAML gives the text of a YAML file.
func ReadYAML(path string) ([]byte, error) { return read(path, MaxYAML) }

// Decode fills v from the text of the named file, and returns the line of each item. It refuses a key that v lacks.
func (f Format) Decode(name string, text []byte, v any) (lines []int, err error) {
	var document yaml.Node
	if err := yaml.Load(text, &document); err != nil {
		return nil, f.explain(name, text, err)
	}
	if size := 0; !fits(&document, &size, 0) {
		return nil, fmt.Errorf("%s is larger than %d MiB with its aliases written out, or nests over %d deep; split it", name, MaxYAML>>20, MaxDepth)
	}
	// The version is read first, since a later one may have keys that this one lacks.
	var outline struct {
		Version int
		Rest    map[string]yaml.Node `yaml:",inline"`
	}
	if err := document.Load(&outline); err != nil {
		return nil, f.explain(name, text, err)
	}
	if err := CheckVersion(name, outline.Version, f.Version); err != nil {
		return nil, err
	}
	if err := document.Load(v, yaml.WithKnownFields()); err != nil {
		return nil, f.explain(name, text, err)
	}
	list := outline.Rest[f.List]
	if list.Alias != nil {
		list = *list.Alias
	}
	for _, item := range list.Content {
		if item.ShortTag() == "!!null" {
			return nil, fmt.Errorf("%s:%d: this entry of '%s' is empty; fill it in or remove it", name, item.Line, f.List)
		}
		lines = append(lines, item.Line)
	}
	return lines, nil
}

// fits adds a tree's size to size, with its aliases written out, and reports whether it is within the limits.
// The library's own guard counts no bytes, and starts afresh inside each custom unmarshaler.
func fits(node *yaml.Node, size *int, depth int) bool {
	if *size += 1 + len(node.Value); *size > MaxYAML || depth > MaxDepth {
		return false
	}
	if node.Alias != nil {
		return fits(node.Alias, size, depth+1)
	}
	for _, child := range node.Content {
		if !fits(child, size, depth+1) {
			return false
		}
	}
	return true
}

var (
	unknownField = regexp.MustCompile(`field (\S+) not found in type \S+`)
	wrongShape   = regexp.MustCompile("cannot construct !!(\\w+)( `.*`)? into .*")
)

// explain rewords the library's first complaint, which speaks of Go's types.
// It quotes the line, since the cause may be a tab or a space that does not show.
func (f Format) explain(name string, text []byte, err error) error {
	first, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return fmt.Errorf("%s: %w; %s shows the format", name, err, f.Page)
	}
	message := unknownField.ReplaceAllString(first.Message, "unknown key '$1'")
	message = wrongShape.ReplaceAllString(message, "this key does not take the $1$2")
	number := max(1, first.Mark.Line)
	if lines := strings.SplitN(string(text), "\n", number+1); number <= len(lines) && lines[number-1] != "" {
		message += fmt.Sprintf(", in %.80q", strings.TrimSuffix(lines[number-1], "\r"))
	}
	return fmt.Errorf("%s:%d: %s; %s shows the format", name, number, message, f.Page)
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
