package state

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// hideFromGit keeps the links that a copy has had to replace from showing as changes in a repository that tracks them.
// root is the copy, and links are their paths in it.
func hideFromGit(ctx context.Context, root string, links []string) {
	byRepository := map[string]map[string]bool{}
	for _, link := range links {
		for dir := filepath.Dir(link); within(root, dir) != ""; dir = filepath.Dir(dir) {
			if !exists(filepath.Join(dir, ".git")) {
				continue
			}
			if byRepository[dir] == nil {
				byRepository[dir] = map[string]bool{}
			}
			byRepository[dir][filepath.ToSlash(within(dir, link))] = true
			break
		}
	}
	for dir, names := range byRepository {
		_ = repository(dir).hide(ctx, names) // The copy is whole without this, and Git need not be installed.
	}
}

// repository is the working folder of a Git repository in a copy.
type repository string

// patternSyntax matches the characters that have a meaning in a file of ignore patterns.
var patternSyntax = regexp.MustCompile(`[\\*?\[]`)

// hide marks those of the links that are tracked as unchanged, and ignores the folders that have taken their places.
// It also stops Git from making links, or a reset would bring back those that lead to an original.
func (r repository) hide(ctx context.Context, links map[string]bool) error {
	files, err := r.git(ctx, "", "ls-files", "-z")
	var tracked, ignored strings.Builder
	for name := range strings.SplitSeq(files, "\x00") {
		if links[name] {
			tracked.WriteString(name + "\x00")
			ignored.WriteString("\n/" + patternSyntax.ReplaceAllString(name, `\$0`) + "/")
		}
	}
	if err != nil || tracked.Len() == 0 {
		return err
	}
	_, configErr := r.git(ctx, "", "config", "core.symlinks", "false")
	_, indexErr := r.git(ctx, tracked.String(), "update-index", "--assume-unchanged", "-z", "--stdin")
	gitDir, err := r.git(ctx, "", "rev-parse", "--absolute-git-dir")
	if err := cmp.Or(configErr, indexErr, err); err != nil {
		return err
	}
	exclude := filepath.Join(strings.TrimSuffix(gitDir, "\n"), "info", "exclude")
	earlier, _ := os.ReadFile(exclude) // A repository need not have one.
	return cmp.Or(os.MkdirAll(filepath.Dir(exclude), 0o700), os.WriteFile(exclude, []byte(string(earlier)+ignored.String()+"\n"), 0o600))
}

// git runs no program that the repository's settings name. It is given none of the user's variables, which could point it at another repository.
func (r repository) git(ctx context.Context, input string, args ...string) (string, error) {
	settings := []string{"--git-dir=.git", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdin = string(r), []string{"GIT_CONFIG_NOSYSTEM=1"}, strings.NewReader(input)
	output, err := cmd.Output()
	return string(output), err
}
