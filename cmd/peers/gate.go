//go:build linux

package main

import (
	"context"
	"log"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// read is a read of some size, and how many of them make a round.
type read struct {
	name         string
	bytes, calls int
}

var small, medium, large = read{"small", 32, 300}, read{"64 KiB", 64 << 10, 10}, read{"5 MB", 5_000_000, 1}

func (b *bench) gate() (rows []row) {
	goals := map[read]float64{small: 0.5}
	for _, r := range []read{small, medium, large} {
		millis := b.reads(r, b.parallax("gate", "--role", "reader"), b.command(b.at("bin", "desk")))
		rows = append(rows, row{"A " + r.name + " read through the gate", "A direct call", "ms", millis[0], millis[1], goals[r]})
	}
	return rows
}

func (b *bench) proxies() []row {
	millis := b.reads(small, b.parallax("gate", "--role", "reader"),
		b.command(b.at("proxies", "bin", "python"), "proxy.py"),
		b.command(b.at("proxies", "bin", "mcp-snoop"), "--output", "snoop.log", "--", b.at("bin", "desk")))
	return []row{
		{"A small read through the gate", "FastMCP's proxy", "ms", millis[0], millis[1], 0},
		{"A small read through the gate", "mcp-snoop, which only logs", "ms", millis[0], millis[2], 0},
	}
}

// reads returns the median time of a read from each server. They take turns, for ten rounds.
func (b *bench) reads(r read, servers ...*exec.Cmd) (millis []float64) {
	b.fresh()
	ctx := context.Background()
	var sessions []*mcp.ClientSession
	for _, cmd := range servers {
		client := must(mcp.NewClient(&mcp.Implementation{Name: "peers", Version: "1"}, nil).Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil))
		defer client.Close()
		sessions = append(sessions, client)
	}
	params := &mcp.CallToolParams{Name: "search_docs", Arguments: map[string]string{"query": strings.Repeat("word ", r.bytes/5)}}
	times := make([][]float64, len(sessions))
	for range 10 {
		for i, client := range sessions {
			times[i] = append(times[i], timed(r.calls, func(int) {
				if result := must(client.CallTool(ctx, params)); result.IsError {
					log.Fatalf("%s refused the read: %v", servers[i], result.Content[0])
				}
			})...)
		}
	}
	for _, all := range times {
		millis = append(millis, median(all))
	}
	return millis
}
