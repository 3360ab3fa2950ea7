package mcpconn_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/wire"
)

// BenchmarkConnect starts servers behind their gates, lists their tools, and ends them.
func BenchmarkConnect(b *testing.B) {
	for _, size := range []struct{ servers, tools, page int }{{1, 14, 0}, {1, 500, 0}, {1, 5000, 0}, {1, 5000, 50}, {10, 14, 0}, {100, 14, 0}} {
		b.Run(fmt.Sprintf("servers=%d/tools=%d/page=%d", size.servers, size.tools, size.page), func(b *testing.B) {
			r := newRig(b, quirk(fmt.Sprint("tools=", size.tools)), quirk(fmt.Sprint("page=", size.page)))
			var keys []mcpconn.Key
			for i := range size.servers {
				keys = append(keys, mcpconn.Key{Server: fmt.Sprint("s", i), Role: "reader"})
			}
			for b.Loop() {
				pool := mcpconn.NewPool(r.options)
				if catalogs := must(pool.Catalogs(b.Context(), keys, 0)); len(catalogs[keys[0]].Entries) != size.tools {
					b.Fatal("tools are missing")
				}
				pool.Close()
			}
		})
	}
}

// BenchmarkCall reads with the last of a server's tools, on an open connection.
func BenchmarkCall(b *testing.B) {
	for _, tools := range []int{500, 5000} {
		b.Run(fmt.Sprint("tools=", tools), func(b *testing.B) {
			repeat(b, newRig(b, quirk(fmt.Sprint("tools=", tools))), fmt.Sprint("tool", tools-1), "{}", len("ok"))
		})
	}
}

// BenchmarkResult reads one large result, on an open connection.
func BenchmarkResult(b *testing.B) {
	for _, size := range []int{1e6, 1e7} {
		b.Run(fmt.Sprintf("stdio/%dMB", size/1e6), func(b *testing.B) {
			repeat(b, newRig(b), "big", fmt.Sprintf(`{"bytes":%d}`, size), size)
		})
		b.Run(fmt.Sprintf("http/%dMB", size/1e6), func(b *testing.B) {
			result := `{"content":[{"type":"text","text":"` + strings.Repeat("x", size) + `"}]}`
			repeat(b, newRig(b, answering(b, func(f *wire.Frame) string {
				if f.Method == "tools/call" {
					return result
				}
				return `{"tools":[{"name":"big","annotations":{"readOnlyHint":true}}]}`
			})), "big", "{}", size)
		})
	}
}

func repeat(b *testing.B, r *rig, tool, arguments string, size int) {
	must(r.Catalog(b.Context(), asReader))
	for b.Loop() {
		if got := r.call("reader", tool, arguments); len(got.Text) != size {
			b.Fatal(got.Reason)
		}
	}
}
