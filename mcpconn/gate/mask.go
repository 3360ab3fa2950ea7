package gate

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/parallax/parallax/mcpconn/wire"
)

// layout says which members of an object are the protocol's own, and so must pass as they are: a client hands them back
// or decodes them, and no model reads them. Masking one that happens to look like a secret, such as a cursor, would break the protocol.
type layout struct {
	kept []string
	// within gives the layout of the object, or of each item of the array, in a member.
	within map[string]layout
}

func frameLayout() layout {
	binary := layout{kept: []string{"mimeType", "blob"}}
	block := layout{kept: []string{"type", "mimeType", "data"}, within: map[string]layout{"resource": binary}}
	message := layout{kept: []string{"role"}, within: map[string]layout{"content": block}}
	named := layout{kept: []string{"name"}}
	body := layout{
		kept: []string{
			"nextCursor", "requestState", "resultType", "protocolVersion", "taskId", "progressToken", "requestId", "cacheScope", "level",
		},
		within: map[string]layout{
			"content": block, "contents": binary, "messages": message, "tools": named, "prompts": named,
		},
	}
	return layout{kept: []string{"jsonrpc", "id", "method"}, within: map[string]layout{"result": body, "params": body}}
}

// toClient sends a frame to the client. A client that has gone is noticed by its reader.
func (p *pipe) toClient(frame json.RawMessage) {
	// Nearly every frame holds no secret, and is then read only once.
	if p.cfg.MaskReplies && !bytes.Equal(p.cfg.Masker.JSON(frame), frame) {
		frame = p.maskWithin(frame, frameLayout())
	}
	_ = p.client.Send(frame)
}

func (g *Gate) maskWithin(value json.RawMessage, shape layout) json.RawMessage {
	if items := wire.Items(value); items != nil {
		for i, item := range items {
			items[i] = g.maskObject(item, shape)
		}
		return wire.Array(items)
	}
	return g.maskObject(value, shape)
}

func (g *Gate) maskObject(value json.RawMessage, shape layout) json.RawMessage {
	members, err := wire.Members(value)
	if err != nil {
		return g.cfg.Masker.JSON(value)
	}
	for i, m := range members {
		if inner, ok := shape.within[m.Name]; ok {
			members[i].Value = g.maskWithin(m.Value, inner)
		} else if !slices.Contains(shape.kept, m.Name) {
			members[i].Value = g.cfg.Masker.JSON(m.Value)
		}
	}
	return wire.Object(members)
}
