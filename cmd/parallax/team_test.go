//go:build (interop || soak) && unix

package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/mcpconn/ledger/postgres"
	"github.com/parallax/parallax/mcpconn/oauth"
	"github.com/parallax/parallax/mcpconn/sys/soak"
	"github.com/parallax/parallax/mcpconn/wire"
)

// tally counts by key.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
	// during runs in each call, before its reply.
	during func()
}

func (c *tally) add(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[key]++
}

// ServeHTTP makes it a server whose one tool counts its calls. It would run a repeated key again.
func (c *tally) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	f, _ := wire.Parse(body)
	result := `{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},` +
		`"tools":[{"name":"pay","inputSchema":{"type":"object"},"annotations":{"destructiveHint":false}}]}`
	if f.Method == "tools/call" {
		key := wire.Text(wire.Get(f.Params, "arguments", "key"))
		c.add(key)
		c.during()
		result = `{"content":[{"type":"text","text":"paid ` + key + `"}]}`
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(wire.Response(f.ID, "result", []byte(result)))
}

// startIssuer returns the address of an authorization server, and a writer's token for the audience "team".
func startIssuer(t *testing.T) (url, token string) {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	issuer, err := oauth.NewDevIssuer(server.URL, nil)
	if err == nil {
		issuer.Publish(mux)
		claims := oauth.Claims{Issuer: server.URL, Subject: "host", Client: "host", Scopes: []string{"read", "write"}, Expiry: time.Now().Add(time.Hour)}
		token, err = issuer.Sign(claims, "team")
	}
	if err != nil {
		t.Fatal(err)
	}
	return server.URL, token
}

// deliver sends a keyed write until a gate has decided it, as a careless queue would, and reports whether it got the server's reply.
func deliver(ctx context.Context, client *http.Client, url, token, key string) (paid bool) {
	frame := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"pay","arguments":{"key":%q},"_meta":{
		"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},%q:{"id":%[1]q,"time":%[3]q}}}}`,
		key, gate.StampKey, time.Now().Format(time.RFC3339))
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(frame))
		request.Header = http.Header{
			"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"},
			"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"pay"},
		}
		response, err := client.Do(request)
		if err != nil {
			continue
		}
		reply, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if verdict, ok := gate.VerdictOf(reply); ok && verdict.Cause != call.AuditFailed {
			return strings.Contains(string(reply), `"paid `+key+`"`)
		}
	}
	return false
}

func TestThreeGatesRunNoWriteTwiceWhileTheyAndTheirDatabaseCrash(t *testing.T) {
	const clients = 16
	writes, faults := soak.Size(400, 10_000), soak.Size(4, 24)
	s := newSeat(t)
	ran, paid := &tally{counts: map[string]int{}}, &tally{counts: map[string]int{}}
	ran.during = func() { time.Sleep(5 * time.Millisecond) } // so that a gate which is killed has calls in flight
	bank := httptest.NewServer(ran)
	t.Cleanup(bank.Close)
	database, crash := crashablePostgres(t)
	issuer, token := startIssuer(t)
	gates := make([]*replica, 3)
	for i := range gates {
		gates[i] = &replica{
			seat: s.machine(database, "name: bank\nservers: {bank: {url: "+bank.URL+"}}"), address: freeAddress(t),
			args: []string{"gate", "--role", "writer", "--issuer", issuer, "--audience", "team"},
		}
		gates[i].start()
	}
	url := "http://" + s.startNginx(gates) + "/mcp"

	ctx, stop := context.WithTimeout(t.Context(), time.Duration(soak.Size(3, 20))*time.Minute)
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2 * clients}}
	room := make(chan struct{}, 2*clients)
	var sending sync.WaitGroup
	defer sending.Wait()
	defer stop()
	for i := range writes {
		key := fmt.Sprint("write-", i)
		for range 2 {
			room <- struct{}{}
			sending.Go(func() {
				if deliver(ctx, client, url, token, key) {
					paid.add(key)
				}
				<-room
			})
		}
		if every := writes / faults; i%every != every/2 {
			continue
		}
		if fault := i / (writes / faults); fault%4 == 1 {
			crash()
		} else {
			_ = gates[fault%3].stop(syscall.SIGKILL) // it reports the kill
			gates[fault%3].start()
		}
	}
	sending.Wait()
	for _, g := range gates {
		soak.Await(t, "a gate to be healthy again", func() bool { return g.health() == http.StatusOK })
		if err := g.stop(syscall.SIGTERM); err != nil || ctx.Err() != nil {
			t.Errorf("a gate ended with %v, and the run with %v", err, ctx.Err())
		}
	}
	gates[0].want(0, []string{"The audit chain is whole"}, "audit", "--verify")
	judgeWrites(t, database, ran.counts, paid.counts)
	// Each fault can cost at most the calls that were under way.
	if lost := writes - len(ran.counts); lost > faults*2*clients {
		t.Errorf("%d of %d writes never ran", lost, writes)
	}
}

func judgeWrites(t *testing.T, database string, ran, paid map[string]int) {
	book, err := postgres.Open(database)
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	allowed, unknown := map[string]int{}, map[string]bool{}
	for r, err := range book.Records(t.Context(), ledger.Filter{Scope: "bank", Action: ledger.Allowed}) {
		if err != nil {
			t.Fatal(err)
		}
		allowed[r.ID]++
	}
	lost, err := book.Unsettled(t.Context(), "bank")
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range lost {
		unknown[r.ID] = true
	}
	for key, times := range ran {
		if times != 1 || allowed[key] != 1 {
			t.Errorf("%s ran %d times, and has %d records that allow it", key, times, allowed[key])
		}
		if paid[key] == 2 {
			continue
		}
		if r, _, err := book.Lookup(t.Context(), "bank", key); err != nil || !r.Forwarded || r.Response == nil && !unknown[key] && !r.InFlight {
			t.Errorf("%s ran, and the ledger has neither its reply nor a doubt: %+v, %v", key, r, err)
		}
	}
	for key := range paid {
		if ran[key] == 0 {
			t.Errorf("%s was answered, and never ran", key)
		}
	}
	t.Logf("%d writes were allowed, %d ran, %d were answered, and %d are unknown", len(allowed), len(ran), len(paid), len(unknown))
}
