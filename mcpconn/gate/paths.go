package gate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/parallax/parallax/mcpconn/policy"
)

// maxLinks is how many symbolic links are followed in one path. Linux itself gives up there.
const maxLinks = 40

// Roots returns the folders among the arguments of a server that starts in dir, for [Config.Roots].
func Roots(dir string, args []string) (roots []string) {
	for _, arg := range args {
		folder, _ := reading(dir, filepath.Clean)(arg)
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			roots = append(roots, filepath.FromSlash(folder))
		}
	}
	return roots
}

// Readings returns the ways in which the server may resolve a path, from its folder and from each of its roots:
// by dot segments alone; by those, accents and then links, as Node's file server does;
// and in the order written, as the system does.
func (cfg Config) Readings() []policy.Reading {
	var readings []policy.Reading
	for _, base := range append([]string{cfg.Dir}, cfg.Roots...) {
		readings = append(readings,
			reading(base, filepath.Clean),
			reading(base, func(path string) string { return followLinks(asStored(filepath.Clean(path))) }),
			reading(base, followLinks))
	}
	return readings
}

func reading(base string, resolve func(string) string) policy.Reading {
	return func(path string) (absolute, relative string) {
		dir := absolutely(base)
		if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")) {
			path = home + path[1:]
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path // Join would resolve the dot segments
		}
		absolute = resolve(path)
		relative, err := filepath.Rel(resolve(dir), absolute)
		if err != nil || !filepath.IsLocal(relative) {
			relative = absolute
		}
		return filepath.ToSlash(absolute), filepath.ToSlash(relative)
	}
}

func absolutely(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// asStored respells each name in a clean path that is not there, where it is there with its accents composed or decomposed.
func asStored(path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if dir == path || !strings.ContainsFunc(path, func(r rune) bool { return r > unicode.MaxASCII }) {
		return path
	}
	dir = asStored(dir)
	for _, spelling := range []string{name, norm.NFC.String(name), norm.NFD.String(name)} {
		if _, err := os.Lstat(filepath.Join(dir, spelling)); err == nil {
			return filepath.Join(dir, spelling)
		}
	}
	return filepath.Join(dir, name)
}

// followLinks resolves an absolute path as the system would. Unlike filepath.EvalSymlinks it goes on past what
// does not exist, since a write creates that, also through a link that points at nothing yet.
func followLinks(path string) string {
	split := func(path string) (root string, names []string) {
		volume := filepath.VolumeName(path)
		return volume + string(filepath.Separator), strings.Split(filepath.ToSlash(path[len(volume):]), "/")
	}
	resolved, rest := split(path)
	for links := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			resolved = next
			continue
		}
		links++
		root, names := split(target)
		if rest = append(names, rest...); filepath.IsAbs(target) {
			resolved = root
		}
	}
	return resolved
}

// maxPaths is how many paths one call may hold. Each costs system calls to resolve.
const maxPaths = 10_000

// guard refuses an operation whose paths lead to Parallax's own files.
func (g *Gate) guard(op policy.Operation, d policy.Decision) policy.Decision {
	var state place
	var guarded []place
	count := 0
	for name, path := range op.Paths() {
		if count++; count > maxPaths || len(path) > policy.MaxPath {
			return d.Deny(policy.BadArguments, fmt.Sprintf("a call may hold %d paths of up to %d bytes each", maxPaths, policy.MaxPath), "")
		}
		if count == 1 {
			state = locate(g.cfg.State)
			for _, path := range g.cfg.Guarded {
				guarded = append(guarded, locate(path))
			}
		}
		var meant []string
		for _, read := range g.readings {
			absolute, _ := read(path)
			meant = append(meant, filepath.FromSlash(absolute))
		}
		if slices.ContainsFunc(slices.Compact(meant), func(path string) bool { return reaches(path, guarded, state) }) {
			return d.Deny(policy.GuardedPath, fmt.Sprintf("argument '%s' leads to Parallax's own data or its workspace file", name), "")
		}
	}
	return d
}

// place is a file or a folder, known by its identity where it exists,
// so that neither a hard link nor another letter case hides it.
type place struct {
	path string
	info os.FileInfo
}

func locate(path string) place {
	if path == "" {
		return place{}
	}
	info, _ := os.Stat(path)
	return place{followLinks(absolutely(path)), info}
}

// reaches reports whether, going up from path, something guarded comes before the state folder.
func reaches(path string, guarded []place, state place) bool {
	for ; ; path = filepath.Dir(path) {
		info, _ := os.Stat(path)
		here := func(p place) bool { return p.path == path || os.SameFile(p.info, info) }
		switch {
		case slices.ContainsFunc(guarded, here):
			return true
		case here(state) || path == filepath.Dir(path):
			return false
		}
	}
}
