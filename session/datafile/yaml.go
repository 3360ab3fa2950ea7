package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The limits on a YAML file. They hold with its aliases written out.
const (
	MaxYAML  = 4 << 20
	MaxDepth = 64
	// MaxKeys bounds one mapping, in which the library compares every key with every other, and MaxEntries one list.
	MaxKeys    = 1000
	MaxEntries = 100_000
	// MaxSeparators is more [Separators] than a suite of [MaxYAML] has.
	MaxSeparators = 600_000
)

// Format is a kind of YAML file: a version, and perhaps one list of items that an error may need to point at.
type Format struct {
	// Version is the newest that can be read, and List the key of the items.
	Version int
	List    string
	// Verbatim is the key of mappings that are passed on as they stand, in which null and "" are values like any other.
	Verbatim string
	// Page is the page of the manual that shows the format.
	Page string
}

// ReadYAML gives the text of a YAML file.
func ReadYAML(path string) ([]byte, error) { return read(path, MaxYAML) }

// Decode fills v from the text of the named file, and returns the line of each item. It refuses a key that v lacks,
// and a key or an entry with no value, which would pass for one that is left out.
// A file with nothing but comments leaves v as it is.
func (f Format) Decode(name string, text []byte, v any) (lines []int, err error) {
	if Separators(text) > MaxSeparators {
		return nil, fmt.Errorf("%s has over %d lines, commas, brackets and dashes; split it", name, MaxSeparators)
	}
	var documents []yaml.Node
	switch err := yaml.Load(text, &documents, yaml.WithAllDocuments()); {
	case err != nil:
		return nil, f.explain(name, text, err)
	case len(documents) == 0:
		return nil, nil
	case len(documents) > 1:
		return nil, fmt.Errorf("%s:%d: a second YAML document begins; remove the --- line", name, documents[1].Line)
	}
	document := &documents[0]
	if line, excess := measure(document, new(int), 0); excess != "" {
		return nil, fmt.Errorf("%s:%d: %s; split it", name, line, excess)
	}
	if key := repeated(document); key != nil {
		return nil, fmt.Errorf("%s:%d: the key '%s' is given twice; keep one", name, key.Line, key.Value)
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
	for _, section := range document.Content[0].Content { // A whole section may be still to write.
		if line, what := f.blank(section, false); what != "" {
			return nil, fmt.Errorf("%s:%d: %s; fill it in or remove it", name, line, what)
		}
	}
	list := outline.Rest[f.List]
	if list.Alias != nil {
		list = *list.Alias
	}
	for _, item := range list.Content {
		lines = append(lines, item.Line)
	}
	return lines, nil
}

// blank finds the first key or entry below node that has no value, if one does.
func (f Format) blank(node *yaml.Node, verbatim bool) (line int, what string) {
	node = cmp.Or(node.Alias, node)
	for i, child := range node.Content {
		place, key, fault := child, "", "this entry is empty"
		if node.Kind == yaml.MappingNode {
			if i%2 == 0 {
				continue
			}
			place, key = node.Content[i-1], node.Content[i-1].Value
			fault = fmt.Sprintf("the key '%s' has no value", key)
		}
		value := cmp.Or(child.Alias, child)
		null, unwritten := value.ShortTag() == "!!null", value.Kind == yaml.ScalarNode && value.Value == ""
		if null && unwritten || !verbatim && (null || unwritten) {
			return place.Line, fault
		}
		if line, what = f.blank(value, verbatim || key != "" && key == f.Verbatim); what != "" {
			break
		}
	}
	return line, what
}

// measure adds a tree's size to size, with its aliases written out, and says where it first passes a limit, if it does.
// The library's own guard counts no bytes, and starts afresh inside each custom unmarshaler.
func measure(node *yaml.Node, size *int, depth int) (line int, excess string) {
	switch *size += 1 + len(node.Value); {
	case *size > MaxYAML:
		return node.Line, fmt.Sprintf("with its aliases written out, the file is larger than %d MiB", MaxYAML>>20)
	case depth > MaxDepth:
		return node.Line, fmt.Sprintf("this nests over %d deep", MaxDepth)
	case node.Kind == yaml.MappingNode && len(node.Content)/2 > MaxKeys:
		return node.Line, fmt.Sprintf("this mapping has over %d keys", MaxKeys)
	case len(node.Content) > MaxEntries:
		return node.Line, fmt.Sprintf("this list has over %d entries", MaxEntries)
	case node.Alias != nil:
		_, excess = measure(node.Alias, size, depth+1)
		return node.Line, excess
	}
	for _, child := range node.Content {
		if line, excess = measure(child, size, depth+1); excess != "" {
			break
		}
	}
	return line, excess
}

// repeated finds the first key that its mapping has already. The library would word an error for every pair of them.
func repeated(node *yaml.Node) *yaml.Node {
	seen := map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			if seen[child.Value] {
				return child
			}
			seen[child.Value] = true
		}
		if key := repeated(child); key != nil {
			return key
		}
	}
	return nil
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
	number, next := max(1, first.Mark.Line), f.Page+" shows the format"
	if first.Stage != yaml.ConstructorStage {
		next = cmp.Or(PasteFix(text, number), next)
	}
	if lines := strings.SplitN(string(text), "\n", number+1); number <= len(lines) && lines[number-1] != "" {
		message += fmt.Sprintf(", in %.80q", strings.TrimSuffix(lines[number-1], "\r"))
	}
	return fmt.Errorf("%s:%d: %s; %s", name, number, message, next)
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
