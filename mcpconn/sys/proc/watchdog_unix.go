//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
)

// killMarked defines a shell function that kills each process whose environment has the variable $1.
// It looks again after a kill, because the process may just have started another.
const killMarked = `kill_marked() {
	set +f
	for _ in 1 2 3 4 5; do
		found=$(grep -lsF "$1=" /proc/[0-9]*/environ)
		[ -n "$found" ] || break
		for file in $found; do file=${file%/*}; kill -s KILL "${file##*/}"; done
	done
}
`

// script keeps a variable for each group and mark that it is told of on a pipe that only this process writes to, and ends
// their processes when the pipe ends. So they die with this process even on SIGKILL, which no handler of ours would see.
const script = killMarked + `set -f
while read -r verb id; do
	case $verb in watch) export "group_$id=" ;; forget) unset "group_$id" ;; esac
done
for word in $(set); do
	name=${word%%=*}
	case $name in
	group_[0-9]*) groups="$groups -${name#group_}" ;;
	group_PARALLAX_RUN_*) marks="$marks ${name#group_}"; unset "$name" ;;
	esac
done
[ -z "$groups" ] || { kill -s TERM -- $groups; sleep 1; kill -s KILL -- $groups; }
for mark in $marks; do kill_marked "$mark"; done`

// shell runs a script apart from this process's environment, folder and terminal.
func shell(script string, args ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{"-c", script, "parallax-watchdog"}, args...)...)
	cmd.Env, cmd.Dir, cmd.SysProcAttr = []string{"PATH=/usr/bin:/bin"}, "/", ownGroup()
	return cmd
}

// watchdog is the one shell that outlives this process, and the groups that it has been told of.
type watchdog struct {
	// shell is kept so that its pipe is not collected, which would close it.
	shell *exec.Cmd
	pipe  io.Writer

	mu     sync.Mutex
	groups map[int]bool
}

var theWatchdog = sync.OnceValue(func() *watchdog {
	w := &watchdog{shell: shell(script), pipe: io.Discard, groups: map[int]bool{}}
	// An image with no shell has no watchdog. Its children still see their input end.
	if pipe, err := w.shell.StdinPipe(); err == nil && w.shell.Start() == nil {
		w.pipe = pipe
	}
	return w
})

// tell sends the shell one line, in one write. If someone has killed the shell, there is only no watchdog.
func (w *watchdog) tell(verb, id string) { fmt.Fprintln(w.pipe, verb, id) }

func (w *watchdog) watch(group int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.groups[group] = true
	w.tell("watch", strconv.Itoa(group))
}

func (w *watchdog) forget(group int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.groups, group)
	w.tell("forget", strconv.Itoa(group))
}

// signal signals a group that is still watched.
func (w *watchdog) signal(group int, sig syscall.Signal) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.groups[group] {
		_ = syscall.Kill(-group, sig) // the group may be empty by now
	}
}
