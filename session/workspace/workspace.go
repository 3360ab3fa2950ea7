// Package workspace loads, imports and checks workspace files: servers, roles, agents, a model and limits.
package workspace

import (
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session/agent"
)

// Workspace is a file that has been read and found sound.
type Workspace struct {
	// Name is for people: "orbit", or one taken from the file.
	Name string
	// ID is a folder name that is the same for the same file, and differs between files.
	// It names the workspace's state folder, and its part of the ledger.
	ID string
	// Path is the file's absolute path, and is empty for a built-in workspace.
	Path string

	// Model is the default model's spec.
	Model string
	// Servers and Roles are in the file's order.
	Servers []Server
	Roles   []string
	Team    agent.Team
	Policy  policy.Spec
	// ShowDenied offers models the tools that their role may not call, so that the attempt can be seen.
	ShowDenied bool
	// Try holds a few requests for the first screen.
	Try []string
	// Secrets holds every secret value in the file, under any role, after substitution.
	Secrets []string
	// Warnings are what is doubtful in the file, each with its place and its fix.
	Warnings []string
}

// Server is one MCP server, before a role is chosen.
type Server struct {
	Name string
	// Private lists, for each tool, the arguments that are masked in every view.
	Private map[string][]string
}
