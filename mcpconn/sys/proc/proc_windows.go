package proc

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a job object. Windows ends its processes when its last handle closes, so also when this process is killed.
type group struct {
	child *os.Process

	mu  sync.Mutex
	job windows.Handle
}

// newGroup prepares a command that has yet to start. A job contains every descendant, asked or not.
func newGroup(cmd *exec.Cmd, _ bool) *group {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	return &group{}
}

// guard puts the child in a job. Where that is refused, only the child itself can be killed.
func (g *group) guard(child *os.Process) {
	g.child = child
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return
	}
	g.job = job
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	_ = child.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
}

// terminate kills, since Windows has no gentler signal for a process with no console of its own.
func (g *group) terminate() { g.kill() }
func (g *group) release()   { g.kill() }

func (g *group) kill() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.child != nil {
		_ = g.child.Kill() // it may have ended
	}
	if g.job != 0 {
		_ = windows.CloseHandle(g.job)
		g.job = 0
	}
}

// Alive reports whether a process with this id is running.
func Alive(pid int) bool {
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return false
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // nothing is left to do with it
	state, _ := windows.WaitForSingleObject(handle, 0)
	return state == uint32(windows.WAIT_TIMEOUT)
}

func pollable(stdin *os.File) *os.File { return stdin }
