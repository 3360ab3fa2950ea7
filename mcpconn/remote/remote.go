// Package remote carries MCP's streamable HTTP to and from the newline-delimited frames that a gate reads.
// [Dial] makes an HTTP server look like a child process, and [Server] makes HTTP clients look like a parent,
// so one gate serves every pairing of the two transports.
//
// Both eras are carried, and neither is translated into the other. No call is ever sent twice.
// Only Dial speaks the HTTP+SSE transport of 2024-11-05, and a Server's streams cannot be resumed.
package remote

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn/wire"
)

// firstModern is the first revision in which every request stands alone, with no handshake.
// A "modern" request is one of that revision or a later. Revisions are dates, and sort as text.
const firstModern = "2026-07-28"

const (
	versionKey      = mcp.MetaKeyProtocolVersion
	capabilitiesKey = mcp.MetaKeyClientCapabilities
	subscriptionKey = mcp.MetaKeySubscriptionID

	jsonType   = "application/json"
	eventsType = "text/event-stream"
)

// revision returns the revision that a modern request names, and "" for any other frame.
func revision(f *wire.Frame) string { return wire.Text(wire.Get(f.Params, "_meta", versionKey)) }

// removed reports whether only the revisions with a handshake have the method.
func removed(method string) bool {
	switch method {
	case "initialize", "ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe":
		return true
	}
	return false
}

func isRequest(f *wire.Frame) bool { return f.Method != "" && f.ID != nil }
