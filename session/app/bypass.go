package app

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

// stopBypass ends the turn if the program offers its model the tools of a server that it never reached through the lane.
// It then has a connection of its own, on which the model's calls would change real data under no identity.
func (r *run) stopBypass(offered []model.Tool) {
	r.mu.Lock()
	connected := maps.Clone(r.connected)
	r.mu.Unlock()
	if len(offered) == 0 || len(connected) == len(r.Workspace.Servers) {
		return
	}
	r.listOnce.Do(r.listTools)
	for _, tool := range offered {
		var servers []string
		for _, entry := range r.tools {
			if describes(tool, entry) {
				servers = append(servers, entry.Server)
			}
		}
		if servers != nil && !slices.ContainsFunc(servers, func(server string) bool { return connected[server] }) {
			r.stop(fmt.Errorf("the program was stopped: it has its own connection to %s, around the gate, where a call would reach your real data; %s",
				servers[0], r.connectionAdvice(servers[0])))
			return
		}
	}
}

// listTools reads every server's tools into r.tools. A server that cannot be reached has none.
func (r *run) listTools() {
	lists := make([][]mcpconn.Entry, len(r.Workspace.Servers))
	var listing sync.WaitGroup
	for i, server := range r.Workspace.ServerNames() {
		listing.Go(func() {
			catalog, _ := r.host.Catalog(r.ctx, r.connection(server, r.Role).key) // The lane's trace says why it failed.
			lists[i] = catalog.Entries
		})
	}
	listing.Wait()
	r.tools = slices.DeleteFunc(slices.Concat(lists...), func(e mcpconn.Entry) bool { return e.Kind != call.Tool })
}

// describes reports whether a tool that a model is offered is a server's. A name alone could be that of the program's own tool.
func describes(tool model.Tool, entry mcpconn.Entry) bool {
	description := strings.TrimSpace(entry.Description)
	return description != "" && strings.Contains(tool.Description, description) &&
		names(tool.Name, event.Operation{Server: entry.Server, Tool: entry.Name})
}

// connectionAdvice says how to have the program reach a server through the lane.
func (r *run) connectionAdvice(server string) string {
	advice := fmt.Sprintf(`under app, add env: {MCP_CONFIG: "${mcp_config}"} and have it read that config, `+
		`or add env: {MCP_URL: "${mcp_url.%s}"} and have it connect there`, server)
	if i := slices.IndexFunc(r.endpoints, func(e mcpconn.Endpoint) bool { return e.Server == server }); i >= 0 {
		advice += fmt.Sprintf("; or have it start `%s` by that bare name, with the workspace's arguments and nothing put ahead on PATH",
			filepath.Base(r.endpoints[i].Command))
	}
	return advice
}
