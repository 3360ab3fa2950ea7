//go:build unix

package proc

import (
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// group is a child's process group.
type group struct {
	id int
	// mark names the variable that a contained child's descendants inherit. It is empty for any other child.
	mark string
}

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// newGroup prepares a command that has yet to start.
func newGroup(cmd *exec.Cmd, contain bool) *group {
	g := &group{}
	cmd.SysProcAttr = ownGroup()
	if contain && runtime.GOOS == "linux" {
		g.mark = "PARALLAX_RUN_" + rand.Text()
		cmd.Env = append(cmd.Env, g.mark+"=1")
		theWatchdog().tell("watch", g.mark)
	}
	return g
}

func (g *group) guard(child *os.Process) {
	g.id = child.Pid
	theWatchdog().watch(g.id)
}

func (g *group) terminate() { theWatchdog().signal(g.id, syscall.SIGTERM) }

func (g *group) kill() {
	theWatchdog().signal(g.id, syscall.SIGKILL)
	if g.mark != "" {
		_ = shell(killMarked+`kill_marked "$1"`, g.mark).Run() // It fails only where there is no shell.
	}
}

// release kills what is left of the group, which is never signalled again: its id may be reused.
func (g *group) release() {
	g.kill()
	theWatchdog().forget(g.id)
	if g.mark != "" {
		theWatchdog().tell("forget", g.mark)
	}
}

// Alive reports whether a process with this id exists.
func Alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	err := syscall.Kill(pid, 0)
	return err == nil || errors.Is(err, syscall.EPERM)
}

// pollable returns standard input as a file that the runtime can poll. A blocking read of a pipe stalls frames
// over 64 KiB for milliseconds, and cannot be interrupted by Close. A terminal is shared with the shell, and is left alone.
// So is a socket that is also standard output, whose large writes would then fail.
func pollable(stdin *os.File) *os.File {
	in, err := stdin.Stat()
	out, _ := os.Stdout.Stat()
	if err != nil || in.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 || os.SameFile(in, out) {
		return stdin
	}
	fd, err := syscall.Dup(int(stdin.Fd()))
	if err != nil {
		return stdin
	}
	syscall.CloseOnExec(fd)
	_ = syscall.SetNonblock(fd, true) // if it fails, reads block as before
	return os.NewFile(uintptr(fd), stdin.Name())
}
