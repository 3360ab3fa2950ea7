package gate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
)

// maxPaths is how many paths one call may hold. Each costs system calls to resolve.
const maxPaths = 10_000

// guard refuses an operation whose paths lead to Parallax's own files.
func (d *disk) guard(op call.Operation) call.Decision {
	// argument holds the name of the argument that each path came from.
	argument := map[string]string{}
	for name, path := range policy.Paths(op) {
		argument[path] = name
		if len(argument) > maxPaths || policy.Oversized(path) {
			return call.Decision{Cause: call.BadArguments, Reason: fmt.Sprintf("a call may hold %d paths of up to %d bytes each", maxPaths, policy.MaxPath)}
		}
	}
	if len(argument) == 0 {
		return call.Decision{Allowed: true}
	}
	for path, name := range argument {
		var meant []string
		for _, read := range d.readings {
			absolute, _ := read(path)
			meant = append(meant, filepath.FromSlash(absolute))
		}
		if slices.ContainsFunc(slices.Compact(meant), d.reachesGuarded) {
			return call.Decision{Cause: call.GuardedPath, Reason: fmt.Sprintf("argument '%s' leads to Parallax's own data or its workspace file", name)}
		}
	}
	return call.Decision{Allowed: true}
}

// place is a file or a folder, known by its identity where it exists,
// so that neither a hard link nor another letter case hides it.
type place struct {
	path string
	info os.FileInfo
}

func (d *disk) locate(path string) place {
	if path == "" {
		return place{}
	}
	info, _ := os.Stat(path)
	return place{d.followLinks(absolutely(path)), info}
}

// reachesGuarded reports whether a clean, absolute path lies in something guarded, and not in the state folder within that.
func (d *disk) reachesGuarded(path string) (reached bool) {
	guarded, state := d.guarded()
	root := len(filepath.VolumeName(path)) + 1
	found := entry{mayExist: true}
	for end := root; end <= len(path); end++ {
		if end > root && end < len(path) && path[end] != filepath.Separator {
			continue
		}
		if found.mayExist {
			found = d.target(path[:end])
		}
		here := func(p place) bool { return p.path == path[:end] || os.SameFile(p.info, found.info) }
		reached = slices.ContainsFunc(guarded, here) || reached && !here(state)
	}
	return reached
}
