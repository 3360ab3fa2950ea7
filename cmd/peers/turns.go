//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/providers"
	"github.com/parallax/parallax/session/workspace"
)

// open opens a session in this process, as the workbench does.
func (b *bench) open() *session.Session {
	b.fresh()
	check(os.Setenv("OPENAI_BASE_URL", b.url))
	check(os.Setenv("OPENAI_API_KEY", "for-the-mock"))
	return must(session.Open(session.Options{
		Home: b.at("home"), Workspace: must(workspace.Load(b.at("parallax.yaml"))), Model: "openai:mock",
		Models: func(spec string) (model.Model, error) { return providers.Open(b.at("home"), spec) },
	}))
}

func timed(n int, work func(i int)) (millis []float64) {
	for i := range n {
		started := time.Now()
		work(i)
		millis = append(millis, mcpconn.Millis(started))
	}
	return millis
}

// langGraph returns the times that the script took for each of n repeats of its work.
func (b *bench) langGraph(work string, n int) (millis []float64) {
	cmd := b.command("node", "langgraph.mjs", work, strconv.Itoa(n))
	cmd.Stderr = os.Stderr
	for line := range strings.Lines(string(must(cmd.Output()))) {
		millis = append(millis, must(strconv.ParseFloat(strings.TrimSpace(strings.TrimPrefix(line, "ms ")), 64)))
	}
	return millis
}

// counted returns how much a counter of the mock's rose during work.
func counted(counter interface{ Load() int64 }, work func()) float64 {
	before := counter.Load()
	work()
	return float64(counter.Load() - before)
}

func (b *bench) warmTurn() []row {
	const turns = 200
	s := b.open()
	defer s.Close()
	var ours, theirs []float64
	ourCalls := counted(&b.model.calls, func() {
		ours = timed(turns, func(int) { check(s.Send(context.Background(), 1, event.Message{Text: request, Alone: true})) })
	})
	if allowed := s.Tally().Allowed; allowed != turns {
		check(fmt.Errorf("%d of %d writes ran", allowed, turns))
	}
	theirCalls := counted(&b.model.calls, func() { theirs = b.langGraph("turns", turns) })
	return []row{
		{"Warm routed turn (only ours is stored)", "LangGraph JS", "ms", median(ours), median(theirs), 4},
		{"Model calls in it", "LangGraph JS", "", ourCalls / turns, theirCalls / turns, 4.0 / 3},
	}
}

func (b *bench) history() []row {
	s := b.open()
	defer s.Close()
	var ours float64
	for range 20 {
		ours = counted(&b.model.bytes, func() { check(s.Send(context.Background(), 1, event.Message{Text: request})) })
	}
	upTo := func(turn int) float64 { return counted(&b.model.bytes, func() { b.langGraph("conversation", turn) }) }
	return []row{{"Requests in turn 20", "LangGraph JS", "KB", ours / 1000, (upTo(20) - upTo(19)) / 1000, 3}}
}

func (b *bench) roleSwitch() []row {
	const switches = 100
	s := b.open()
	defer s.Close()
	ours := timed(switches, func(i int) { check(s.SwitchRole(context.Background(), 1, []string{"reader", "writer"}[i%2])) })
	return []row{{"Role switch", "LangGraph JS", "ms", median(ours), median(b.langGraph("switches", switches)), 2}}
}

func (b *bench) gate() []row {
	b.fresh()
	ctx := context.Background()
	var sessions []*mcp.ClientSession
	for _, cmd := range []*exec.Cmd{b.parallax("gate", "--role", "reader"), b.command(b.at("bin", "desk"))} {
		client := must(mcp.NewClient(&mcp.Implementation{Name: "peers", Version: "1"}, nil).Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil))
		defer client.Close()
		sessions = append(sessions, client)
	}
	var rows []row
	for _, size := range []struct {
		name         string
		bytes, calls int
		goal         float64
	}{{"small", 32, 300, 0.5}, {"64 KiB", 64 << 10, 10, 0}, {"5 MB", 5_000_000, 1, 0}} {
		params := &mcp.CallToolParams{Name: "search_docs", Arguments: map[string]string{"query": strings.Repeat("word ", size.bytes/5)}}
		var millis [2][]float64
		for round := range 20 {
			millis[round%2] = append(millis[round%2], timed(size.calls, func(int) {
				if result := must(sessions[round%2].CallTool(ctx, params)); result.IsError {
					log.Fatalf("the read was refused: %v", result.Content[0])
				}
			})...)
		}
		rows = append(rows, row{"A " + size.name + " read through the gate", "A direct call", "ms", median(millis[0]), median(millis[1]), size.goal})
	}
	return rows
}
