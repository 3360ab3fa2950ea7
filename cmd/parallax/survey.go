package main

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/workspace"
)

// survey connects to every server under every role, and calls nothing.
// A server counts as reached only if each role reached it, since a catalog may differ by role.
func survey(ctx context.Context, options session.Options) (workspace.Survey, error) {
	ws := options.Workspace
	var mu sync.Mutex
	catalogs, notices, connected := workspace.Catalogs{}, map[string][]string{}, map[string][]string{}
	also(&options, func(e event.Event) {
		mu.Lock()
		defer mu.Unlock()
		switch body := e.Body.(type) {
		case *event.Connected:
			connected[body.Server] = append(connected[body.Server], body.Role)
		case *event.Notice:
			notices[body.Server] = append(notices[body.Server], body.Text)
		}
	})
	s, err := session.Open(options)
	if err != nil {
		return workspace.Survey{}, err
	}
	offers := make([][]session.Offer, len(ws.Roles))
	var listing sync.WaitGroup
	for i, role := range ws.Roles {
		listing.Go(func() { offers[i], _ = s.Tools(ctx, 1, "", role) }) // each failure is a notice too
	}
	listing.Wait()
	if err := cmp.Or(s.Close(), ctx.Err()); err != nil {
		return workspace.Survey{}, err
	}

	entries := map[string][]mcpconn.Entry{}
	for _, offer := range slices.Concat(offers...) {
		entries[offer.Server] = append(entries[offer.Server], offer.Entry)
	}
	for _, server := range ws.Servers {
		if !slices.ContainsFunc(ws.Roles, func(role string) bool { return !slices.Contains(connected[server.Name], role) }) {
			catalogs.Add(server.Name, entries[server.Name]...)
		}
		slices.Sort(notices[server.Name])
	}
	return workspace.Survey{Catalogs: catalogs, Notices: notices}, nil
}
