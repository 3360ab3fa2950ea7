package rig_test

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/conntest"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/eval/evaltest"
)

func TestMain(m *testing.M) { conntest.Main(m) }

func TestARigKeepsEventsOnlyWhileItRecords(t *testing.T) {
	t.Parallel()
	rig := evaltest.Rig(t, evaltest.Options(t, "orbit"))
	note := func() error { return rig.Main().Configure(t.Context(), event.Setup{}) }
	var inner []event.Event
	outer, err := rig.Record(func() (err error) {
		first := note()
		inner, err = rig.Record(note)
		return errors.Join(first, err)
	})
	err = errors.Join(err, note())
	later, laterErr := rig.Record(note)
	if err := errors.Join(err, laterErr); err != nil || len(outer) != 2 || len(inner) != 1 || len(later) != 1 || later[0].Seq != rig.Journal().Len() {
		t.Errorf("got %d, %d and %d events, and %v", len(outer), len(inner), len(later), err)
	}
}

func TestARigStopsWhenTheHaltCannotBeRead(t *testing.T) {
	t.Parallel()
	options := evaltest.Options(t, "orbit")
	book, err := ledger.Open(session.LedgerPath(options.Home))
	if err != nil {
		t.Fatal(err)
	}
	options.Ledger = func() (*ledger.Ledger, error) { return book, nil }
	r := evaltest.Rig(t, options)
	if err := cmp.Or(r.CheckHalt(), book.Close()); err != nil {
		t.Fatal(err)
	}
	_, callErr := r.Call(t.Context(), event.Operation{Tool: "search_docs"})
	turnErr := r.Main().Send(t.Context(), event.Message{Text: "Is SAML supported?"})
	for _, err := range []error{callErr, turnErr, r.CheckHalt()} {
		if err == nil || !strings.Contains(err.Error(), "a halt cannot be ruled out") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAWriteInARigCostsNoSecondCopy(t *testing.T) {
	t.Parallel()
	options := evaltest.Server{}.Options(t)
	result, err := evaltest.Rig(t, options).Call(t.Context(), event.Operation{Tool: "write", Role: "writer"})
	if err != nil || result.Effect != call.Changed {
		t.Fatalf("got %+v, %v", result, err)
	}
	if copies, _ := filepath.Glob(filepath.Join(options.Home, "copies", "*", "*.lock")); len(copies) != 1 {
		t.Errorf("got the copies %q", copies)
	}
}
