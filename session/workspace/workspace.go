// Package workspace loads, imports and checks workspace files: servers, roles, agents, a model and limits.
//
// Every format is first translated into the tree of a workspace file, with its lines kept, and one reader reads that.
// The package starts no server: what needs a catalog takes one as an argument.
//
// [Load] reads a file, [Workspace.Check] holds it against the servers' catalogs, [Workspace.InEffect] describes it,
// [Workspace.LoadEarlier] reads another version to compare it with, and [Workspace.Render] writes it out with its tiers reviewed.
package workspace

import (
	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/datafile"
)

// Workspace is a file that has been read and found valid.
type Workspace struct {
	// Name is for people: "orbit", or one taken from the file.
	Name string
	// ID names the workspace's state folder, and its part of a local ledger. [Load] derives it from the file's path,
	// and the registry replaces it where the file has moved.
	ID string
	// Path is the file's absolute path, and is empty for a built-in workspace.
	Path   string
	Format Format

	// Model is the default model's spec.
	Model string
	State State
	// Servers and Roles are in the file's order.
	Servers []Server
	Roles   []string
	// Users are in the file's order too. Canaries holds, by user, text that only that user may be shown.
	Users    []string
	Canaries redact.Canaries
	Team     Team
	Policy   policy.Spec
	// App is set where a program of the user's runs each turn. Team then has only [AppAgent], and the limits.
	App App
	// ShowDenied offers models the tools that their role may not call, so that the attempt can be seen.
	ShowDenied bool
	// Try holds a few requests for the first screen.
	Try []string
	// Secrets holds every secret value in the file, under any role, after substitution.
	Secrets []string
	// Masked names the places that hold them: "servers.github.env.GITHUB_TOKEN".
	Masked []string
	// Sources are the absolute paths of the other files that the workspace was read from: rules, variables and secrets.
	// They deserve the same guard as Path, and a change to one is a change to the workspace.
	Sources []string
	// Warnings are the likely mistakes in the file, each with its line and its fix.
	Warnings []string

	// Examples are calls that the policy must allow or deny.
	Examples []Example
	// Review is what the file says to a reviewer.
	Review Review
	// Evals are the absolute paths of the workspace's eval suites.
	Evals []string

	root     string
	text     []byte
	getenv   func(string) (string, bool)
	tree     *yaml.Node
	compiled *policy.Policy
	problems Problems
	// borrowed maps each ${NAME} that secrets_from provides to the text that stands in that file.
	borrowed map[string]string
	// finder knows the names under secrets and not_secrets.
	finder redact.Finder
	// named is set where the file itself gives Name.
	named bool
	// earlier is set where the workspace is only read to be compared with a later version.
	earlier *Earlier
	// masker knows Secrets.
	masker *redact.Masker
	// exposed holds the nodes of tree in which a secret is written out.
	exposed map[*yaml.Node]bool
}

// Problem is an error or a warning about a workspace, with its line and its fix.
type Problem = datafile.Problem

// Problems is the error of a workspace that cannot be used.
type Problems = datafile.Problems

// Server is one MCP server, before a role is chosen.
type Server struct {
	Name string
	// Private lists, for each tool, the arguments that are masked in every view.
	Private map[string][]string

	// reaches has an entry for each of the workspace's identities.
	reaches map[call.Principal]reach
	// fileEnv holds the variables of its env_file.
	fileEnv map[string]string
}

// ServerNames lists the servers, in the file's order.
func (w *Workspace) ServerNames() []string {
	names := make([]string, len(w.Servers))
	for i, server := range w.Servers {
		names[i] = server.Name
	}
	return names
}

// AgentNames lists the agents, in the file's order. The supervisor is not one of them.
func (w *Workspace) AgentNames() []string {
	names := make([]string, len(w.Team.Agents))
	for i, a := range w.Team.Agents {
		names[i] = a.Name
	}
	return names
}

// Assigned reports whether the file says which agents there are. If not, there is one, with every tool.
func (w *Workspace) Assigned() bool { return w.Policy.Agents[w.Team.Agents[0].Name].Line > 0 }

// Disposable reports whether all of a server's state is under ${state}.
func (w *Workspace) Disposable(server string) bool {
	found, err := w.server(server)
	return err == nil && w.anyEndpoint(*found).Disposable
}

// ServerEnforces reports whether a server checks a role's tiers itself, and so is sent the calls that it should refuse.
func (w *Workspace) ServerEnforces(server string) bool { return w.enforcer(server) != mcpconn.ByGate }

// BuiltIn reports whether a server is one of Parallax's own, with the gate inside it.
func (w *Workspace) BuiltIn(server string) bool { return w.enforcer(server) == mcpconn.ByOwnGate }

func (w *Workspace) enforcer(server string) mcpconn.Enforcer {
	found, err := w.server(server)
	if err != nil {
		return mcpconn.ByGate
	}
	return w.anyEndpoint(*found).Enforcer
}
