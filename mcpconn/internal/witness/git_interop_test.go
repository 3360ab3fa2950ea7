//go:build interop

package witness_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn/internal/witness"
)

// gitIn returns a way to run git in a folder, with none of the user's settings.
func gitIn(t testing.TB, dir string) func(args ...string) string {
	return func(args ...string) string {
		t.Helper()
		cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"}, args...)...)
		cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
}

func TestARepositoryIsSummedUp(t *testing.T) {
	t.Parallel()
	for _, format := range []struct{ objects, index string }{{"sha1", "2"}, {"sha1", "4"}, {"sha256", "2"}, {"sha256", "4"}} {
		t.Run(format.objects+"/index"+format.index, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			git := gitIn(t, dir)
			head := func() string { return git("rev-parse", "HEAD")[:7] }
			w := watch(t, dir)
			git("init", "-b", "main", "--object-format", format.objects)
			git("config", "index.version", format.index)
			w.sees("+ Git repository")

			long := "docs/" + strings.Repeat("n", 150) // the next path drops more bytes than one byte can count
			write(t, dir, long, "one\n")
			write(t, dir, "main.go", "one\n")
			w.read()
			git("add", ".")
			w.sees("+ staged " + long + ", + staged main.go")
			git("commit", "-m", "Begin: the first")
			w.sees("+ commit " + head() + " on main (Begin: the first)")

			index, err := os.ReadFile(filepath.Join(dir, ".git", "index"))
			check(t, err)
			forge(t, dir, "main.go", "one\n")
			git("status")
			if now, _ := os.ReadFile(filepath.Join(dir, ".git", "index")); string(now) == string(index) {
				t.Fatal("git status did not rewrite the index")
			}
			w.sees("")

			git("pack-refs", "--all")
			w.sees("~ Git's objects or logs")
			write(t, dir, "main.go", "two\n")
			git("commit", "-am", "Fix it")
			if diff := w.sees("+ commit " + head() + " on main (Fix it), ~ staged main.go, ~ main.go"); strings.Contains(diff, "objects") {
				t.Errorf("the diff names objects:\n%s", diff)
			}
			git("switch", "-c", "side")
			w.sees("~ HEAD is now side, + branch side")
			git("tag", "v1")
			git("branch", "-D", "main")
			w.sees("- branch main, + tag v1")
			git("reset", "--soft", "HEAD~")
			w.sees("~ branch side")
			git("update-ref", "-m", "As a library logs it", "HEAD", git("commit-tree", "-m", "More", "-p", "HEAD", "HEAD^{tree}"))
			w.sees("+ commit " + head() + " on side (As a library logs it)")
			write(t, dir, "new", "")
			git("add", "--intent-to-add", "new")
			w.sees("+ staged new, + new")
			git("config", "core.hooksPath", "elsewhere")
			w.sees("~ .git/config")

			id := git("rev-parse", "HEAD")
			object := filepath.Join(dir, ".git", "objects", id[:2], id[2:])
			whole, err := os.ReadFile(object)
			check(t, err)
			check(t, os.Remove(object))
			check(t, os.WriteFile(object, make([]byte, len(whole)), 0o444))
			w.sees("~ Git's objects or logs")
		})
	}
}

func TestACommitInAWorktreeIsSeen(t *testing.T) {
	t.Parallel()
	main, linked := t.TempDir(), filepath.Join(t.TempDir(), "linked")
	git := gitIn(t, main)
	git("init", "-b", "main")
	git("commit", "--allow-empty", "-m", "Begin")
	git("worktree", "add", "-b", "side", linked)
	w := watch(t, linked)
	gitIn(t, linked)("commit", "--allow-empty", "-m", "Go on")
	w.sees("+ commit " + git("rev-parse", "side")[:7] + " on side (Go on)")
}

// BenchmarkRepository measures all that a witness adds to a write on 15,000 files, as a multiple of `git status` on the same.
// The two take turns, so that a busy machine slows both.
func BenchmarkRepository(b *testing.B) {
	dir := b.TempDir()
	git := gitIn(b, dir)
	fill(b, dir, 15_000)
	time.Sleep(time.Second) // so that Git trusts the files' times
	git("init")
	git("add", ".")
	git("commit", "-m", "Begin")
	git("gc")
	beside := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			var status time.Duration
			for b.Loop() {
				b.StopTimer()
				started := time.Now()
				git("status")
				status += time.Since(started)
				b.StartTimer()
				work()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(status), "×git-status")
		})
	}
	beside("first-read", func() { watch(b, dir) })
	w := watch(b, dir)
	beside("write", func() {
		before := w.read()
		write(b, dir, "note", time.Now().String())
		if summary, _ := witness.Compare("repo", before, w.read()); summary == "" {
			b.Error("the write was missed")
		}
	})
}
