package session

import (
	"context"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

// programHost is a lane as one turn of a program sees it.
type programHost struct{ *host }

// Record treats the results of the program's own tools like any other: it looks for canaries in them, and tells the data-flow check.
// It looks for canaries in the answer too, since the program can read data by other ways.
func (h programHost) Record(body event.Body) (event.Body, error) {
	switch b := body.(type) {
	case *event.Unseen:
		_, b.Leaked = h.config.workspace.Canaries.Find(h.config.setup.User, redact.PlainText(b.Arguments), b.Result)
	case *event.Answer:
		owners, err := h.lane.unexplainedCanaries(h.config, b.Text)
		if err == nil && len(owners) > 0 {
			_, err = h.host.Record(&event.Unseen{Gap: event.DirectRead, Leaked: owners})
		}
		if err != nil {
			return nil, err
		}
	}
	stored, err := h.host.Record(body)
	if err != nil {
		return nil, err
	}
	return stored, h.lane.flow.add(h.session.ctx, stored)
}

func (h programHost) Mask(secrets ...string) { h.session.secrets.Add(secrets...) }

func (h programHost) Upstreams(getenv func(string) string) ([]model.Upstream, error) {
	if h.session.options.Upstreams == nil {
		return nil, nil
	}
	return h.session.options.Upstreams(getenv)
}

func (h programHost) Catalog(ctx context.Context, key mcpconn.Key) (mcpconn.Catalog, error) {
	catalog, err := h.config.pool.Catalog(ctx, key)
	h.lane.recordIfKnown(key, catalog)
	shown := mcpconn.Catalog{Digest: catalog.Digest, Instructions: h.lane.fromCopy(catalog.Instructions)}
	for _, offer := range h.lane.offers(h.config, key.Principal(), map[mcpconn.Key]mcpconn.Catalog{key: catalog}) {
		shown.Entries = append(shown.Entries, offer.Entry)
	}
	return shown, h.session.masked(err)
}

func (h programHost) Call(ctx context.Context, op event.Operation) (*event.ToolResult, error) {
	// The witness's read before a write would take in a direct write, which must first be reported as one.
	if expected, err := h.config.pool.Expect(ctx, h.lane.request(op)); err == nil && expected.Tier != call.Read {
		if err := h.ReportDirectWrites(ctx); err != nil {
			return nil, err
		}
	}
	stored, err := h.lane.call(ctx, h.config, op, origin{rerun: h.rerun})
	if err != nil {
		return nil, err
	}
	result := *stored
	result.Response = redact.Strings(result.Response, h.lane.fromCopy)
	return &result, nil
}

func (h programHost) ReportDirectWrites(ctx context.Context) error {
	changes, err := h.unexplainedChanges(ctx)
	for _, change := range changes {
		if _, err := h.Record(&event.Unseen{Gap: event.DirectWrite, Change: change}); err != nil {
			return err
		}
	}
	return err
}

// unexplainedChanges lists the changes to the workspace's own state, which is the one that the program knows of, that no call explains.
// It leaves out live servers, where others may be writing.
func (h programHost) unexplainedChanges(ctx context.Context) (all []string, _ error) {
	c := h.config
	for _, server := range c.workspace.ServerNames() {
		endpoint, err := c.workspace.Endpoint(mcpconn.KeyOf(server, c.principal(c.team.Agents[0])), string(c.state))
		if err != nil || !endpoint.Disposable {
			continue // A server that cannot be reached says so when it is called.
		}
		changes, err := c.pool.Drift(ctx, endpoint, string(c.state))
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			all = append(all, change.Watched+" changed: "+change.Summary)
		}
	}
	return all, nil
}
