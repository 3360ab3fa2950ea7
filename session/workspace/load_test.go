package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/mcpconn"
)

func TestBuiltinsRunThemselvesUnderTheRole(t *testing.T) {
	t.Parallel()
	self, _ := os.Executable()
	for name, file := range map[string]string{"orbit": "tickets.json", "storeops": "store.json"} {
		ws, err := Load(name)
		if err != nil {
			t.Fatal(err)
		}
		state := t.TempDir()
		got, err := ws.Endpoint(name, "reader", state)
		if err != nil {
			t.Fatal(err)
		}
		want := mcpconn.Endpoint{
			Key: mcpconn.Key{Server: name, Role: "reader"}, Enforcer: mcpconn.ByOwnGate, Disposable: true,
			Command: self, Args: []string{"serve", name, "--state", state}, Env: map[string]string{"MCP_AGENT_ROLE": "reader"},
			Witness: &mcpconn.Witness{Path: filepath.Join(state, file)},
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if ws.ID != name || ws.Path != "" || !ws.ShowDenied || len(ws.Warnings)+len(ws.Secrets) > 0 {
			t.Errorf("%s loaded as %+v", name, ws)
		}
	}
}

func BenchmarkLoadBuiltin(b *testing.B) {
	for _, name := range []string{"orbit", "storeops"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Load(name); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
