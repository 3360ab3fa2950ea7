package remote

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/parallax/parallax/mcpconn/wire"
)

const (
	// bindingKeyword is how a property in a tool's schema asks for its argument to be repeated in a header.
	bindingKeyword = "x-mcp-header"
	// maxBindingDepth is how deep a schema is searched for it.
	maxBindingDepth = 16
)

// binding is a tool's argument whose schema asks for a header.
type binding struct {
	header string
	path   []string
}

// bindings remembers, from the tool lists that pass by, which arguments of each tool are mirrored.
type bindings struct {
	mu     sync.Mutex
	byTool map[string][]binding
}

func (b *bindings) of(tool string) []binding {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.byTool[tool]
}

// learn reads one page of a tools/list result. It returns the tools whose bindings are sound, and the fault of each other.
func (b *bindings) learn(result json.RawMessage) (sound []json.RawMessage, faults []error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byTool == nil {
		b.byTool = map[string][]binding{}
	}
	for _, tool := range wire.Items(wire.Get(result, "tools")) {
		name := wire.Text(wire.Get(tool, "name"))
		var search bindingSearch
		if err := search.visit(wire.Get(tool, "inputSchema"), nil, true, 0); err != nil {
			faults = append(faults, fmt.Errorf("the tool '%s' is left out, since its %s %w", name, bindingKeyword, err))
			continue
		}
		b.byTool[name], sound = search.found, append(sound, tool)
	}
	return sound, faults
}

// bindingSearch collects the bindings of one schema.
type bindingSearch struct{ found []binding }

// visit searches a part of the schema. That is reachable if only "properties" lead to it, and path then names its argument.
func (s *bindingSearch) visit(part json.RawMessage, path []string, reachable bool, depth int) error {
	if depth > maxBindingDepth || !bytes.Contains(part, []byte(bindingKeyword)) {
		return nil
	}
	var err error
	for _, item := range wire.Items(part) {
		err = cmp.Or(err, s.visit(item, nil, false, depth+1))
	}
	members, _ := wire.Members(part) // only an object has any
	for _, m := range members {
		switch m.Name {
		case "const", "default", "enum", "examples": // values, and not schemas
		case bindingKeyword:
			err = cmp.Or(err, s.add(m.Value, part, path, reachable))
		case "properties":
			properties, _ := wire.Members(m.Value)
			for _, p := range properties {
				err = cmp.Or(err, s.visit(p.Value, append(slices.Clip(path), p.Name), reachable, depth+1))
			}
		default:
			err = cmp.Or(err, s.visit(m.Value, nil, false, depth+1))
		}
	}
	return err
}

func (s *bindingSearch) add(name, property json.RawMessage, path []string, reachable bool) error {
	header := paramHeader + wire.Text(name)
	switch {
	case !reachable || len(path) == 0:
		return errors.New("is not on a plain property")
	case !httpguts.ValidHeaderFieldName(wire.Text(name)):
		return errors.New("is not a header's name")
	case slices.ContainsFunc(s.found, func(b binding) bool { return strings.EqualFold(b.header, header) }):
		return errors.New("names one header twice")
	case !primitive(wire.Get(property, "type")):
		return errors.New("is not on a string, an integer or a boolean")
	}
	s.found = append(s.found, binding{header, path})
	return nil
}

// primitive reports whether a schema's type, or each of its types but null, fits in a header.
func primitive(declared json.RawMessage) bool {
	types := wire.Items(declared)
	if types == nil {
		types = []json.RawMessage{declared}
	}
	return !slices.ContainsFunc(types, func(t json.RawMessage) bool {
		return !slices.Contains([]string{"string", "integer", "boolean", "null"}, wire.Text(t))
	})
}
