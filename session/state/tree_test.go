//go:build unix

package state

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
)

func TestNoLinkInACopyLeadsToAnOriginal(t *testing.T) {
	t.Parallel()
	root, target := resolved(t.TempDir()), filepath.Join(t.TempDir(), "copy")
	originals := []string{"seed/dir/file", "outside/file", "single"}
	for _, name := range originals {
		write(t, root, name, "original")
	}
	for link, destination := range map[string]string{
		"relative": "./dir/file", "absolute": root + "/seed/dir/file", "roundabout": "../seed/dir/file", "circle": ".",
		"folder": "../outside", "file": root + "/single", "dangling": "../not-there", "../outside/back": root + "/seed",
	} {
		check(t, os.Symlink(destination, filepath.Join(root, "seed", link)))
	}
	check(t, copyOriginal(t.Context(), filepath.Join(root, "seed"), target, ""))

	if written, _ := os.Readlink(filepath.Join(target, "relative")); written != "./dir/file" {
		t.Errorf("a link within the tree is now %q", written)
	}
	for _, name := range []string{"relative", "absolute", "roundabout", "circle/dir/file", "folder/file", "folder/back/dir/file", "file"} {
		if got := read(t, target, name); got != "original" {
			t.Errorf("%s holds %q", name, got)
		}
	}
	for _, name := range []string{"relative", "absolute", "roundabout", "folder/file", "folder/back/dir/file", "file", "dangling"} {
		write(t, target, name, "changed")
	}
	for _, name := range originals {
		if got := read(t, root, name); got != "original" {
			t.Errorf("the original %s holds %q", name, got)
		}
	}
	if exists(filepath.Join(root, "not-there")) {
		t.Error("a write through a dangling link made a file outside the copy")
	}
}

func TestACopyOfACopySharesNoFileWithIt(t *testing.T) {
	t.Parallel()
	const object = "repo/.git/objects/ab/cdef"
	first, second := t.TempDir(), t.TempDir()
	write(t, first, object, "original")
	check(t, copyFrom(t.Context(), call.StateLocation(first), call.StateLocation(second)))
	write(t, second, object, "changed")
	if got := read(t, first, object); got != "original" {
		t.Errorf("the first copy's object holds %q", got)
	}
}

func TestACopyKeepsPermissionsAndTimesAndLeavesOutTheDataFolder(t *testing.T) {
	t.Parallel()
	source, target := t.TempDir(), filepath.Join(t.TempDir(), "copy")
	write(t, source, "locked/run.sh", "true")
	write(t, source, "data/ledger.db", "")
	script, then := filepath.Join(source, "locked/run.sh"), time.Unix(1e9, 0)
	check(t, errors.Join(os.Chmod(script, 0o777), os.Chtimes(script, then, then), os.Chmod(filepath.Dir(script), 0o500)))
	check(t, syscall.Mkfifo(filepath.Join(source, "pipe"), 0o600))
	check(t, copyOriginal(t.Context(), source, target, filepath.Join(source, "data")))

	file, errFile := os.Stat(filepath.Join(target, "locked/run.sh"))
	dir, errDir := os.Stat(filepath.Join(target, "locked"))
	check(t, errors.Join(errFile, errDir))
	if file.Mode() != 0o777 || !file.ModTime().Equal(then) || dir.Mode().Perm() != 0o500 {
		t.Errorf("got a file with %v from %v, in a folder with %v", file.Mode(), file.ModTime(), dir.Mode())
	}
	if exists(filepath.Join(target, "data")) || exists(filepath.Join(target, "pipe")) {
		t.Error("the data folder or a pipe was copied")
	}
	check(t, errors.Join(removeTree(target), removeTree(filepath.Dir(script))))
}

func TestAGitWorktreeIsRefusedAndASubmoduleIsNot(t *testing.T) {
	t.Parallel()
	source := t.TempDir()
	write(t, source, "module/.git", "gitdir: ../.git/modules/module\n")
	check(t, copyOriginal(t.Context(), source, t.TempDir(), ""))

	write(t, source, ".git", "gitdir: /elsewhere/.git/worktrees/w\n")
	if err := copyOriginal(t.Context(), source, t.TempDir(), ""); err == nil || !strings.Contains(err.Error(), "seed a clone") {
		t.Errorf("got %v", err)
	}
}

func TestARepositoryWhoseWorkingFilesWouldStayTheOriginalsIsRefused(t *testing.T) {
	t.Parallel()
	source := t.TempDir()
	write(t, source, ".git/HEAD", "ref: refs/heads/main\n")
	write(t, source, "app/config", "worktree = /not/read/by/git\n")
	for setting, refused := range map[string]bool{
		"worktree = " + source: true, `workTree="../../my files"`: true,
		"worktree = ../app": false, "# worktree = /old": false, "worktreeConfig = true": false,
	} {
		write(t, source, ".git/config", "[core]\r\n\t"+setting+"\r\n")
		if err := copyOriginal(t.Context(), source, t.TempDir(), ""); (err != nil) != refused {
			t.Errorf("with %s: got %v", setting, err)
		}
	}
}

func TestACopyOutlastsFoldersThatComeAndGo(t *testing.T) {
	t.Parallel()
	source := t.TempDir()
	write(t, source, "kept", "text")
	ctx, stop := context.WithCancel(t.Context())
	var churning sync.WaitGroup
	defer churning.Wait()
	defer stop()
	churning.Go(func() {
		for scratch := filepath.Join(source, "scratch"); ctx.Err() == nil; {
			if err := errors.Join(touch(filepath.Join(scratch, "file")), os.RemoveAll(scratch)); err != nil {
				t.Error(err)
				return
			}
		}
	})
	for range 200 {
		target := t.TempDir()
		check(t, copyOriginal(ctx, source, target, ""))
		if got := read(t, target, "kept"); got != "text" {
			t.Fatalf("got %q", got)
		}
	}
}
