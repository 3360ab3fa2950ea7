//go:build interop && unix

package state

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestARepositoryWithLinksThatLeadOutIsCopiedClean(t *testing.T) {
	t.Parallel()
	root, target := resolved(t.TempDir()), filepath.Join(t.TempDir(), "copy")
	source := filepath.Join(root, "seed")
	git := func(dir, script string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
		return string(output)
	}
	for _, name := range []string{"seed/dir/file", "outside/file", "single"} {
		write(t, root, name, "original")
	}
	for link, destination := range map[string]string{
		"inside": "dir/file", "absolute": source + "/dir/file", "dir/[a] folder": "../../outside", "file": root + "/single", "dangling": "../not-there",
	} {
		check(t, os.Symlink(destination, filepath.Join(source, link)))
	}
	git(source, "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm a; ln -s ../single untracked")
	index := read(t, source, ".git/index")
	check(t, copyOriginal(t.Context(), source, target, ""))

	if got := git(target, "git status --porcelain --untracked-files=all"); got != "?? untracked\n" {
		t.Errorf("the copy's status is:\n%s", got)
	}
	if got := git(target, "echo changed > dir/file; git add --all; git status --porcelain"); got != "M  dir/file\nA  untracked\n" {
		t.Errorf("after a change, the status is:\n%s", got)
	}
	git(target, "git reset -q --hard; for link in absolute file dangling; do echo changed > $link; done")
	if read(t, root, "single") != "original" || read(t, source, "dir/file") != "original" || exists(filepath.Join(root, "not-there")) {
		t.Error("a reset brought back a link to an original")
	}
	if read(t, source, ".git/index") != index {
		t.Error("the original's index has changed")
	}
}
