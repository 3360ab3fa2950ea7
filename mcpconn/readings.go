package mcpconn

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/parallax/parallax/mcpconn/internal/witness"
)

// Readings holds the last read of each witnessed state, which shows a change between calls and spares reading unchanged files.
// A session's pools share one, so that one lane's write to a live server is no news to another.
// A read is dropped once every pool that made it has closed, or disconnected its server. The zero value is ready for use.
type Readings struct {
	mu       sync.Mutex
	bySource map[string]*reading
	// quiet is oldest first.
	quiet []*quietCall
	// written holds the copies of the state that a permitted write has been sent to.
	written map[string]bool
}

type reading struct {
	snapshot witness.Snapshot
	// upToDate is cleared when a call that this witness may not have watched could have changed its state.
	upToDate bool
	// copy is the copy of the state that was read, and is empty for a live server.
	copy    string
	readers map[reader]bool
}

// reader is one server in one pool.
type reader struct {
	pool   *Pool
	server string
}

func (c *route) stateCopy() string {
	if c.endpoint.Disposable {
		return c.gate.State
	}
	return ""
}

func (r *Readings) last(source string) (_ witness.Snapshot, upToDate bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := r.bySource[source]; last != nil {
		return last.snapshot, last.upToDate
	}
	return witness.Snapshot{}, false
}

func (r *Readings) remember(w *watch, snapshot witness.Snapshot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.bySource[w.source]
	if last == nil {
		last = &reading{copy: w.route.stateCopy(), readers: map[reader]bool{}}
	}
	last.snapshot, last.upToDate = snapshot, true
	if w.pool.ctx.Err() != nil {
		return // the pool has closed under a call, and will not release this
	}
	if r.bySource == nil {
		r.bySource = map[string]*reading{}
	}
	r.bySource[w.source], last.readers[reader{w.pool, w.route.endpoint.Server}] = last, true
}

// outdate notes that a permitted call on c may have written. Two servers often share their state, as Git and a file server do.
func (r *Readings) outdate(c *route) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.written == nil {
		r.written = map[string]bool{}
	}
	r.written[c.stateCopy()], r.written[c.gate.State] = true, true
	for _, last := range r.bySource {
		if last.copy == c.stateCopy() || last.copy == c.gate.State {
			last.upToDate = false
		}
	}
}

// release drops the reads that only a pool's matching servers have made, and the quiet calls to those servers.
func (r *Readings) release(p *Pool, match func(server string) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.quiet = slices.DeleteFunc(r.quiet, func(q *quietCall) bool { return q.by.pool == p && match(q.by.server) })
	for source, last := range r.bySource {
		maps.DeleteFunc(last.readers, func(by reader, _ bool) bool { return by.pool == p && match(by.server) })
		if len(last.readers) == 0 {
			delete(r.bySource, source)
		}
	}
}

func (r *Readings) addQuiet(q *quietCall) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.quiet = append(r.quiet, q)
}

// quietRoutes lists the routes of a pool's quiet calls to the servers that match.
func (r *Readings) quietRoutes(p *Pool, match func(server string) bool) (routes []*route) {
	r.mu.Lock()
	defer r.mu.Unlock()
	listed := map[Key]bool{}
	for _, q := range r.quiet {
		if key := q.route.endpoint.Key; q.by.pool == p && match(q.by.server) && !listed[key] {
			listed[key], routes = true, append(routes, q.route)
		}
	}
	return routes
}

// takeQuiet removes and returns the quiet calls that w watched. It also reports whether others remain on w's copy of the state,
// and whether a permitted write has been sent there.
func (r *Readings) takeQuiet(w *watch) (taken []*quietCall, others, written bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.quiet = slices.DeleteFunc(r.quiet, func(q *quietCall) bool {
		if !slices.Contains(q.sources, w.source) {
			others = others || q.route.stateCopy() == w.route.stateCopy()
			return false
		}
		taken = append(taken, q)
		return true
	})
	return taken, others, r.written[w.route.stateCopy()]
}

// expireQuiet drops the quiet calls past the horizon whose witnesses are all among those that have just read the state.
func (r *Readings) expireQuiet(watches []*watch) {
	unread := func(source string) bool {
		return !slices.ContainsFunc(watches, func(w *watch) bool { return w.source == source && w.err == nil })
	}
	horizon := time.Now().Add(-lateWriteHorizon)
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.quiet) > 0 && r.quiet[0].replied.Before(horizon) {
		r.quiet = slices.DeleteFunc(r.quiet, func(q *quietCall) bool { return q.replied.Before(horizon) && !slices.ContainsFunc(q.sources, unread) })
	}
}
