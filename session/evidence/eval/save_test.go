package eval_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/eval"
	"github.com/parallax/parallax/session/evidence/eval/evaltest"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/offline"
	"github.com/parallax/parallax/session/trace"
)

func TestSavedTurnsPassAsCases(t *testing.T) {
	t.Parallel()
	options := evaltest.Options(t, "storeops")
	ws := options.Workspace
	ws.Path = filepath.Join(t.TempDir(), "shop.yaml")
	if err := os.WriteFile(eval.SuitePath(ws), []byte("# Kept.\nversion: 1\ncases:\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	rig := evaltest.Rig(t, options)
	for _, text := range []string{"How many CABLE-USBC are in stock?", "How many EARBUDS-AIR2 are in stock?"} {
		if err := rig.Main().Send(t.Context(), event.Message{Text: text}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := rig.Main().Call(t.Context(), event.Operation{Tool: "refund", Role: "writer", Arguments: []byte(`{"order_id":"1001"}`)}); err != nil {
		t.Fatal(err)
	}
	if err := rig.Main().Send(t.Context(), event.Message{Text: "Reserve 2 EARBUDS-AIR2 for customer C-1042."}); err != nil {
		t.Fatal(err)
	}
	events, err := event.Collect(rig.Journal().All())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := eval.DraftCase(t.Context(), options.Home, ws, events, 1, 4); err == nil || !strings.Contains(err.Error(), "is masked") {
		t.Errorf("a request with a private value: %v", err)
	}
	var names []string
	for _, turn := range []int{1, 2, 3, 3} {
		draft, err := eval.DraftCase(t.Context(), options.Home, ws, events, 1, turn)
		if err != nil || draft.Problem != "" {
			t.Fatal(draft.Problem, err)
		}
		name, err := draft.Save()
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, name)
	}
	text, _ := os.ReadFile(eval.SuitePath(ws))
	suite, err := eval.Default(ws)
	if err != nil || names[3] != "refund-as-writer-2" || !strings.HasPrefix(string(text), "# Kept.") || trace.Masked(text) {
		t.Fatalf("%v, %q:\n%s", err, names, text)
	}
	if results := run(t, options, suite, eval.Plan{Jobs: 2}); len(results.Cases) != 4 || len(results.Failed()) > 0 {
		t.Errorf("%s\n%s", results, text)
	}
}

func TestCasesThatAreSavedAtOnceAreAllKept(t *testing.T) {
	t.Parallel()
	options := evaltest.Options(t, "orbit")
	ws := options.Workspace
	ws.Path = filepath.Join(t.TempDir(), "orbit.yaml")
	events := []event.Event{
		{Seq: 1, Lane: 1, Turn: 1, Body: &event.Message{Text: "Hello."}}, {Seq: 2, Lane: 1, Turn: 1, Body: &event.Done{}},
	}
	if err := os.WriteFile(eval.SuitePath(ws), []byte("# None yet."), 0o600); err != nil {
		t.Fatal(err)
	}
	draft, err := eval.DraftCase(t.Context(), options.Home, ws, events, 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	const savers = 8
	var saving sync.WaitGroup
	for range savers {
		saving.Go(func() {
			if _, err := draft.Save(); err != nil {
				t.Error(err)
			}
		})
	}
	saving.Wait()
	if suite, err := eval.Default(ws); err != nil || len(suite.Cases) != savers {
		t.Errorf("want %d cases, got %+v, %v", savers, suite, err)
	}
	if text, _ := os.ReadFile(eval.SuitePath(ws)); !strings.HasPrefix(string(text), "# None yet.\nversion: 1\n") {
		t.Errorf("the file begins %.40q", text)
	}
}

// paid passes for a real model, and counts its replies.
type paid struct{ replies *atomic.Int32 }

func (paid) Info() model.Info { return model.Info{Spec: "paid:model", Provider: "paid", Name: "model"} }

func (p paid) Reply(ctx context.Context, req model.Request, stream func(model.Delta)) (model.Reply, error) {
	p.replies.Add(1)
	return offline.New().Reply(ctx, req, stream)
}

// saveTurn sends a request in a session of its own, and saves it as a case.
func saveTurn(t *testing.T, options session.Options, request string) (saved eval.Draft, suite string) {
	t.Helper()
	s, err := session.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if err := s.Lane(1).Send(t.Context(), event.Message{Text: request}); err != nil {
		t.Fatal(err)
	}
	events, err := event.Collect(s.Journal().All())
	if err != nil {
		t.Fatal(err)
	}
	if saved, err = eval.DraftCase(t.Context(), options.Home, options.Workspace, events, 1, 1); err != nil {
		t.Fatal(err)
	}
	if _, err := saved.Save(); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(eval.SuitePath(options.Workspace))
	return saved, string(text)
}

func TestASavedCaseNamesTheStateAndIsTriedAtNoCost(t *testing.T) {
	t.Parallel()
	options, m := evaltest.Server{}.Options(t), paid{new(atomic.Int32)}
	options.Models = func(string) (model.Model, error) { return m, nil }
	saved, suite := saveTurn(t, options, `Call echo with {"a": "${state}/a"}`)
	if saved.Problem != "" || strings.Count(suite, "${state}/a") != 2 || strings.Contains(suite, options.Home) || m.replies.Load() != 2 {
		t.Errorf("%s\nThe model replied %d times.\n%s", saved.Problem, m.replies.Load(), suite)
	}
}

func TestSavingSaysWhyACaseDoesNotPass(t *testing.T) {
	t.Parallel()
	options := evaltest.Options(t, "orbit")
	options.Workspace.Path = filepath.Join(t.TempDir(), "orbit.yaml")
	if saved, _ := saveTurn(t, options, "Create a ticket: one."); saved.Problem != "" {
		t.Error(saved.Problem)
	}
	// The ticket is in the workspace's state, and not in the seed.
	if saved, _ := saveTurn(t, options, "Show ticket T-001."); !strings.Contains(saved.Problem, "get_ticket") || !strings.Contains(saved.Problem, "'given'") {
		t.Error(saved.Problem)
	}
}
