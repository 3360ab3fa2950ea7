package workspace

import (
	"encoding/json"

	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/mcpconn/wire"
)

// arguments reads a tool's arguments as a JSON object.
func (v value) arguments() json.RawMessage {
	if !v.given() {
		return json.RawMessage("{}")
	}
	if !v.is(yaml.MappingNode) {
		v.fail("expected the tool's arguments", "write them as {name: value}")
	}
	return v.appendJSON(nil)
}

// appendJSON keeps each number's spelling, since a rule may tell 5 from 5.0, and no float holds every id.
func (v value) appendJSON(out []byte) []byte {
	comma := func() []byte {
		if last := out[len(out)-1]; last != '{' && last != '[' {
			return append(out, ',')
		}
		return out
	}
	switch {
	case !v.given():
		return append(out, "null"...)
	case v.is(yaml.MappingNode):
		out = append(out, '{')
		for name, entry := range v.entries() {
			out = entry.appendJSON(append(append(comma(), wire.Quote(name)...), ':'))
		}
		return append(out, '}')
	case v.is(yaml.SequenceNode):
		out = append(out, '[')
		for _, item := range v.list() {
			out = item.appendJSON(comma())
		}
		return append(out, ']')
	case v.node.ShortTag() != stringTag && json.Valid([]byte(v.node.Value)):
		return append(out, v.node.Value...)
	}
	return append(out, wire.Quote(v.node.Value)...)
}
