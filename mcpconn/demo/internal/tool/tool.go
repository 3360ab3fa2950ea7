// Package tool declares the demo servers' tools, each of which answers in plain text.
package tool

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Effect is what a tool does to its server's state. It becomes the tool's annotations.
type Effect int

// The effects.
const (
	Reads Effect = iota
	Adds
	Destroys
)

// NewServer returns a server whose lists never change, and which offers nothing but what is added to it.
func NewServer(name string, offers mcp.ServerCapabilities) *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: name, Version: "1"}, &mcp.ServerOptions{Capabilities: &offers})
}

// Add offers run as a tool whose schema is that of In. An error from run is an ordinary tool error.
func Add[In any](s *mcp.Server, name string, effect Effect, description string, run func(context.Context, In) (string, error)) {
	hints := &mcp.ToolAnnotations{
		ReadOnlyHint:    effect == Reads,
		DestructiveHint: new(effect == Destroys),
		OpenWorldHint:   new(false),
	}
	mcp.AddTool(s, &mcp.Tool{Name: name, Description: description, Annotations: hints},
		func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
			text, err := run(ctx, in)
			if err != nil {
				return nil, nil, err
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
		})
}
