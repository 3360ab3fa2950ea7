package mcpconn

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
)

// KnownServers holds what disposable servers said when they were started on the seed: their revisions and catalogs.
// A pool whose state is the seed too starts such a server only for a call, and does not list it again. It never changes.
type KnownServers map[Key]*knownServer

type knownServer struct {
	protocol string
	listing  listing
	// tools is the catalog as a gate keeps it.
	tools map[string]call.Capability
	// hinted are the tools whose hints can bear on a decision, and must therefore be pinned in each ledger.
	hinted []call.Capability
}

// Has reports whether this is the catalog that is known for a connection.
func (k KnownServers) Has(key Key, catalog Catalog) bool {
	return k[key] != nil && k[key].listing.Digest == catalog.Digest
}

// KnownServers returns what the pool knows of its servers. No call may have been made yet.
// A catalog that names its copy of the state holds for no other, and is left out.
func (p *Pool) KnownServers() KnownServers {
	all := KnownServers{}
	maps.Copy(all, p.options.Known)
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, s := range p.slots {
		if !closed(s.ready) || s.spent() {
			continue
		}
		if c := s.conn; c.endpoint.Disposable && c.process != nil && !c.stale() && !c.catalogNamesState() {
			all[key] = c.known()
		}
	}
	return all
}

func (c *conn) catalogNamesState() bool {
	text, _ := json.Marshal(c.catalog()) // it was encoded once already, for its digest
	return strings.Contains(string(text), filepath.Base(c.gate.State)) || strings.Contains(string(text), call.StateLocation(c.gate.State).ID())
}

func (c *conn) known() *knownServer {
	k := &knownServer{protocol: c.protocol(), listing: *c.listing.Load(), tools: map[string]call.Capability{}}
	k.listing.changes = 0
	for _, entry := range k.listing.Entries {
		if entry.Kind != call.Tool {
			continue
		}
		k.tools[entry.Name] = entry.Capability
		if d := c.decider.Policy().List(c.endpoint.Principal(), entry.Capability); entry.Hint != "" || d.Hinted || d.Tier == "" {
			k.hinted = append(k.hinted, entry.Capability)
		}
	}
	return k
}

// unstarted returns what is known of a server that this pool has not started for anyone, or nil.
// After one start the state may have changed, and the catalog with it.
func (p *Pool) unstarted(ctx context.Context, key Key) *knownServer {
	known := p.options.Known[key]
	if _, started := p.started.Load(key.Server); known == nil || started {
		return nil
	}
	cfg := p.options.Gate(key)
	if err := cfg.Ledger.Pin(ctx, cfg.Scope, cfg.Server, slices.Clone(known.hinted)); err != nil {
		return nil // a real listing fails too, and says why
	}
	return known
}
