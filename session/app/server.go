package app

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/wire"
	"github.com/parallax/parallax/session/spelling"
)

// connection is one server under one role, as the program meets it.
type connection struct {
	*run
	key mcpconn.Key
}

func (r *run) connection(server, role string) *connection {
	return &connection{r, mcpconn.Key{Server: server, Role: role, User: r.User}}
}

// serveMCP answers at a server's address. The query may name the connection's role.
func (r *run) serveMCP(w http.ResponseWriter, req *http.Request) {
	name, role := req.PathValue("server"), cmp.Or(req.URL.Query().Get("role"), r.Role)
	if r.Forced {
		role = r.Role
	}
	if !slices.Contains(r.Workspace.ServerNames(), name) {
		http.NotFound(w, req)
		return
	}
	if !slices.Contains(r.Workspace.Roles, role) {
		r.refuse(w, fmt.Errorf("the program asked for %s as the unknown role %q; %s", name, role, spelling.Choose(role, r.Workspace.Roles)))
		return
	}
	server, err := r.connection(name, role).open(req.Context())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxBody}
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options).ServeHTTP(w, req)
}

// refuse turns a connection away, and says why in the trace.
func (r *run) refuse(w http.ResponseWriter, why error) {
	if r.admit() {
		defer r.handlers.Done()
		r.warn(why.Error())
	}
	http.Error(w, why.Error(), http.StatusForbidden)
}

func (r *run) warn(text string) {
	if err := r.host.WarnOnce(text); err != nil {
		r.stop(err)
	}
}

// open returns an MCP server that lists what the real one does, and passes every call to the host.
func (c *connection) open(ctx context.Context) (*mcp.Server, error) {
	c.mu.Lock()
	c.connected[c.key.Server] = true
	c.mu.Unlock()
	catalog, err := c.host.Catalog(ctx, c.key)
	if err != nil {
		return nil, err
	}
	offered := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	for _, entry := range catalog.Entries {
		switch entry.Kind {
		case call.Resource:
			offered.Resources = &mcp.ResourceCapabilities{}
		case call.Prompt:
			offered.Prompts = &mcp.PromptCapabilities{}
		}
	}
	server := mcp.NewServer(
		&mcp.Implementation{Name: c.key.Server, Version: mcpconn.Version()},
		&mcp.ServerOptions{Instructions: catalog.Instructions, Capabilities: offered},
	)
	server.AddReceivingMiddleware(c.intercept)
	return server, nil
}

// intercept leaves the protocol to the SDK, whose own lists are empty.
func (c *connection) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		switch req := req.(type) {
		case *mcp.CallToolRequest:
			return c.callTool(ctx, req.Params)
		case *mcp.ReadResourceRequest:
			return c.fetch(ctx, call.Resource, req.Params.URI, nil, &mcp.ReadResourceResult{})
		case *mcp.GetPromptRequest:
			arguments, _ := json.Marshal(req.Params.Arguments) // Strings always encode.
			return c.fetch(ctx, call.Prompt, req.Params.Name, arguments, &mcp.GetPromptResult{})
		case *mcp.ListToolsRequest, *mcp.ListResourcesRequest, *mcp.ListResourceTemplatesRequest, *mcp.ListPromptsRequest:
			list, err := next(ctx, method, req)
			if err != nil {
				return nil, err
			}
			catalog, err := c.host.Catalog(ctx, c.key)
			for _, entry := range catalog.Entries {
				appendEntry(list, entry)
			}
			return list, err
		default:
			return next(ctx, method, req)
		}
	}
}

// appendEntry adds an entry to a list, if it is of that list's kind.
func appendEntry(list mcp.Result, e mcpconn.Entry) {
	switch list := list.(type) {
	case *mcp.ListToolsResult:
		if e.Kind == call.Tool {
			list.Tools = append(list.Tools, tool(e))
		}
	case *mcp.ListResourcesResult:
		if e.Kind == call.Resource && !e.Template {
			list.Resources = append(list.Resources, &mcp.Resource{URI: e.Name, Name: e.Name, Description: e.Description})
		}
	case *mcp.ListResourceTemplatesResult:
		if e.Template {
			list.ResourceTemplates = append(list.ResourceTemplates, &mcp.ResourceTemplate{URITemplate: e.Name, Name: e.Name, Description: e.Description})
		}
	case *mcp.ListPromptsResult:
		if e.Kind == call.Prompt {
			list.Prompts = append(list.Prompts, prompt(e))
		}
	}
}

func tool(e mcpconn.Entry) *mcp.Tool {
	t := &mcp.Tool{Name: e.Name, Description: e.Description, InputSchema: e.Schema}
	if e.Schema == nil {
		t.InputSchema = json.RawMessage(`{"type":"object"}`)
	}
	_ = json.Unmarshal(e.Annotations, &t.Annotations) // Hints that cannot be read are left out.
	return t
}

func prompt(e mcpconn.Entry) *mcp.Prompt {
	p := &mcp.Prompt{Name: e.Name, Description: e.Description}
	required := wire.Items(wire.Get(e.Schema, "required"))
	properties, _ := wire.Members(wire.Get(e.Schema, "properties")) // The catalog wrote this schema itself.
	for _, property := range properties {
		p.Arguments = append(p.Arguments, &mcp.PromptArgument{
			Name: property.Name, Description: wire.Text(wire.Get(property.Value, "description")),
			Required: slices.ContainsFunc(required, func(name json.RawMessage) bool { return wire.Text(name) == property.Name }),
		})
	}
	return p
}
