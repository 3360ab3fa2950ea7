// Package soak holds what the soak tests share. Each of them runs small by default, and at full size under the build tag soak.
package soak

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Size chooses a test's quick size, or under the build tag soak its long one.
func Size(quick, long int) int {
	if full {
		return long
	}
	return quick
}

// Await returns as soon as done reports true. It fails the test after a minute.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(min(time.Since(start)/10, 50*time.Millisecond)) {
		if time.Since(start) > time.Minute {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// AwaitProcessesIn waits until at most n processes have their working folder in dir. It sees processes only on Linux.
func AwaitProcessesIn(t testing.TB, dir string, n int) {
	t.Helper()
	Await(t, "the processes in "+dir+" to end", func() bool {
		processes, _ := os.ReadDir("/proc")
		running := 0
		for _, process := range processes {
			if cwd, _ := os.Readlink(filepath.Join("/proc", process.Name(), "cwd")); strings.HasPrefix(cwd+"/", dir+"/") {
				running++
			}
		}
		return running <= n
	})
}

const childVariable = "SOAK_CHILD"

// Child is a command that runs the test again in a process that can be killed. There, [InChild] returns the arguments.
func Child(t *testing.T, args ...string) *exec.Cmd {
	self, _ := os.Executable()                                                // Without it, the command does not start.
	cmd := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$") //nolint:gosec // It is the test binary.
	cmd.Env = append(os.Environ(), childVariable+"="+strings.Join(args, "\n"))
	return cmd
}

// InChild reports whether this process was started by [Child], and with which arguments.
func InChild() (args []string, ok bool) {
	joined, ok := os.LookupEnv(childVariable)
	return strings.Split(joined, "\n"), ok
}
