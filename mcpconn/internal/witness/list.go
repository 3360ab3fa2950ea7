package witness

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// entry is a file or a folder that has been found, and is still to be read.
type entry struct {
	// name is the path within the witnessed folder, and path the one on disk, with links resolved.
	name, path string
	info       fs.FileInfo
	link       string
	gitDir     bool
	*surroundings
}

// surroundings is what an entry inherits from the folders above it.
type surroundings struct {
	// roots holds the witnessed path, and the target of each link that was followed to get here.
	roots []string
	// inGit is set inside a Git folder, and inObjects inside its object store.
	inGit, inObjects bool
}

// lister finds what is to be read, so that a folder past a limit is refused before any of it is read.
type lister struct {
	// skipped is nil if there is no folder to leave out.
	skipped fs.FileInfo
	// listed holds the contents of the folders that have been read ahead, by path.
	listed map[string][]fs.FileInfo

	entries []entry
	folders []string
	size    int64
}

// add lists e and all that is below it, each folder before its contents.
func (l *lister) add(ctx context.Context, e entry) error {
	e = l.follow(e)
	if e.info.IsDir() && os.SameFile(e.info, l.skipped) {
		return nil
	}
	if !e.inObjects {
		l.size += e.info.Size()
	}
	if l.size > MaxBytes || len(l.entries) == MaxFiles {
		return fmt.Errorf("it holds over %d files or %d MiB, with what its links lead to; witness a smaller folder", MaxFiles, MaxBytes>>20)
	}
	if !e.info.IsDir() {
		l.entries = append(l.entries, e)
		return nil
	}
	children, err := l.contents(e.path)
	if vanished(err) {
		return nil
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	e.gitDir = isGitDir(children)
	if e.gitDir {
		e.surroundings = &surroundings{roots: e.roots, inGit: true}
	}
	l.entries, l.folders = append(l.entries, e), append(l.folders, e.path)
	l.readAhead(l.unlisted(e, children))
	for _, info := range children {
		if e.inGit && info.Name() == "index.lock" {
			continue // even `git status` takes it for a moment
		}
		if err := l.add(ctx, e.child(info)); err != nil {
			return err
		}
	}
	return nil
}

func (e entry) child(info fs.FileInfo) entry {
	child := entry{name: info.Name(), path: e.path + string(filepath.Separator) + info.Name(), info: info, surroundings: e.surroundings}
	if e.name != "." {
		child.name = e.name + "/" + info.Name()
	}
	if e.gitDir && info.Name() == "objects" {
		child.surroundings = &surroundings{roots: e.roots, inGit: true, inObjects: true}
	}
	if e.inObjects && info.Name() == "info" { // Its files, such as alternates, are not named after their content.
		child.surroundings = &surroundings{roots: e.roots, inGit: true}
	}
	return child
}

// follow replaces a link by its target, since a write through the link lands there.
// It leaves alone a link that is broken, or whose target is listed already.
func (l *lister) follow(e entry) entry {
	var target string
	switch {
	case e.info.Mode()&fs.ModeSymlink != 0:
		e.link, _ = os.Readlink(e.path) // if it has just vanished, so has its target
		target = e.path
	case e.info.Name() == ".git" && e.info.Mode().IsRegular():
		e.link, target = linkedGitDir(e.path)
	}
	if target == "" {
		return e
	}
	target, err := filepath.EvalSymlinks(target)
	if err != nil || slices.ContainsFunc(e.roots, func(root string) bool { return within(target, root) }) {
		return e
	}
	info, err := os.Lstat(target)
	if err != nil || !info.IsDir() && l.inSkipped(target) {
		return e
	}
	e.path, e.info = target, info
	e.surroundings = &surroundings{roots: append(slices.Clip(e.roots), target)}
	return e
}

// inSkipped reports whether a file is directly in the skipped folder.
// Closing one of our own databases there would drop this process's locks on it.
func (l *lister) inSkipped(file string) bool {
	parent, err := os.Stat(filepath.Dir(file))
	return err == nil && os.SameFile(parent, l.skipped)
}

func within(path, root string) bool {
	relative, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(relative)
}
