package mcpconn

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/wire"
)

// Limits on each of a server's lists, so that one that never ends is refused.
const (
	maxPages     = 1000
	maxListBytes = 32 << 20
)

// definitions is a server's lists, with each item as it came.
type definitions struct {
	tools, prompts, resources, templates []json.RawMessage
}

// list reads the server's lists side by side, and replaces the catalog. Only a list of tools is indispensable.
func (c *conn) list(ctx context.Context) error {
	changes := c.changes.Load()
	s, has := c.session, c.session.InitializeResult().Capabilities
	if has == nil {
		has = &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	}
	var all definitions
	var others sync.WaitGroup
	optional := func(items *[]json.RawMessage, member string, ask func(context.Context) error) {
		others.Go(func() {
			var err error
			if *items, err = c.pages(ctx, member, ask); err != nil && ctx.Err() == nil && c.alive() {
				c.gate.Warn(err.Error() + "; its tools are used all the same")
			}
		})
	}
	if has.Prompts != nil {
		optional(&all.prompts, "prompts", func(ctx context.Context) error { return errorOf(s.ListPrompts(ctx, nil)) })
	}
	if has.Resources != nil {
		optional(&all.resources, "resources", func(ctx context.Context) error { return errorOf(s.ListResources(ctx, nil)) })
		optional(&all.templates, "resourceTemplates", func(ctx context.Context) error { return errorOf(s.ListResourceTemplates(ctx, nil)) })
	}
	var err error
	if has.Tools != nil {
		all.tools, err = c.pages(ctx, "tools", func(ctx context.Context) error { return errorOf(s.ListTools(ctx, nil)) })
	}
	others.Wait()
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !c.alive():
		return errClosed
	}
	current, err := newListing(c.gate, all, changes)
	if err == nil {
		c.listing.Store(current)
	}
	return err
}

// pages returns the items of one list, which each page holds in the named member.
func (c *conn) pages(ctx context.Context, member string, ask func(context.Context) error) (items []json.RawMessage, err error) {
	var cursor, firstPage, lastResult json.RawMessage
	size := 0
	for range maxPages {
		x, err := c.link.exchange(ctx, exchange{cursor: cursor}, ask)
		if err != nil {
			return nil, err
		}
		page := wire.Get(x.reply.Result, member)
		switch code := x.reply.Code(); {
		case code == wire.CodeUnknownMethod || code == gate.CodeRefused:
			return items, nil // The role may list nothing. Its calls are still made, and each is refused with its reason.
		case string(cursor) == `""` && (x.reply.Error != nil || bytes.Equal(page, firstPage)):
			return items, nil // MCP makes the empty cursor a real one, but this server meant the end by it.
		case x.reply.Error != nil:
			return nil, fmt.Errorf("its list of %s failed: %s", member, wire.Text(wire.Get(x.reply.Error, "message")))
		case cursor == nil:
			firstPage = page
		case bytes.Equal(x.reply.Result, lastResult):
			return nil, fmt.Errorf("its list of %s gives one page again and again; mend the server's nextCursor", member)
		}
		lastResult = x.reply.Result
		if size += len(x.reply.Raw); size > maxListBytes {
			return nil, fmt.Errorf("its list of %s is over %d MiB; have the server offer fewer", member, maxListBytes>>20)
		}
		items = append(items, wire.Items(page)...)
		if cursor = wire.Get(x.reply.Result, "nextCursor"); !bytes.HasPrefix(cursor, []byte(`"`)) {
			return items, nil
		}
	}
	return nil, fmt.Errorf("its list of %s has over %d pages; have the server offer fewer", member, maxPages)
}
