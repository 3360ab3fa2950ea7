package mcpconn

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrStarting reports a server that was left out because it is slow to start.
var ErrStarting = errors.New("still starting")

// Catalogs opens connections in parallel, and returns the catalogs that could be had, with the errors of the rest.
//
// If patience is above zero, it bounds the wait for slow servers: once it has passed and at least one server has answered,
// servers that have answered no role are left out. They go on starting, and a later call can use them.
func (p *Pool) Catalogs(ctx context.Context, keys []Key, patience time.Duration) (map[Key]Catalog, error) {
	type arrival struct {
		key  Key
		conn *conn
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	arrivals := make(chan arrival, len(keys))
	awaited := make(map[Key]*slot, len(keys))
	catalogs := make(map[Key]Catalog, len(keys))
	var latest time.Time
	for _, key := range keys {
		if awaited[key] != nil {
			continue
		}
		if known := p.unstarted(ctx, key); known != nil {
			catalogs[key] = known.listing.Catalog
			continue
		}
		s := p.start(key)
		awaited[key] = s
		if s.started.After(latest) {
			latest = s.started
		}
		go func() {
			c, err := p.wait(ctx, s)
			arrivals <- arrival{key, c, err}
		}()
	}

	answered := map[string]bool{}
	var failures []error
	var enough <-chan time.Time
	for len(awaited) > 0 {
		select {
		case a := <-arrivals:
			delete(awaited, a.key)
			if a.err != nil {
				failures = append(failures, a.err)
				continue
			}
			catalogs[a.key], answered[a.key.Server] = a.conn.catalog(), true
			if patience > 0 && enough == nil {
				enough = time.After(time.Until(latest.Add(patience)))
			}
		case <-enough:
			for key, s := range awaited {
				if !closed(s.ready) && !answered[key.Server] {
					delete(awaited, key)
					failures = append(failures, fmt.Errorf("%s is %w as %s", key.Server, ErrStarting, key.Principal().Label()))
					p.options.Observer.Warned(key, "it is still starting, so its tools are left out for now")
				}
			}
		}
	}
	return catalogs, errors.Join(failures...)
}

// Refresh brings catalogs up to date with the changes that their servers have announced, and reports whether any differs.
// It opens no connection: a server that has ended or cannot be listed keeps its catalog, and a call to it will say why.
func (p *Pool) Refresh(ctx context.Context, catalogs map[Key]Catalog) (changed bool) {
	for key, earlier := range catalogs {
		p.mu.Lock()
		s := p.slots[key]
		p.mu.Unlock()
		if s == nil || s.spent() {
			continue
		}
		if c, err := p.wait(ctx, s); err == nil && c.catalog().Digest != earlier.Digest {
			catalogs[key], changed = c.catalog(), true
		}
	}
	return changed
}
