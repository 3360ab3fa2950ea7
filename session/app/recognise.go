package app

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/session/workspace"
)

// serverCommands are the bare names of the commands that start the workspace's servers.
func (r *run) serverCommands() (names []string) {
	for _, e := range r.endpoints {
		names = append(names, filepath.Base(e.Command))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func commandLine(command string, args []string) string {
	return strings.Join(append([]string{filepath.Base(command)}, args...), " ")
}

// recognise finds the server and the role that a command stands for. It returns nil for a command that starts no server.
// Of the command's environment, only what tells the workspace's own launches apart is read, and none is passed on.
func (r *run) recognise(started launch) (*connection, error) {
	alike := slices.DeleteFunc(slices.Clone(r.endpoints), func(e mcpconn.Endpoint) bool { return !r.sameCommand(started, e) })
	if len(alike) == 0 {
		return nil, nil
	}
	telling := tellingVariables(alike)
	fitting := slices.DeleteFunc(slices.Clone(alike), func(e mcpconn.Endpoint) bool {
		return slices.ContainsFunc(telling, func(name string) bool {
			given := started.Env[name]
			return given != "" && !r.sameValue(given, started.Dir, e.Env[name], e.Dir)
		})
	})
	if len(fitting) == 0 && r.Forced {
		fitting = alike
	}
	fitting = prefer(fitting, func(e mcpconn.Endpoint) bool { return r.sameValue(started.Dir, "", e.Dir, "") })
	switch {
	case len(fitting) == 0:
		return nil, fmt.Errorf("the program started %s with a value of %s that no role has; give a role that value, or change the program's",
			alike[0].Server, strings.Join(telling, " or "))
	case fitting[0].Server != fitting[len(fitting)-1].Server:
		return nil, fmt.Errorf("the program started a command that could be %s or %s; give each its own args or env",
			fitting[0].Server, fitting[len(fitting)-1].Server)
	case r.Forced:
		return r.connection(fitting[0].Server, r.Role), nil
	default:
		chosen := prefer(fitting, func(e mcpconn.Endpoint) bool { return e.Role == r.Role })[0]
		return r.connection(chosen.Server, chosen.Role), nil
	}
}

// prefer returns the endpoints that are wanted, or all of them if none is.
func prefer(all []mcpconn.Endpoint, wanted func(mcpconn.Endpoint) bool) []mcpconn.Endpoint {
	if !slices.ContainsFunc(all, wanted) {
		return all
	}
	return slices.DeleteFunc(all, func(e mcpconn.Endpoint) bool { return !wanted(e) })
}

// tellingVariables names the variables whose values differ among one user's endpoints, such as MCP_AGENT_ROLE.
// One that only tells users apart says nothing, since the user is always the lane's.
func tellingVariables(endpoints []mcpconn.Endpoint) []string {
	names := map[string]bool{}
	for _, e := range endpoints {
		for name, value := range e.Env {
			if slices.ContainsFunc(endpoints, func(other mcpconn.Endpoint) bool { return other.User == e.User && other.Env[name] != value }) {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (r *run) sameCommand(started launch, e mcpconn.Endpoint) bool {
	return started.Command == filepath.Base(e.Command) &&
		slices.EqualFunc(started.Args, e.Args, func(given, listed string) bool { return r.sameValue(given, started.Dir, listed, e.Dir) })
}

// sameValue reports whether the program's value is the workspace's: the same text, or a path to the same place
// from each one's folder. A path into the state also matches the seed that it is a copy of, since that is the one
// which the program's code names.
func (r *run) sameValue(given, givenDir, listed, listedDir string) bool {
	if given == listed {
		return true
	}
	given, listed = absolute(givenDir, given), absolute(listedDir, listed)
	places := []string{listed}
	for name, seed := range r.Workspace.State.Seed {
		if rest, err := filepath.Rel(filepath.Join(string(r.State), name), listed); err == nil && filepath.IsLocal(rest) {
			places = append(places, filepath.Join(seed, rest))
		}
	}
	return slices.ContainsFunc(places, func(place string) bool { return workspace.RealPath(place) == workspace.RealPath(given) })
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
