package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Format is the kind of file that a workspace was read from.
type Format string

// The formats.
const (
	Native Format = "workspace"
	// Claude is the mcpServers of Claude Desktop, Claude Code and Cursor.
	Claude      Format = "mcpServers config"
	VSCode      Format = "VS Code config"
	IncidentFox Format = "IncidentFox config"
)

const importedTopKeys = "mcpServers mcp_servers agent_tool_assignments inputs mcp"

// translate returns the tree of a workspace file, for a file in any format.
func translate(top value, json bool) (*yaml.Node, Format) {
	servers, format := top.get("servers"), VSCode
	switch {
	case top.get("mcp_servers").node != nil || top.get("agent_tool_assignments").node != nil:
		servers, format = top.get("mcp_servers"), IncidentFox
	case top.get("mcpServers").node != nil:
		servers, format = top.get("mcpServers"), Claude
	case top.get("mcp").get("servers").node != nil: // VS Code's settings.json
		top = top.get("mcp")
		servers = top.get("servers")
	case !json || top.get("version").given():
		return top.node, Native
	}

	tree := mapping(top.line)
	for name, v := range top.entries() {
		switch {
		case v.node == servers.node:
		case name == "servers" || name == "mcpServers":
			v.fail("the servers are already given as "+servers.path, "list them all under one key")
		case name == "model" && !strings.Contains(v.node.Value, ":"), name == "$schema", name == "name": // the other host's
		case hasKey(topKeys, name):
			tree.Content = append(tree.Content, scalar(v.line, name), v.node)
		case !hasKey(importedTopKeys, name):
			// Other keys are the host's, but a slip in the first of these would give every agent every tool.
			refuseFor(v, cmp.Or(nearest(name, []string{"agent_tool_assignments", "mcpServers"}), respelt(name, topKeys+" "+importedTopKeys)))
		}
	}
	if remove(tree, "version"); format == IncidentFox {
		importAssignments(tree, top.get("agent_tool_assignments"))
	}
	put(tree, "servers", importServers(servers, format))
	importInputs(tree, top.get("inputs"))
	return tree, format
}

func hasKey(keys, name string) bool { return slices.Contains(strings.Fields(keys), name) }

// refuseFor refuses a key if another was surely meant, and reports whether it did.
func refuseFor(v value, meant string) bool {
	if meant != "" {
		v.fail("unknown key", fmt.Sprintf("did you mean %q?", meant))
	}
	return meant != ""
}

func importServers(all value, format Format) *yaml.Node {
	servers := mapping(all.line)
	add := func(name string, v value) {
		if server := importServer(v, format); server != nil {
			servers.Content = append(servers.Content, scalar(v.line, name), server)
		}
	}
	if all.is(yaml.SequenceNode) {
		for _, v := range all.list() {
			add(v.get("id").required("give the server an id, which begins its tools' names"), v)
		}
		return servers
	}
	for name, v := range all.entries() {
		add(name, v)
	}
	return servers
}

// importAssignments makes an agent of each assignment. There the assignment is the grant, so each may read and write.
func importAssignments(tree *yaml.Node, assignments value) {
	agents := mapping(assignments.line)
	for name, v := range assignments.entries() {
		tools := v.only("mcp_tools").get("mcp_tools")
		if tools.node == nil {
			tools.node = sequence(v.line, "*")
		}
		subject := strings.ReplaceAll(strings.TrimSuffix(name, "_agent"), "_", " ")
		put(agents, name, agentNode(v.line, writer, fmt.Sprintf("Takes %s requests.", subject), tools.node))
	}
	if len(agents.Content) == 0 {
		put(agents, assistant, agentNode(0, writer, assistantDescription, sequence(0, "*")))
	}
	remove(tree, "agents") // that format's own, of another shape
	put(tree, "agents", agents)
}

func agentNode(line int, role, description string, tools *yaml.Node) *yaml.Node {
	agent := mapping(line)
	put(agent, "role", scalar(line, role))
	put(agent, "description", scalar(line, description))
	put(agent, "tools", tools)
	return agent
}

// importInputs gives each of VS Code's ${input:ID} its default, and marks the passwords among them as secrets.
func importInputs(tree *yaml.Node, inputs value) {
	var defaults, passwords []string
	for _, input := range inputs.list() {
		name := "input:" + input.get("id").text()
		if input.get("password").boolean() {
			passwords = append(passwords, name)
		}
		if fallback := input.get("default"); fallback.given() {
			defaults = append(defaults, "${"+name+"}", "${"+name+":-"+fallback.text()+"}")
		}
	}
	withDefaults := strings.NewReplacer(defaults...)
	walk(child(tree, "servers"), func(node *yaml.Node) { node.Value = withDefaults.Replace(node.Value) })
	if len(passwords) > 0 {
		declared := value{node: remove(tree, "secrets"), path: "secrets", report: inputs.report}
		put(tree, "secrets", sequence(inputs.line, append(declared.texts(), passwords...)...))
	}
}
