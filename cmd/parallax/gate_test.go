package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// echoServer is a third party's server: it knows no roles, and begins with a banner if BANNER is set.
func echoServer() {
	if banner := os.Getenv("BANNER"); banner != "" {
		fmt.Println(banner)
	}
	type input struct {
		Text string `json:"text"`
	}
	echo := func(_ context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: in.Text}}}, nil, nil
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "echo"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "echo", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, echo)
	mcp.AddTool(server, &mcp.Tool{Name: "shout", Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false)}}, echo)
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		os.Exit(1)
	}
}

func connectHost(b *testing.B, command ...string) *mcp.ClientSession {
	transport := &mcp.CommandTransport{Command: exec.Command(command[0], command[1:]...)}
	host, err := mcp.NewClient(&mcp.Implementation{Name: "host"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}}).Connect(b.Context(), transport, nil)
	if err != nil {
		b.Fatal(err)
	}
	return host
}

// BenchmarkGate makes each call twice, straight to a server and through `parallax gate`, so that the same load
// bears on both. It reports the two medians, their ratio, and the ratio of the tenth percentiles, which load disturbs less.
func BenchmarkGate(b *testing.B) {
	b.Setenv("PARALLAX_HOME", b.TempDir())
	file := filepath.Join(b.TempDir(), "parallax.yaml")
	if err := os.WriteFile(file, []byte("version: 1\nservers: {echo: {command: echo-server}}\n"), 0o600); err != nil {
		b.Fatal(err)
	}
	direct, gated := connectHost(b, "echo-server"), connectHost(b, "parallax", "gate", "-c", file, "--role", "writer")
	defer direct.Close()
	defer gated.Close()
	for _, c := range []struct {
		name, tool string
		size       int
	}{{"read/32B", "echo", 32}, {"read/64KiB", "echo", 64 << 10}, {"read/5MB", "echo", 5e6}, {"write/32B", "shout", 32}} {
		b.Run(c.name, func(b *testing.B) {
			params := &mcp.CallToolParams{Name: c.tool, Arguments: map[string]string{"text": strings.Repeat("x", c.size)}}
			var micros [2][]float64
			for b.Loop() {
				for i, host := range []*mcp.ClientSession{direct, gated} {
					start := time.Now()
					if result, err := host.CallTool(b.Context(), params); err != nil || result.IsError {
						b.Fatal(result, err)
					}
					micros[i] = append(micros[i], float64(time.Since(start).Microseconds()))
				}
			}
			slices.Sort(micros[0])
			slices.Sort(micros[1])
			median, tenth := len(micros[0])/2, len(micros[0])/10
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(micros[0][median], "direct-µs")
			b.ReportMetric(micros[1][median], "gated-µs")
			b.ReportMetric(micros[1][median]/micros[0][median], "ratio")
			b.ReportMetric(micros[1][tenth]/micros[0][tenth], "p10-ratio")
		})
	}
}

// BenchmarkServeStart is the cost of a connection: to spawn `parallax serve`, list its tools and close it.
func BenchmarkServeStart(b *testing.B) {
	b.Setenv("PARALLAX_HOME", b.TempDir())
	for b.Loop() {
		host := connectHost(b, "parallax", "serve", "orbit")
		if _, err := host.ListTools(b.Context(), nil); err != nil {
			b.Fatal(err)
		}
		host.Close()
	}
}
