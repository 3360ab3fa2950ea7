//go:build unix

package proc

import (
	"errors"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// watchdog waits for the end of a pipe that only this process holds, and then ends its own group.
// So the group dies with its parent even on SIGKILL, which no handler of ours would see.
const watchdog = `trap '' TERM; read _; kill -TERM 0; sleep 1; kill -KILL 0`

// group is a child's process group. Its watchdog is a member, which also keeps the group's id from being reused.
type group struct {
	id int

	mu       sync.Mutex
	dog      *exec.Cmd
	released bool
}

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// guard must be called before the child is waited for, while its group still exists.
func guard(child *os.Process) *group {
	g := &group{id: child.Pid}
	dog := exec.Command("/bin/sh", "-c", watchdog, "parallax-watchdog")
	dog.Env = []string{"PATH=/usr/bin:/bin"}
	dog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: child.Pid}
	// An image with no shell has no watchdog. Its children still see their input end.
	if _, err := dog.StdinPipe(); err == nil && dog.Start() == nil {
		g.dog = dog
	}
	return g
}

func (g *group) signal(sig syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.released {
		_ = syscall.Kill(-g.id, sig) // the group may be empty by now
	}
}

func (g *group) terminate() { g.signal(syscall.SIGTERM) }
func (g *group) kill()      { g.signal(syscall.SIGKILL) }

// release kills what is left of the group, which is never signalled again.
func (g *group) release() {
	g.kill()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.released = true
	if g.dog != nil {
		_ = g.dog.Wait() // it was killed just now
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
func pollable(stdin *os.File) *os.File {
	if info, err := stdin.Stat(); err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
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
