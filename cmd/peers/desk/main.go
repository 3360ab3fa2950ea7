// Desk is the small MCP server that Parallax and its peers are all timed on. It keeps its tickets in tickets.txt.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type ticket struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}

type query struct {
	Query string `json:"query"`
}

func text(s string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "desk", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "search_docs", Description: "Search the product's docs."},
		func(_ context.Context, _ *mcp.CallToolRequest, q query) (*mcp.CallToolResult, any, error) {
			return text("Nothing on " + q.Query), nil, nil
		})
	mcp.AddTool(server, &mcp.Tool{Name: "create_ticket", Description: "Create a support ticket."},
		func(_ context.Context, _ *mcp.CallToolRequest, t ticket) (*mcp.CallToolResult, any, error) {
			file, err := os.OpenFile("tickets.txt", os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
			if err != nil {
				return nil, nil, err
			}
			defer file.Close()
			_, err = fmt.Fprintln(file, t.Title)
			return text("Created the ticket."), nil, err
		})
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
