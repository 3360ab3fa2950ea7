// Package storeops is the MCP server of an imaginary shop: its stock, its orders and its policies.
// It knows no roles. `parallax serve storeops` puts the gate in front of it.
package storeops

import (
	"context"
	_ "embed"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn/demo/internal/book"
	"github.com/parallax/parallax/mcpconn/demo/internal/handbook"
	"github.com/parallax/parallax/mcpconn/demo/internal/tool"
)

//go:embed policies.md
var policies string

// New returns the server, which keeps its reservations and refunds in stateDir/store.json.
// It touches no file until it is called.
func New(stateDir string) *mcp.Server {
	st := store{book.Book[entry]{Path: filepath.Join(stateDir, "store.json")}}
	s := tool.NewServer("storeops", mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Resources: &mcp.ResourceCapabilities{}})
	tool.Add(s, "check_inventory", tool.Reads, "Check how many units of a product are in stock and available.", st.checkInventory)
	tool.Add(s, "order_status", tool.Reads, "Get the status of a customer's order, with its items and total.", st.orderStatus)
	tool.Add(s, "lookup_policy", tool.Reads, "Look up the store's policy on a topic, such as returns, refunds, warranty or shipping.", lookupPolicy)
	tool.Add(s, "reserve", tool.Adds, "Reserve units of a product, to hold them for a customer.", st.reserve)
	tool.Add(s, "refund", tool.Destroys, "Refund an order in full. The payment cannot be called back.", st.refund)
	s.AddResource(&mcp.Resource{
		URI: "storeops://policies", Name: "policies", MIMEType: "text/markdown",
		Description: "The store's whole policy handbook.",
	}, readPolicies)
	return s
}

type store struct{ entries book.Book[entry] }

// entry is a reservation or a refund. Stock and orders are fixed, and the entries say what has become of them.
type entry struct {
	ID          string       `json:"id"`
	Reservation *reservation `json:"reservation,omitempty"`
	Refund      *orderRef    `json:"refund,omitempty"`
}

func (e entry) Key() string { return e.ID }

type topic struct {
	Query string `json:"query" jsonschema:"A question or a few keywords."`
}

func lookupPolicy(_ context.Context, in topic) (string, error) {
	return handbook.Search(policies, in.Query), nil
}

func readPolicies(_ context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: req.Params.URI, Text: policies}}}, nil
}
