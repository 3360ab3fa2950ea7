package mcpconn

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/policy"
)

// MaxPages bounds each of a server's lists, so that one whose cursor never ends is refused.
const MaxPages = 1000

// page is one page of any list.
type page struct {
	Tools      []json.RawMessage      `json:"tools"`
	Prompts    []mcp.Prompt           `json:"prompts"`
	Resources  []mcp.Resource         `json:"resources"`
	Templates  []mcp.ResourceTemplate `json:"resourceTemplates"`
	NextCursor string                 `json:"nextCursor"`
}

// list reads every page of every list that the server has. The caller holds the connection.
func (c *conn) list(ctx context.Context) error {
	c.stale.Store(false)
	has := c.session.InitializeResult().Capabilities
	if has == nil {
		has = &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	}
	var all page
	for _, list := range []struct {
		method  string
		offered bool
		ask     func(cursor string) error
	}{
		{"tools/list", has.Tools != nil, func(cursor string) error {
			return errorOf(c.session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor}))
		}},
		{"prompts/list", has.Prompts != nil, func(cursor string) error {
			return errorOf(c.session.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: cursor}))
		}},
		{"resources/list", has.Resources != nil, func(cursor string) error {
			return errorOf(c.session.ListResources(ctx, &mcp.ListResourcesParams{Cursor: cursor}))
		}},
		{"resources/templates/list", has.Resources != nil, func(cursor string) error {
			return errorOf(c.session.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{Cursor: cursor}))
		}},
	} {
		if !list.offered {
			continue
		}
		err := c.pages(list.method, list.ask, &all)
		if _, answered := errors.AsType[*jsonrpc.Error](err); answered && list.method != "tools/list" {
			c.gate.Warn(err.Error() + "; its tools are used all the same")
		} else if err != nil {
			return err
		}
	}
	catalog, err := c.assemble(all)
	if err == nil {
		c.catalog.Store(catalog)
	}
	return err
}

func errorOf[T any](_ T, err error) error { return err }

func (c *conn) pages(method string, ask func(cursor string) error, all *page) error {
	cursor := ""
	for range MaxPages {
		x, err := c.link.watch(exchange{method: method}, func() error { return ask(cursor) })
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && (refusal.Code == jsonrpc.CodeMethodNotFound || refusal.Code == gate.CodeRefused) {
			return nil // The role may list nothing. Its calls are still made, and each is refused with its reason.
		}
		if x.reply == nil || x.reply.Error != nil {
			return err
		}
		var next page
		if err := json.Unmarshal(x.reply.Result, &next); err != nil {
			return fmt.Errorf("%s: %w", method, err)
		}
		all.Tools = append(all.Tools, next.Tools...)
		all.Prompts = append(all.Prompts, next.Prompts...)
		all.Resources = append(all.Resources, next.Resources...)
		all.Templates = append(all.Templates, next.Templates...)
		if cursor = next.NextCursor; cursor == "" {
			return nil
		}
	}
	return fmt.Errorf("%s has over %d pages", method, MaxPages)
}

func (c *conn) assemble(all page) (*Catalog, error) {
	tools, err := gate.Tools(c.gate, all.Tools)
	if err != nil {
		return nil, err
	}
	described := make(map[string]Entry, len(all.Tools))
	for _, raw := range all.Tools {
		var tool struct {
			Name, Description string
			Annotations       json.RawMessage
		}
		if json.Unmarshal(raw, &tool) == nil {
			described[tool.Name] = Entry{Description: tool.Description, Annotations: tool.Annotations}
		}
	}
	catalog := &Catalog{}
	for _, tool := range tools {
		entry, first := described[tool.Name]
		if !first || tool.Name == "" {
			continue
		}
		delete(described, tool.Name)
		entry.Capability = tool
		catalog.Entries = append(catalog.Entries, entry)
	}
	add := func(kind policy.Kind, name, description string, schema json.RawMessage, template bool) {
		capability := policy.Capability{Kind: kind, Server: c.endpoint.Server, Name: name, Schema: schema}
		catalog.Entries = append(catalog.Entries, Entry{Capability: capability, Description: description, Template: template})
	}
	for _, r := range all.Resources {
		add(policy.Resource, r.URI, r.Description, nil, false)
	}
	for _, t := range all.Templates {
		add(policy.Resource, t.URITemplate, t.Description, nil, true)
	}
	for _, p := range all.Prompts {
		add(policy.Prompt, p.Name, p.Description, promptSchema(p), false)
	}
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(catalog.Entries); err != nil {
		return nil, err
	}
	catalog.Digest = hex.EncodeToString(hash.Sum(nil)[:6])
	return catalog, nil
}

func promptSchema(prompt mcp.Prompt) json.RawMessage {
	type property struct {
		Type        string `json:"type"`
		Description string `json:"description,omitempty"`
	}
	schema := struct {
		Type       string              `json:"type"`
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required,omitempty"`
	}{Type: "object", Properties: map[string]property{}}
	for _, argument := range prompt.Arguments {
		if argument == nil {
			continue
		}
		schema.Properties[argument.Name] = property{"string", argument.Description}
		if argument.Required {
			schema.Required = append(schema.Required, argument.Name)
		}
	}
	encoded, _ := json.Marshal(schema) // strings always encode
	return encoded
}
