// Package proc runs a server as a child process, and sees that nothing of it outlives its parent.
package proc

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// grace is how long a child has to exit after its input closes, and again after it is asked to terminate.
const grace = 500 * time.Millisecond

// Command says what to start. Env is added to a safe base, and nothing else of this process's environment is passed on.
type Command struct {
	Path string
	Args []string
	Env  map[string]string
	Dir  string
	// Contain also ends the descendants that leave the child's process group, as daemons do. On Linux they are found by
	// a variable that they inherit. Windows contains every child, and other systems none.
	Contain bool
}

// Process is a running child. Reads are from its standard output, and writes are to its standard input.
type Process struct {
	cmd    *exec.Cmd
	stdin  *os.File
	stdout *os.File
	stderr tail
	group  *group

	exited  chan struct{}
	drained chan struct{}
	closing sync.Once
	// extendedGrace is a time.Duration.
	extendedGrace atomic.Int64
}

// Start starts the command in a process group of its own.
func Start(c Command) (*Process, error) {
	p := &Process{exited: make(chan struct{}), drained: make(chan struct{})}
	p.cmd = exec.Command(LookPath(c.Path, c.Env["PATH"]), c.Args...)
	p.cmd.Dir = c.Dir
	p.cmd.Env = environ(c.Env)
	p.group = newGroup(p.cmd, c.Contain)

	// These are not exec's own pipes, which Wait closes while a last reply may still be unread.
	childIn, stdin, errIn := os.Pipe()
	stdout, childOut, errOut := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = childIn, childOut, childErr
	p.stdin, p.stdout = stdin, stdout
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		err = p.cmd.Start()
	}
	closeAll(childIn, childOut, childErr)
	if err != nil {
		closeAll(stdin, stdout, stderr)
		p.group.release()
		return nil, explain(c, err)
	}
	p.group.guard(p.cmd.Process)

	go func() {
		defer close(p.drained)
		defer stderr.Close()
		_, _ = io.Copy(&p.stderr, stderr) // an error means that the pipe has closed
	}()
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // Status reports it
	}()
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

func explain(c Command, err error) error {
	if _, dirErr := os.Stat(c.Dir); c.Dir != "" && dirErr != nil {
		return fmt.Errorf("cannot start %q in its working folder: %w; create that folder", c.Path, dirErr)
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the command %q was not found; install it, or give its full path", c.Path)
	}
	return fmt.Errorf("cannot start %q: %w", c.Path, err)
}

// PID is the child's process id, and on Unix its group's.
func (p *Process) PID() int { return p.cmd.Process.Pid }

func (p *Process) Read(b []byte) (int, error)  { return p.stdout.Read(b) }
func (p *Process) Write(b []byte) (int, error) { return p.stdin.Write(b) }

// Stderr returns the last [TailSize] bytes of the child's standard error.
func (p *Process) Stderr() string {
	text, _ := p.stderr.since(0)
	return text
}

// StderrSince returns what the child wrote after an earlier mark, and a new mark.
func (p *Process) StderrSince(mark int) (text string, next int) { return p.stderr.since(mark) }

// Exited is closed once the child has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Status says how the child ended, such as "exit status 1". It is empty while the child runs.
func (p *Process) Status() string {
	select {
	case <-p.exited:
		return p.cmd.ProcessState.String()
	default:
		return ""
	}
}

// Kill kills the whole group at once. Close must still be called.
func (p *Process) Kill() { p.group.kill() }

// ExtendGrace gives the child this long to end by itself once Close has closed its input.
func (p *Process) ExtendGrace(d time.Duration) { p.extendedGrace.Store(int64(d)) }

// Close closes the child's input, then asks its group to terminate, then kills the group, waiting briefly between these.
// It returns once the child has ended and its standard error has been read.
func (p *Process) Close() error {
	p.closing.Do(func() {
		p.stdin.Close()
		if !within(max(grace, time.Duration(p.extendedGrace.Load())), p.exited) {
			p.group.terminate()
			within(grace, p.exited)
		}
		p.group.release()
		<-p.exited
		within(grace, p.drained) // a process that left the group may hold the pipe
		p.stdout.Close()
	})
	return nil
}

func within(limit time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}
