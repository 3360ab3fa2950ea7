package mcpconn_test

import (
	"path/filepath"
	"testing"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/gate"
)

// disposableIn makes a rig's server a disposable one on the copy of the state with this name, and gives the rig a new pool.
func (r *rig) disposableIn(name string, known mcpconn.KnownServers) *rig {
	endpoint, config := r.options.Endpoint, r.options.Gate
	r.options.Endpoint = func(key mcpconn.Key) (mcpconn.Endpoint, error) {
		e, err := endpoint(key)
		e.Disposable = true
		return e, err
	}
	r.options.Gate = func(key mcpconn.Key) gate.Config {
		cfg := config(key)
		cfg.State = filepath.Join(r.dir, name)
		return cfg
	}
	r.options.Known = known
	r.Pool = mcpconn.NewPool(r.options)
	return r
}

// surveyed lists the server as a writer, and returns what is then known.
func (r *rig) surveyed() mcpconn.KnownServers {
	must(r.Catalog(r.t.Context(), mcpconn.Key{Server: "s", Role: "writer"}))
	return r.KnownServers()
}

func TestAKnownServerIsStartedOnlyForACall(t *testing.T) {
	t.Parallel()
	key := mcpconn.Key{Server: "s", Role: "writer"}
	known := newRig(t).disposableIn("copy-a", nil).surveyed()
	r := newRig(t).disposableIn("copy-b", known)

	catalogs := must(r.Catalogs(t.Context(), []mcpconn.Key{key}, 0))
	expected := must(r.Expect(t.Context(), request("writer", "write", "{}")))
	if !known.Has(key, catalogs[key]) || expected.Tier != call.Write || len(r.hellos) != 0 {
		t.Fatalf("got %+v after %d starts", expected, len(r.hellos))
	}
	if got := r.call("writer", "write", "{}"); got.Effect != call.Changed || len(r.hellos) != 1 {
		t.Errorf("got %+v after %d starts", got, len(r.hellos))
	}
}

func TestAKnownServerKeepsItsHintsWhenItsCatalogChanges(t *testing.T) {
	t.Parallel()
	key := mcpconn.Key{Server: "s", Role: "writer"}
	known := newRig(t).disposableIn("copy-a", nil).surveyed()
	r := newRig(t).disposableIn("copy-b", known)

	r.call("writer", "promote", "{}")
	if known.Has(key, must(r.Catalog(t.Context(), key))) {
		t.Error("the change to the catalog was missed")
	}
	if got := must(r.Expect(t.Context(), request("writer", "write", "{}"))); got.Tier != call.Write {
		t.Errorf("a milder hint gave write the tier %s", got.Tier)
	}
}

func TestACatalogThatMayDifferInAnotherCopyIsNotKept(t *testing.T) {
	t.Parallel()
	if len(newRig(t).surveyed()) > 0 {
		t.Error("a live server's was kept")
	}
	if len(newRig(t).disposableIn("read_notes", nil).surveyed()) > 0 {
		t.Error("one that names its copy was kept")
	}
}
