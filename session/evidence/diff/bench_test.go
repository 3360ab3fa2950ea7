package diff_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/diff"
	"github.com/parallax/parallax/session/store"
)

const benchCalls = 100_000

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkRecorded compares over stored calls, by turns with a check of as many audit records.
// Each call has arguments of its own, and is in the scope of the rule that changes.
func BenchmarkRecorded(b *testing.B) {
	book, err := ledger.Open(session.LedgerPath(b.TempDir()))
	must(b, err)
	defer book.Close()
	for i := range benchCalls {
		_, err := book.Append(b.Context(), ledger.Record{
			Action: ledger.Allowed, Scope: "s", ID: fmt.Sprint(i), Principal: call.Principal{Role: "writer", Agent: "clerk"},
			Server: "s", Method: "tools/call", Tool: "pay", Decision: call.Decision{Allowed: true},
		})
		must(b, err)
	}
	b.Run("plain", func(b *testing.B) { benchmarkDiff(b, book, `{"amount":%d,"to":"a-%d"}`) })
	b.Run("paths", func(b *testing.B) { benchmarkDiff(b, book, `{"amount":%d,"to":"a","path":"docs/%d.md"}`) })
}

func benchmarkDiff(b *testing.B, book *ledger.Ledger, arguments string) {
	home := b.TempDir()
	ws := load(b, filepath.Join(b.TempDir(), "parallax.yaml"), withRule("when { context.amount > 50 }"))
	old, err := ws.LoadEarlier(write(b, filepath.Join(b.TempDir(), "old.yaml"), withRule("when { context.amount > 10 }")))
	must(b, err)
	events, err := session.OpenStore(home)
	must(b, err)
	log, err := events.Create(store.Summary{Scope: ws.ID})
	must(b, err)
	for i := range benchCalls {
		op := event.Operation{
			ID: fmt.Sprint(i), Agent: "clerk", Role: "writer", Server: "s", Kind: call.Tool, Tool: "pay",
			Arguments: json.RawMessage(fmt.Sprintf(arguments, i%100, i)),
		}
		must(b, log.Append(event.Event{Seq: i + 1, Time: time.Now(), Body: &event.ToolCall{Operation: op}}, false))
	}
	must(b, events.Close())
	var verifying time.Duration
	for b.Loop() {
		b.StopTimer()
		start := time.Now()
		_, err := book.Verify(b.Context(), "")
		must(b, err)
		verifying += time.Since(start)
		b.StartTimer()

		evidence, err := diff.Stored(home, ws, time.Unix(1, 0))
		must(b, err)
		evidence.Catalogs = catalogs
		changed := 0
		for _, c := range diff.Explain(old, ws, evidence).Calls {
			changed += c.Recorded
		}
		if changed != benchCalls*40/100 {
			b.Fatalf("%d calls changed their verdict", changed)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(verifying), "ratio")
}
