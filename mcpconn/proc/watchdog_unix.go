//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// script remembers the last line of a pipe that only this process writes to, and ends those groups when the pipe ends.
// So they die with this process even on SIGKILL, which no handler of ours would see.
const script = `while read -r line; do groups=$line; done
[ -z "$groups" ] || { kill -s TERM -- $groups; sleep 1; kill -s KILL -- $groups; }`

// watchdog is the one shell that outlives this process, and the groups that it has been told of.
type watchdog struct {
	// shell is kept so that its pipe is not collected, which would close it.
	shell *exec.Cmd
	pipe  io.Writer

	mu     sync.Mutex
	groups map[int]bool
}

var theWatchdog = sync.OnceValue(func() *watchdog {
	w := &watchdog{shell: exec.Command("/bin/sh", "-c", script, "parallax-watchdog"), pipe: io.Discard, groups: map[int]bool{}}
	w.shell.Env, w.shell.Dir, w.shell.SysProcAttr = []string{"PATH=/usr/bin:/bin"}, "/", ownGroup()
	// An image with no shell has no watchdog. Its children still see their input end.
	if pipe, err := w.shell.StdinPipe(); err == nil && w.shell.Start() == nil {
		w.pipe = pipe
	}
	return w
})

func (w *watchdog) watch(group int)  { w.update(func() { w.groups[group] = true }) }
func (w *watchdog) forget(group int) { w.update(func() { delete(w.groups, group) }) }

func (w *watchdog) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	var line []byte
	for group := range w.groups {
		line = fmt.Appendf(line, "-%d ", group)
	}
	_, _ = w.pipe.Write(append(line, '\n')) // if someone has killed the shell, there is only no watchdog
}

// signal signals a group that is still watched.
func (w *watchdog) signal(group int, sig syscall.Signal) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.groups[group] {
		_ = syscall.Kill(-group, sig) // the group may be empty by now
	}
}
