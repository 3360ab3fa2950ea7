package session

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/workspace"
)

// maxWarnings is how many warnings of one server a lane records, so that a chatty one cannot fill the store.
const maxWarnings = 20

// Connect opens every connection that a lane's agents need, in parallel. Each is an event, and so is each failure.
func (l *Lane) Connect(ctx context.Context) error {
	return l.use(ctx, func(ctx context.Context, c *config) error {
		if err := l.readyState(ctx, c); err != nil {
			l.warn(err)
			return err
		}
		_, err := c.pool.Catalogs(ctx, c.keys(c.team.Agents...), 0)
		if now := l.config.Load(); now != nil && now.pool != c.pool {
			return nil // A later change of identity has closed these connections, which is no fault of a server.
		}
		return l.session.masked(err)
	})
}

// KnownServers returns what the lane's servers have said of themselves, for [Mode.Known]. The lane must have made no call.
func (l *Lane) KnownServers() mcpconn.KnownServers { return l.config.Load().pool.KnownServers() }

// keys are the connections that these agents need: one to each server that any of their patterns could match.
func (c *config) keys(agents ...workspace.Agent) []mcpconn.Key {
	var keys []mcpconn.Key
	for _, a := range agents {
		for _, server := range c.workspace.Servers {
			prefix := call.QualifiedName(server.Name, "")
			if slices.ContainsFunc(c.policy.Spec().Agents[a.Name].Tools, func(pattern string) bool {
				if wild := strings.IndexAny(pattern, "*?["); wild >= 0 && strings.HasPrefix(prefix, pattern[:wild]) {
					return true
				}
				return strings.HasPrefix(pattern, prefix)
			}) {
				keys = append(keys, mcpconn.KeyOf(server.Name, c.principal(a)))
			}
		}
	}
	return keys
}

func (l *Lane) newPool(c *config, again bool) *mcpconn.Pool {
	s := l.session
	var known mcpconn.KnownServers
	if l.turn.Load() == 1 { // After a turn, the state may no longer be the seed.
		known = s.options.Known
	}
	return mcpconn.NewPool(mcpconn.Options{
		Known:     known,
		Home:      s.options.Home,
		Workspace: c.workspace.ID,
		Readings:  &s.readings,
		Observer:  &reporter{session: s, lane: l, again: again, seen: map[mcpconn.Key]mcpconn.Catalog{}, warnings: map[string]int{}},
		Endpoint:  func(key mcpconn.Key) (mcpconn.Endpoint, error) { return l.endpoint(c, key) },
		Gate:      func(key mcpconn.Key) gate.Config { return l.gate(c, key) },
	})
}

func (l *Lane) gate(c *config, key mcpconn.Key) gate.Config {
	s := l.session
	config := gateConfig(s.options.Home, c.workspace, key)
	config.Scope, config.OwnClient = s.scope, true
	config.Policy, config.Ledger, config.State, config.Masker = c.policy, s.ledger, l.StateDir(), s.secrets
	if s.scratch != "" {
		config.Guarded = append(config.Guarded, s.scratch)
	}
	return config
}

func (l *Lane) endpoint(c *config, key mcpconn.Key) (mcpconn.Endpoint, error) {
	s := l.session
	if c.workspace.UsesState(key.Server) {
		if err := l.state.Ready(s.ctx); err != nil {
			return mcpconn.Endpoint{}, err
		}
	}
	endpoint, err := c.workspace.Endpoint(key, l.StateDir())
	if err != nil || s.options.Reach == nil {
		return endpoint, err
	}
	return s.options.Reach(endpoint, l.gate(c, key))
}

// reporter turns what happens to one pool into events. Should the store be broken, the next turn says so.
type reporter struct {
	session *Session
	lane    *Lane
	// again is set where the pool follows another.
	again bool

	mu       sync.Mutex
	seen     map[mcpconn.Key]mcpconn.Catalog
	warnings map[string]int
}

func (r *reporter) Connected(hello mcpconn.Hello, catalog mcpconn.Catalog) {
	log := r.session.options.Log.With("mcp_id", hello.Server, "role", hello.Role)
	if hello.User != "" {
		log = log.With("user", hello.User)
	}
	log.Info("mcp_connected", "pid", hello.PID, "protocol", hello.Protocol)
	tools := slices.DeleteFunc(slices.Clone(catalog.Entries), func(e mcpconn.Entry) bool { return e.Kind != call.Tool })
	log.Info("mcp_tools_discovered", "tool_count", len(tools))
	for _, tool := range tools {
		log.Info("mcp_tool_registered", "tool", call.QualifiedName(tool.Server, tool.Name))
	}
	r.mu.Lock()
	_, revived := r.seen[hello.Key]
	r.mu.Unlock()
	_, _ = r.lane.record(&event.Connected{Hello: event.HelloOf(hello), Catalog: catalog.Digest, Tools: len(tools), Again: r.again || revived})
	r.Listed(hello.Key, catalog)
}

func (r *reporter) Listed(key mcpconn.Key, catalog mcpconn.Catalog) {
	r.mu.Lock()
	earlier, known := r.seen[key]
	r.seen[key] = catalog
	r.mu.Unlock()
	var changes []string
	if known && earlier.Digest != catalog.Digest {
		changes = catalog.Changes(earlier)
	}
	if changes != nil || !r.session.options.Known.Has(key, catalog) {
		r.lane.recordCatalog(key, catalog, changes)
	}
}

// recordCatalog records a catalog, unless the session has done so and nothing has changed.
func (l *Lane) recordCatalog(key mcpconn.Key, catalog mcpconn.Catalog, changes []string) {
	if l.session.journal.newCatalog(key, catalog.Digest) || changes != nil {
		_, _ = l.record(&event.Cataloged{Key: event.Key(key), Catalog: event.CatalogOf(catalog), Changes: changes})
	}
}

// recordIfKnown records a catalog from [Mode.Known] as a model is about to be shown it. A probe's many sessions thus store none.
func (l *Lane) recordIfKnown(key mcpconn.Key, catalog mcpconn.Catalog) {
	if l.session.options.Known.Has(key, catalog) {
		l.recordCatalog(key, catalog, nil)
	}
}

func (r *reporter) Unreachable(key mcpconn.Key, err error) {
	_, _ = r.lane.record(&event.Notice{Level: event.Warning, Server: key.Server, Text: err.Error()})
}

func (r *reporter) Warned(key mcpconn.Key, text string) {
	r.mu.Lock()
	r.warnings[key.Server]++
	n := r.warnings[key.Server]
	r.mu.Unlock()
	if n == maxWarnings {
		text += " (no more of this server's warnings are shown)"
	}
	if n <= maxWarnings {
		_, _ = r.lane.record(&event.Notice{Level: event.Warning, Server: key.Server, Text: text})
	}
}

// masked keeps secrets out of an error that quotes a server.
func (s *Session) masked(err error) error { return s.secrets.Error(err) }
