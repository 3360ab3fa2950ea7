package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// standIn serves the tool names of the server that its first argument names, with no annotations.
// Each tool answers with the server's arguments and its STAND_IN_TOKEN.
func standIn() {
	tools := map[string]string{
		"eks":        "manage_eks_stacks list_k8s_resources get_pod_logs describe_cluster",
		"github":     "search_code search_repositories read_file create_issue",
		"slack":      "post_message list_channels",
		"filesystem": "read_file read_multiple_files list_directory search_files write_file edit_file create_directory",
	}
	server := mcp.NewServer(&mcp.Implementation{Name: os.Args[1]}, nil)
	for name := range strings.FieldsSeq(tools[os.Args[1]]) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)},
			func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				text := fmt.Sprint(name, " ran with ", os.Args[2:], " and ", os.Getenv("STAND_IN_TOKEN"))
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
			})
	}
	_ = server.Run(context.Background(), &mcp.StdioTransport{}) // it ends with its client
}
