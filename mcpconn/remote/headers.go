package remote

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/parallax/parallax/mcpconn/wire"
)

const (
	versionHeader = "Mcp-Protocol-Version"
	sessionHeader = "Mcp-Session-Id"
	methodHeader  = "Mcp-Method"
	nameHeader    = "Mcp-Name"
	paramHeader   = "Mcp-Param-"

	encodedPrefix, encodedSuffix = "=?base64?", "?="
)

// mirror is a header in which a modern request repeats a part of its body, for the sake of proxies.
type mirror struct {
	header, value string
	// absent is set where the body lacks that part, so that the header must be absent too.
	absent bool
	number bool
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
		for _, to := range b.of(name) {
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
	if _, looksEncoded := cutEncoded(value); looksEncoded || value != strings.TrimSpace(value) || strings.ContainsFunc(value, unprintable) {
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
	value, readable := values[0], !strings.ContainsFunc(values[0], unprintable)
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

func unprintable(r rune) bool { return r < ' ' || r > '~' }
