package space_test

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/space"
	"github.com/parallax/parallax/session/store"
)

// folder is a data folder with one workspace, whose file is gone.
type folder struct {
	t      *testing.T
	home   string
	about  store.Summary
	events *store.Store
	book   *ledger.Ledger
}

func newFolder(t *testing.T) folder {
	t.Helper()
	f := folder{t: t, home: t.TempDir(), about: store.Summary{Workspace: "shop", Scope: "shop-1", Source: filepath.Join(t.TempDir(), "parallax.yaml")}}
	f.events, f.book = must(session.OpenStore(f.home)), must(ledger.Open(session.LedgerPath(f.home)))
	t.Cleanup(func() {
		f.events.Close()
		f.book.Close()
	})
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f folder) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) equal(want, got any) {
	f.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.t.Errorf("(-want +got):\n%s", diff)
	}
}

// session stores a session of one turn. Its events are later than those of every session before it.
func (f folder) session(bodies ...event.Body) store.Log {
	log := must(f.events.Create(f.about))
	turn := must(log.CountTurn("a request"))
	at := time.Unix(int64(len(must(f.events.List(-1)))), 0)
	for i, body := range bodies {
		f.check(log.Append(event.Event{Seq: i + 1, Time: at, Lane: 1, Turn: turn, Body: body}, false))
	}
	return log
}

// removeAll returns the ids of the sessions that were kept.
func (f folder) removeAll() (kept []string, shrunk bool) {
	done := must(space.Remove(f.t.Context(), f.events, must(f.events.UsedBefore(time.Now().Add(time.Hour))), f.book))
	for _, k := range done.Kept {
		kept = append(kept, k.ID)
	}
	slices.Sort(kept)
	return kept, done.Shrunk
}

func write(id string, outcome call.Outcome, effect call.Effect) []event.Body {
	op := event.Operation{ID: id, Server: "shop", Tool: "reserve"}
	return []event.Body{&event.ToolCall{Operation: op}, &event.ToolResult{Operation: op, Result: event.Result{Outcome: outcome, Effect: effect}}}
}

func TestRemovalKeepsSpendAndPrivateValuesAndErasesTheText(t *testing.T) {
	f := newFolder(t)
	log := f.session(&event.Message{Text: strings.Repeat("an old request ", 100_000)}, &event.ModelCall{Reply: model.Reply{Usage: model.Usage{Input: 7}}})
	f.check(log.AddPrivate("C-4471"))
	spend := func() []store.Spend { return must(f.events.Spend("session", time.Unix(0, 0), time.Now())) }
	before := spend()

	kept, shrunk := f.removeAll()
	f.equal([]string(nil), kept)
	f.equal(true, shrunk)
	f.equal(7, before[0].Input)
	f.equal(before, spend())
	if _, err := f.events.Find(log.ID()); err == nil {
		t.Error("the session can still be found")
	}
	private, _, err := f.session().Private(0)
	f.check(err)
	f.equal([]string{"C-4471"}, private)
	f.check(f.events.Close())
	if file := must(os.ReadFile(filepath.Join(f.home, "events.db"))); len(file) > 200_000 || strings.Contains(string(file), "an old request") {
		t.Errorf("events.db, of %d bytes, still holds the session", len(file))
	}
}

func TestAnOpenSessionIsKept(t *testing.T) {
	f := newFolder(t)
	claimed := f.session()
	release := must(claimed.Claim())
	f.about.Name = "desk"
	joined, leave, err := f.events.Join(f.about)
	f.check(err)

	kept, shrunk := f.removeAll()
	f.equal(slices.Sorted(slices.Values([]string{claimed.ID(), joined.ID()})), kept)
	f.equal(false, shrunk)
	f.check(release())
	f.check(leave())
	kept, _ = f.removeAll()
	f.equal([]string(nil), kept)
}

func TestWhatSettlesALostCallIsKept(t *testing.T) {
	f := newFolder(t)
	f.session(write("earlier", call.Allowed, call.Changed)...)
	lost := f.session(write("lost", call.Unknown, call.Unchanged)...)
	f.session(write("later", call.Allowed, call.Changed)...)
	f.session(write("refused", call.Denied, call.Unchanged)...)
	f.check(f.book.MarkLost(t.Context(), f.about.Scope, "shop", "reserve", "lost"))

	kept, _ := f.removeAll()
	f.equal([]string{lost.ID()}, kept)
	f.check(f.book.Settle(t.Context(), f.about.Scope, "lost"))
	kept, _ = f.removeAll()
	f.equal([]string(nil), kept)
}

func TestAReadDoesNotEndQuietlyWhenItsSessionIsRemoved(t *testing.T) {
	f := newFolder(t)
	log := f.session(slices.Repeat([]event.Body{&event.Done{}}, 6000)...)
	var last error
	for e, err := range session.Read(f.home, log.ID(), 1, math.MaxInt) {
		if e.Seq == 1 {
			f.removeAll()
		}
		last = err
	}
	if !strings.Contains(fmt.Sprint(last), "removed") {
		t.Errorf("the read ended with %v", last)
	}
	f.equal(0, must(log.Len()))
}

func TestMeasureAccountsForEveryByte(t *testing.T) {
	f := newFolder(t)
	f.session(&event.Message{Text: strings.Repeat("x", 50_000)})
	f.check(f.book.Answer(t.Context(), f.about.Scope, "a", []byte(`{"id":1}`)))
	for path, size := range map[string]int{"state/shop-1/a/b": 300, "copies/shop-1/c/d": 200, "state/orbit/e": 100, "witnesses/proven-1": 0} {
		path = filepath.Join(f.home, path)
		f.check(os.MkdirAll(filepath.Dir(path), 0o700))
		f.check(os.WriteFile(path, make([]byte, size), 0o600))
	}
	f.check(f.events.Close())
	f.check(f.book.Close())

	var sum int64
	got := map[string]int64{}
	for _, use := range must(space.Measure(t.Context(), f.home)) {
		sum += use.Bytes
		if use.Kind != space.Index && use.Kind != space.Audit && use.Kind != space.Other {
			got[fmt.Sprint(use.Kind, " gone=", use.Gone)] = use.Bytes
		}
	}
	f.equal(map[string]int64{
		"sessions gone=true": int64(50_000 + len(`{"text":""}`)), "state gone=true": 300, "copies gone=true": 200,
		"state gone=false": 100, "replies gone=false": 8, "marks gone=false": 0,
	}, got)
	f.check(filepath.Walk(f.home, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			sum -= info.Size()
		}
		return err
	}))
	f.equal(int64(0), sum)
}
