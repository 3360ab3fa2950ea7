package remote

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parallax/parallax/mcpconn/gate/gatetest"
	"github.com/parallax/parallax/mcpconn/wire"
)

func TestAServerRefusesWhatIsPastItsLimits(t *testing.T) {
	t.Parallel()
	r := gatetest.NewRig(t, nil)
	f := serve(t, r.Config, r.Open)
	header := bearer(f.token("reader", "read"))
	if got := post(t.Context(), f.url, strings.Repeat("x", wire.MaxFrame+1), header); got.status != http.StatusRequestEntityTooLarge {
		t.Errorf("a body over the limit got %d", got.status)
	}
	for i := range maxLinks {
		defer f.release(must(f.connect(t.Context(), caller{role: "reader"}, fmt.Sprint(i))))
	}
	if got := post(t.Context(), f.url, handshake, header); got.status != http.StatusTooManyRequests {
		t.Errorf("with every connection in use, a handshake got %d %s", got.status, got.body)
	}
}

func TestAClientStopsAtItsLimits(t *testing.T) {
	t.Parallel()
	ask := func(handler http.HandlerFunc) string {
		return gatetest.NewPeer(t, Dial(Target{URL: mock(t, handler)})).Call("lookup", `{}`, nil, "").Text
	}
	for size, quoted := range map[int]bool{maxQuote: true, maxQuote + 1: false} {
		got := ask(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, strings.Repeat("z", size), http.StatusConflict)
		})
		if strings.Contains(got, "zz") != quoted {
			t.Errorf("a body of %d bytes gave %.100s", size, got)
		}
	}
	var requests atomic.Int32
	got := ask(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.Redirect(w, r, "/again", http.StatusTemporaryRedirect)
	})
	if requests.Load() != 1+5 || !strings.Contains(got, "redirects") {
		t.Errorf("endless redirects took %d requests, and gave %s", requests.Load(), got)
	}
}

func TestADeepArgumentGetsNoHeader(t *testing.T) {
	t.Parallel()
	for depth, want := range map[int]int{maxBindingDepth: 1, maxBindingDepth + 1: 0} {
		schema := strings.Repeat(`{"properties":{"a":`, depth) + `{"type":"string","x-mcp-header":"A"}` + strings.Repeat("}}", depth)
		var b bindings
		if b.learn([]byte(`{"tools":[{"name":"deep","inputSchema":` + schema + `}]}`)); len(b.of("deep")) != want {
			t.Errorf("at depth %d there are the bindings %v", depth, b.of("deep"))
		}
	}
}
