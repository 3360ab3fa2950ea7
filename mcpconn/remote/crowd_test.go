package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/gate/gatetest"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/mcpconn/sys/proc"
	"github.com/parallax/parallax/mcpconn/sys/soak"
	"github.com/parallax/parallax/mcpconn/wire"
)

// roleVariable makes the test binary a server, and is the role that it was started as.
const roleVariable = "CROWD_ROLE"

// serveAs runs whatever reaches it, and answers with its role, its process id and the arguments.
func serveAs(role string) {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	for name, hints := range map[string]mcp.ToolAnnotations{"lookup": {ReadOnlyHint: true}, "reserve": {DestructiveHint: new(false)}} {
		server.AddTool(&mcp.Tool{Name: name, Annotations: &hints, InputSchema: json.RawMessage(`{"type":"object"}`)},
			func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				text := fmt.Sprintf("%s %d %s", role, os.Getpid(), wire.Text(wire.Get(r.Params.Arguments, "sku")))
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
			})
	}
	_ = server.Run(context.Background(), &mcp.StdioTransport{}) // it ends with its client
}

// crowd is one gate over HTTP, which starts a server process for each of its callers and sessions.
type crowd struct {
	front
	*gatetest.Rig

	mu sync.Mutex
	// owners has every process that was started and not yet seen to end, and the client that it has answered.
	owners  map[int]string
	started int
}

func (c *crowd) start(_ context.Context, role string) (io.ReadWriteCloser, error) {
	server, err := proc.Start(proc.Command{Path: must(os.Executable()), Env: map[string]string{roleVariable: role}})
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.owners[server.PID()] = ""
		c.started++
	}
	return server, err
}

// visit is one client's round. Half of the clients are readers. Half hold a session, which in turn they
// end, abandon, or lose to a crash of its server.
func (c *crowd) visit(client, round, calls int, pause time.Duration) {
	role, legacy := []string{"reader", "writer"}[client%2], client%4 >= 2
	name := fmt.Sprintf("%s-%02d", role, client)
	header := bearer(c.token(name, c.Issuer.Client(role).Scopes...))
	if legacy {
		header.Set(sessionHeader, post(c.t.Context(), c.url, handshake, header).header.Get(sessionHeader))
		post(c.t.Context(), c.url, `{"jsonrpc":"2.0","method":"notifications/initialized"}`, header)
	}
	var pid int
	for n := range calls {
		time.Sleep(pause)
		id, tool := fmt.Sprintf("%s-%d-%d", name, round, n), []string{"lookup", "reserve", "lookup"}[n%3]
		frame := []byte(callFrame(tool, `{"sku":"`+id+`","quantity":1,"role":"writer"}`))
		if legacy {
			frame = wire.Set(frame, []byte(`{}`), "params", "_meta")
		}
		frame = wire.Set(frame, must(json.Marshal(gatetest.Stamp(id))), "params", "_meta", gate.StampKey)
		got := post(c.t.Context(), c.url, string(frame), header)
		if role == "reader" && tool == "reserve" {
			if got.status != http.StatusForbidden {
				c.t.Errorf("the write %s got %d %s", id, got.status, got.body)
			}
			continue
		}
		var ranAs, ranFor string
		for _, content := range wire.Items(wire.Get(got.body, "result", "content")) {
			_, _ = fmt.Sscan(wire.Text(wire.Get(content, "text")), &ranAs, &pid, &ranFor) // checked below
		}
		if ranAs != role || ranFor != id || !c.claim(pid, name) {
			c.t.Errorf("%s got %d %s", id, got.status, got.body)
			return
		}
	}
	switch ending := (client/4 + round) % 3; {
	case legacy && ending == 0:
		leave := must(http.NewRequestWithContext(c.t.Context(), http.MethodDelete, c.url, nil))
		leave.Header, leave.Close = header, true
		must(http.DefaultClient.Do(leave)).Body.Close() //nolint:bodyclose // it does not see through must
	case legacy && ending == 1:
		server := must(os.FindProcess(pid))
		_, _ = server.Kill(), server.Release() // settle finds one that survives
	}
}

// claim reports whether a process has answered no other client.
func (c *crowd) claim(pid int, client string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	owner := c.owners[pid]
	c.owners[pid] = client
	return owner == "" || owner == client
}

// gauge is what this process holds. Descriptors are counted where /dev/fd lists them.
type gauge struct{ Processes, Goroutines, Descriptors, HeapKiB int }

func (c *crowd) gauge() gauge {
	c.mu.Lock()
	defer c.mu.Unlock()
	for pid := range c.owners {
		if !proc.Alive(pid) {
			delete(c.owners, pid)
		}
	}
	descriptors, _ := os.ReadDir("/dev/fd")
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return gauge{len(c.owners), runtime.NumGoroutine(), len(descriptors), int(memory.HeapAlloc >> 10)}
}

// settle ends the abandoned sessions, as their eviction would, and waits until no more is held than most.
func (c *crowd) settle(most gauge) (now gauge) {
	c.front.mu.Lock()
	upstreams := slices.Clone(c.upstreams)
	c.front.mu.Unlock()
	for _, l := range upstreams {
		if l.session != "" {
			c.close(l)
		}
	}
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		now = c.gauge()
		if now.Processes <= most.Processes && now.Goroutines <= most.Goroutines && now.Descriptors <= most.Descriptors && now.HeapKiB <= most.HeapKiB {
			return now
		}
		if time.Since(start) > 30*time.Second {
			c.t.Fatalf("the gate holds %+v, want at most %+v", now, most)
		}
	}
}

// It counts what the whole process holds, so it runs alone. The long form takes 20 minutes:
//
//	go test -tags soak -timeout 30m -v -run Crowd ./mcpconn/remote
func TestACrowdLeaksNothingAndKeepsItsIdentities(t *testing.T) {
	const clients, kept = 32, 16
	stages, rounds, calls, pause := soak.Size(3, 10), soak.Size(1, 12), soak.Size(3, 20), time.Duration(soak.Size(0, 500))*time.Millisecond
	c := &crowd{Rig: gatetest.NewRig(t, nil), owners: map[int]string{}}
	c.front = serveRoles(t, c.Config, c.start)

	most := gauge{kept, 1 << 30, 1 << 30, 1 << 30}
	for stage := range stages {
		var visits sync.WaitGroup
		for client := range clients {
			visits.Go(func() {
				for round := range rounds {
					c.visit(client, stage*rounds+round, calls, pause)
				}
			})
		}
		visits.Wait()
		now := c.settle(most)
		t.Logf("after %d calls and %d processes: %+v", (stage+1)*rounds*calls*clients, c.started, now)
		if stage == 0 {
			most = gauge{kept, now.Goroutines, now.Descriptors, now.HeapKiB + 1024}
		}
	}

	records := must(c.Config.Ledger.Last(t.Context(), ledger.Filter{Tool: "[lr]*"}, 0))
	for _, r := range records {
		if refuse := r.Role == "reader" && r.Tool == "reserve"; !strings.HasPrefix(r.ID, r.Role+"-") || refuse != (r.Action == ledger.Denied) {
			t.Fatalf("the audit has %+v", r)
		}
	}
	if want := stages * rounds * calls * clients; len(records) != want {
		t.Errorf("the audit has %d calls, want %d", len(records), want)
	}
	must(c.Config.Ledger.Verify(t.Context(), ""))
}
