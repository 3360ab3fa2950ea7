package remote

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/parallax/parallax/mcpconn/wire"
)

const (
	versionHeader = "Mcp-Protocol-Version"
	sessionHeader = "Mcp-Session-Id"
	methodHeader  = "Mcp-Method"
	nameHeader    = "Mcp-Name"
	paramHeader   = "Mcp-Param-"

	encodedPrefix, encodedSuffix = "=?base64?", "?="
	// maxBindingDepth is how deep in a schema a property may ask for a header.
	maxBindingDepth = 16
)

// mirror is a header in which a modern request repeats a part of its body, for the sake of proxies.
type mirror struct {
	header, value string
	// absent is set where the body lacks that part, so that the header must be absent too.
	absent bool
	number bool
}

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

// learn reads one page of a tools/list result.
func (b *bindings) learn(result json.RawMessage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byTool == nil {
		b.byTool = map[string][]binding{}
	}
	for _, tool := range wire.Items(wire.Get(result, "tools")) {
		b.byTool[wire.Text(wire.Get(tool, "name"))] = bound(wire.Get(tool, "inputSchema"), nil)
	}
}

func bound(schema json.RawMessage, path []string) []binding {
	if len(path) == maxBindingDepth {
		return nil
	}
	var found []binding
	properties, _ := wire.Members(wire.Get(schema, "properties")) // a schema may have none
	for _, p := range properties {
		at := append(slices.Clip(path), p.Name)
		if name := wire.Text(wire.Get(p.Value, "x-mcp-header")); name != "" {
			found = append(found, binding{paramHeader + name, at})
		}
		found = append(found, bound(p.Value, at)...)
	}
	return found
}

// mirrors returns every header that is derived from the frame's body.
func (b *bindings) mirrors(f *wire.Frame) []mirror {
	all := []mirror{{header: methodHeader, value: f.Method}}
	if version := revision(f); version != "" {
		all = append(all, mirror{header: versionHeader, value: version})
	}
	name := wire.Text(wire.Get(f.Params, "name"))
	switch f.Method {
	case "resources/read":
		all = append(all, mirror{header: nameHeader, value: wire.Text(wire.Get(f.Params, "uri"))})
	case "tasks/get", "tasks/update", "tasks/cancel":
		all = append(all, mirror{header: nameHeader, value: wire.Text(wire.Get(f.Params, "taskId"))})
	case "prompts/get":
		all = append(all, mirror{header: nameHeader, value: name})
	case "tools/call":
		all = append(all, mirror{header: nameHeader, value: name})
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, to := range b.byTool[name] {
			all = append(all, argument(to.header, wire.Get(wire.Get(f.Params, "arguments"), to.path...)))
		}
	}
	return all
}

// CheckHeaders reports a header that disagrees with the frame's method, name or revision, or that a modern request lacks.
// They must agree in any era, since a proxy may route by them. Arguments' headers need the tool's schema, and are not checked.
func CheckHeaders(h http.Header, f *wire.Frame) error { return new(bindings).check(h, f) }

func (b *bindings) check(h http.Header, f *wire.Frame) error {
	if f.Method == "" {
		return nil
	}
	required := revision(f) != "" && isRequest(f)
	for _, m := range b.mirrors(f) {
		if err := m.check(h, required); err != nil {
			return err
		}
	}
	return nil
}

// argument mirrors a string, a boolean, or an integer that a double holds exactly. Other values have no header.
func argument(header string, value json.RawMessage) mirror {
	text := string(value)
	if strings.HasPrefix(text, `"`) {
		return mirror{header: header, value: wire.Text(value)}
	}
	if text == "true" || text == "false" {
		return mirror{header: header, value: text}
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && n == math.Trunc(n) && math.Abs(n) < 1<<53 {
		return mirror{header: header, value: strconv.FormatInt(int64(n), 10), number: true}
	}
	return mirror{header: header, absent: true}
}

// write sets the header, in base64 where the value is not plain visible ASCII.
func (m mirror) write(h http.Header) {
	if m.absent {
		return
	}
	value := m.value
	if _, looksEncoded := cutEncoded(value); looksEncoded || value != strings.TrimSpace(value) || strings.ContainsFunc(value, unsafe) {
		value = encodedPrefix + base64.StdEncoding.EncodeToString([]byte(value)) + encodedSuffix
	}
	h.Set(m.header, value)
}

// check reports a header that disagrees with the body, and where headers are required, one that is missing.
func (m mirror) check(h http.Header, required bool) error {
	values := h.Values(m.header)
	if len(values) == 0 {
		if required && !m.absent {
			return fmt.Errorf("the header %s is missing", m.header)
		}
		return nil
	}
	value, readable := values[0], !strings.ContainsFunc(values[0], unsafe)
	if encoded, ok := cutEncoded(value); ok {
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		value, readable = string(decoded), err == nil
	}
	if m.number {
		value = argument("", json.RawMessage(value)).value
	}
	if len(values) > 1 || m.absent || !readable || value != m.value {
		return fmt.Errorf("the header %s disagrees with the body", m.header)
	}
	return nil
}

func cutEncoded(value string) (string, bool) {
	rest, opens := strings.CutPrefix(value, encodedPrefix)
	encoded, closes := strings.CutSuffix(rest, encodedSuffix)
	return encoded, opens && closes
}

func unsafe(r rune) bool { return r < ' ' || r > '~' }
