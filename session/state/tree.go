package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/parallax/parallax/mcpconn/call"
)

// maxEntries bounds the files and folders in one copy, so that a link to a vast folder is refused before it fills the disk.
const maxEntries = 1_000_000

// treeCopy copies a file or a folder, with its permissions and modification times, several folders at a time.
//
// Nothing in the copy leads back to an original: it has no hard link, a link to something within the tree points within the copy,
// and a link to anything else is replaced by a copy of that thing. Sockets, pipes and devices are left out.
type treeCopy struct {
	ctx  context.Context
	work *errgroup.Group
	// skipped is a folder to leave out, or nil.
	skipped fs.FileInfo
	entries atomic.Int64

	mu sync.Mutex
	// copied maps each tree that is being copied to its copy: the first, and those that links have led to.
	copied map[string]string
	// readOnly holds the folders that get their permissions only once they are filled.
	readOnly map[string]fs.FileMode
	// replaced holds the paths in the copy of the links that could not be copied as they are.
	replaced []string
}

// copyOriginal copies source to target, leaving out the folder skip. If source is a folder, target may be an empty one.
func copyOriginal(ctx context.Context, source, target, skip string) error {
	skipped, _ := os.Stat(skip) // nil matches no folder
	return (&treeCopy{skipped: skipped}).run(ctx, source, target)
}

// copyFrom fills the empty folder of one copy of the state from another's.
func copyFrom(ctx context.Context, from, to call.StateLocation) error {
	if err := new(treeCopy).run(ctx, string(from), string(to)); err != nil {
		return fmt.Errorf("the state cannot be copied: %w", err)
	}
	return nil
}

func (t *treeCopy) run(ctx context.Context, source, target string) error {
	source, err := filepath.EvalSymlinks(source)
	if err != nil {
		return err
	}
	t.copied, t.readOnly = map[string]string{source: target}, map[string]fs.FileMode{}
	t.work, t.ctx = errgroup.WithContext(ctx)
	t.work.SetLimit(2 * runtime.NumCPU())
	t.work.Go(func() error { return t.copyAny(source, target) })
	err = t.work.Wait()
	if err == nil {
		hideFromGit(ctx, target, t.replaced)
	}
	for dir, mode := range t.readOnly {
		err = cmp.Or(err, os.Chmod(dir, mode))
	}
	return err
}

func (t *treeCopy) copyAny(source, target string) error {
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	return t.copy(source, target, info.Mode().Type())
}

func (t *treeCopy) copy(source, target string, kind fs.FileMode) error {
	if t.entries.Add(1) > maxEntries {
		return fmt.Errorf("it holds over %d files and folders; seed a smaller folder", maxEntries)
	}
	switch {
	case kind.IsDir():
		if t.work.TryGo(func() error { return unlessGone(t.copyDir(source, target)) }) {
			return nil
		}
		return t.copyDir(source, target)
	case kind&fs.ModeSymlink != 0:
		return t.copyLink(source, target)
	case !kind.IsRegular():
		return nil
	}
	if err := t.checkGitPointer(source); err != nil {
		return err
	}
	return copyFile(source, target)
}

func (t *treeCopy) copyDir(source, target string) error {
	info, err := os.Stat(source)
	if err != nil || os.SameFile(info, t.skipped) {
		return err
	}
	mode := info.Mode().Perm()
	if err := os.Mkdir(target, mode|0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if mode&0o700 != 0o700 {
		t.mu.Lock()
		t.readOnly[target] = mode
		t.mu.Unlock()
	}
	entries, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if t.ctx.Err() != nil {
			return context.Cause(t.ctx)
		}
		if err := unlessGone(t.copy(filepath.Join(source, entry.Name()), filepath.Join(target, entry.Name()), entry.Type())); err != nil {
			return err
		}
	}
	return nil
}

// unlessGone forgives the error of a file or a folder that is no longer there. A running server may remove one of its own at any moment.
func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (t *treeCopy) copyLink(source, target string) error {
	written, err := os.Readlink(source)
	if err != nil {
		return err
	}
	destination := resolved(relativeTo(source, written))
	inCopy, inside := t.copyOf(destination)
	if named, _ := t.copyOf(relativeTo(source, written)); inside && named == relativeTo(target, written) {
		return os.Symlink(written, target)
	}
	t.mu.Lock()
	t.replaced = append(t.replaced, target)
	t.mu.Unlock()
	if inside {
		relative, err := filepath.Rel(filepath.Dir(target), inCopy)
		return cmp.Or(err, os.Symlink(relative, target))
	}
	if _, err := os.Stat(destination); err != nil {
		return nil //nolint:nilerr // The link leads nowhere, and a write through it would make a file outside the copy.
	}
	if within(destination, source) != "" {
		return fmt.Errorf("the link %s leads to a folder that holds it; remove the link, or seed that folder", source)
	}
	t.mu.Lock()
	t.copied[destination] = target
	t.mu.Unlock()
	return t.copyAny(destination, target)
}

// copyOf says where the copy of a path is, if the path lies in one of the trees that are being copied.
func (t *treeCopy) copyOf(path string) (string, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for source, target := range t.copied {
		if rest := within(source, path); rest != "" {
			return filepath.Join(target, rest), true
		}
	}
	return "", false
}

// relativeTo resolves a path that is written in a file or a link, by its dot segments alone.
func relativeTo(file, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(file), path)
}

// within returns path relative to dir, or "" if it does not lie there.
func within(dir, path string) string {
	if rest, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rest) {
		return rest
	}
	return ""
}
