package gate

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/mcpconn/wire"
)

// Tools reads raw tool definitions, and returns one capability for each, in order. A definition with no readable name
// gives one with none. If cfg has a ledger, each hint is pinned there, so that a changed hint never lowers a tier.
func Tools(ctx context.Context, cfg Config, definitions []json.RawMessage) ([]call.Capability, error) {
	tools := make([]call.Capability, len(definitions))
	hints := map[string]call.Tier{}
	for i, definition := range definitions {
		tools[i] = call.Capability{Kind: call.Tool, Server: cfg.Server}
		if v, err := wire.Pick(definition, "name", "inputSchema", "annotations"); err == nil {
			name, suggested := wire.Text(v[0]), hint(v[2])
			if twin, ok := hints[name]; ok {
				suggested = call.Stricter(twin, suggested)
			}
			tools[i].Name, tools[i].Schema, hints[name] = name, v[1], suggested
		}
	}
	for i := range tools {
		tools[i].Hint = hints[tools[i].Name]
	}
	if cfg.Ledger == nil {
		return tools, nil
	}
	return tools, cfg.Ledger.Pin(ctx, cfg.Scope, cfg.Server, tools)
}

// hint gives the tier that a tool's annotations suggest. MCP takes a tool to be destructive unless it says otherwise.
func hint(annotations json.RawMessage) call.Tier {
	v, err := wire.Pick(annotations, "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")
	switch {
	case err != nil || !slices.ContainsFunc(v, func(value json.RawMessage) bool { return value != nil && string(value) != "null" }):
		return ""
	case string(v[0]) == "true":
		return call.Read
	case string(v[1]) == "false":
		return call.Write
	default:
		return call.Admin
	}
}

// Policy is the gate's policy, as it applies to the gate's copy of the state.
func (g *Gate) Policy() *policy.Policy { return g.cfg.Policy }
