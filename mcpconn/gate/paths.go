package gate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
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

// readingsFrom returns the ways in which the server may resolve a path, from each of the folders that it may start at:
// by dot segments alone; by those, accents and then links, as Node's file server does;
// and in the order written, as the system does.
func (d *disk) readingsFrom(bases []string) []policy.Reading {
	var readings []policy.Reading
	for _, base := range bases {
		readings = append(readings,
			reading(base, filepath.Clean),
			reading(base, func(path string) string { return d.followLinks(d.asStored(filepath.Clean(path))) }),
			reading(base, d.followLinks))
	}
	return readings
}

func reading(base string, resolve func(string) string) policy.Reading {
	folder := sync.OnceValues(func() (written, resolved string) {
		written = absolutely(base)
		return written, resolve(written)
	})
	return func(path string) (absolute, relative string) {
		dir, resolvedDir := folder()
		if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
			if home, err := os.UserHomeDir(); err == nil {
				path = home + path[1:]
			}
		}
		switch {
		case filepath.IsAbs(path):
		case path != "" && os.IsPathSeparator(path[0]): // On Windows, that is the root of the folder's drive.
			path = filepath.VolumeName(dir) + path
		default:
			path = dir + string(filepath.Separator) + path // Join would resolve the dot segments
		}
		absolute = resolve(path)
		relative, err := filepath.Rel(resolvedDir, absolute)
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

// split divides an absolute path into its root and the names below that.
func split(path string) (root string, names []string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), strings.Split(filepath.ToSlash(path[len(volume):]), "/")
}

// asStored spells each name in a clean path as the disk does, where the two differ only in Unicode normalization.
func (d *disk) asStored(path string) string {
	if !strings.ContainsFunc(path, func(r rune) bool { return r > unicode.MaxASCII }) {
		return path
	}
	dir, names := split(path)
	for i, name := range names {
		spellings := []string{name, norm.NFC.String(name), norm.NFD.String(name)}
		stored := slices.IndexFunc(spellings, func(spelling string) bool { return d.entry(filepath.Join(dir, spelling)).info != nil })
		if stored < 0 {
			return filepath.Join(dir, filepath.Join(names[i:]...))
		}
		dir = filepath.Join(dir, spellings[stored])
	}
	return dir
}

// followLinks resolves an absolute path as the system would. Unlike filepath.EvalSymlinks it goes on past what
// does not exist, since a write creates that, also through a link that points at nothing yet.
func (d *disk) followLinks(path string) string {
	resolved, rest := split(path)
	// missing holds the names below resolved, from the first that is not there. No link can be among them.
	var missing []string
	for links := 0; len(rest) > 0; {
		name := rest[0]
		rest = rest[1:]
		switch {
		case name == "" || name == ".":
		case len(missing) > 0 && name == "..":
			missing = missing[:len(missing)-1]
		case len(missing) > 0:
			missing = append(missing, name)
		default:
			next := filepath.Join(resolved, name)
			switch found := d.entry(next); {
			case !found.mayExist:
				missing = append(missing, name)
			case found.link == "" || links == maxLinks:
				resolved = next
			default:
				links++
				root, names := split(found.link)
				rest = append(names, rest...)
				if filepath.IsAbs(found.link) {
					resolved = root
				}
			}
		}
	}
	return filepath.Join(resolved, filepath.Join(missing...))
}
