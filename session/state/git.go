package state

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// These match the lines that tell Git where a repository's history is, and where its working files are.
var (
	gitDirLine   = regexp.MustCompile(`^gitdir: (.*\S)`)
	worktreeLine = regexp.MustCompile(`(?im)^\s*worktree\s*=\s*"?([^"\r\n]*[^"\s])`)
)

// checkGitPointer refuses a file that would send Git from the copy to an original:
// the .git file of a worktree or a submodule, or a repository's config that sets core.worktree.
func (t *treeCopy) checkGitPointer(file string) error {
	switch filepath.Base(file) {
	case ".git":
		return t.checkPathIn(file, gitDirLine, "history")
	case "config", "config.worktree":
		if exists(filepath.Join(filepath.Dir(file), "HEAD")) {
			return t.checkPathIn(file, worktreeLine, "working files")
		}
	}
	return nil
}

// checkPathIn accepts only a relative path that stays within what is being copied.
func (t *treeCopy) checkPathIn(file string, line *regexp.Regexp, what string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	for _, match := range line.FindAllStringSubmatch(string(text), -1) {
		path := match[1]
		if _, copied := t.copyOf(relativeTo(file, path)); !copied || filepath.IsAbs(path) {
			return fmt.Errorf("%s keeps its %s in %s, which Git would change from the copy; seed a clone of it instead", filepath.Dir(file), what, path)
		}
	}
	return nil
}
