// Package termtest runs a program in a pseudo-terminal behind a terminal emulator, so that a test sees what a user would.
package termtest

import (
	"errors"
	"image/color"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Keys as a terminal sends them.
const (
	Enter = "\r"
	Tab   = "\t"
	Esc   = "\x1b[27u" // Unlike a bare escape, this cannot be taken for the start of the next key.
	Up    = "\x1b[A"
	Down  = "\x1b[B"
	Right = "\x1b[C"
	Left  = "\x1b[D"
	F1    = "\x1bOP"
)

// Ctrl is a letter with the control key held.
func Ctrl(letter rune) string { return string(letter & 0x1f) }

// timeout bounds every wait. It is long because it is spent only on a test that fails.
const timeout = 30 * time.Second

// Options describe the terminal.
type Options struct {
	Width, Height int
	Light         bool
}

// Terminal is a running program and its screen.
type Terminal struct {
	t      testing.TB
	pty    *os.File
	exited chan struct{}
	err    error

	mu       sync.Mutex
	emulator *vt.Emulator
	output   []byte
}

// Start runs cmd, and ends it with the test if it is still running. It skips the test where there are no pseudo-terminals.
func Start(t testing.TB, cmd *exec.Cmd, opts Options) *Terminal {
	t.Helper()
	cmd.Env = append(cmd.Environ(), "TERM=xterm-256color", "COLORTERM=truecolor", "TMUX=")
	cmd.Cancel = nil // The test's context ends before its cleanup does, and would kill it.
	file, err := pty.StartWithSize(cmd, size(opts.Width, opts.Height))
	if errors.Is(err, pty.ErrUnsupported) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	term := &Terminal{t: t, pty: file, exited: make(chan struct{}), emulator: vt.NewEmulator(opts.Width, opts.Height)}
	// What was written just before a resize may set margins below the screen. A terminal ignores those; the emulator would panic.
	term.emulator.RegisterCsiHandler('r', func(params ansi.Params) bool {
		bottom, _, _ := params.Param(1, 0)
		return bottom > term.emulator.Height()
	})
	if opts.Light {
		term.emulator.SetDefaultBackgroundColor(color.White)
		term.emulator.SetBackgroundColor(color.White)
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(screen{term}, file) // It ends with an error when the program does.
	}()
	go term.answer()
	go func() {
		defer close(term.exited)
		term.err = cmd.Wait()
	}()
	t.Cleanup(func() {
		// Killed at once, it would leave servers behind that still write to the test's folders as those are removed.
		_ = cmd.Process.Signal(syscall.SIGTERM) // It may have exited.
		kill := time.AfterFunc(timeout, func() { _ = cmd.Process.Kill() })
		<-term.exited
		kill.Stop()
		_ = file.Close()
		<-drained
		_ = term.emulator.InputPipe().(io.Closer).Close()
	})
	return term
}

func size(width, height int) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}
}

// answer passes on the emulator's replies to the program's queries. It reads them even once the program has gone,
// because the emulator blocks until they are read.
func (term *Terminal) answer() {
	_, _ = io.Copy(term.pty, term.emulator)
	_, _ = io.Copy(io.Discard, term.emulator)
}

type screen struct{ *Terminal }

func (s screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.output = append(s.output, p...)
	return s.emulator.Write(p)
}

// Type sends text and keys.
func (term *Terminal) Type(keys ...string) {
	term.t.Helper()
	if _, err := term.pty.WriteString(strings.Join(keys, "")); err != nil {
		term.t.Fatalf("typing %q: %v\n%s", keys, err, term.Screen())
	}
}

// Resize changes the window's size.
func (term *Terminal) Resize(width, height int) {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.emulator.Resize(width, height)
	if err := pty.Setsize(term.pty, size(width, height)); err != nil {
		term.t.Fatal(err)
	}
}

// Screen is the text on the screen now.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return strings.ReplaceAll(term.emulator.String(), "\u00a0", " ")
}

// Output is every byte that the program has written so far.
func (term *Terminal) Output() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return string(term.output)
}

// Wait waits until the screen shows every one of texts, and gives that screen.
func (term *Terminal) Wait(texts ...string) string {
	term.t.Helper()
	return term.Until("shows "+strings.Join(texts, " and "), func(screen string) bool {
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	})
}

// WaitGone waits until the screen no longer shows text, and gives that screen.
func (term *Terminal) WaitGone(text string) string {
	term.t.Helper()
	return term.Until("loses "+text, func(screen string) bool { return !strings.Contains(screen, text) })
}

// Until waits until the screen satisfies ok, and gives that screen. what says in the failure what never happened.
func (term *Terminal) Until(what string, ok func(screen string) bool) string {
	term.t.Helper()
	for deadline := time.Now().Add(timeout); ; time.Sleep(10 * time.Millisecond) {
		screen := term.Screen()
		if ok(screen) {
			return screen
		}
		if time.Now().After(deadline) {
			term.t.Fatalf("the screen never %s:\n%s", what, screen)
		}
	}
}

// Exit waits for the program to end, and gives what [exec.Cmd.Wait] did.
func (term *Terminal) Exit() error {
	term.t.Helper()
	select {
	case <-term.exited:
	case <-time.After(timeout):
		term.t.Fatalf("the program does not end:\n%s", term.Screen())
	}
	return term.err
}

// Styled is the screen now, with its colours as escape sequences.
func (term *Terminal) Styled() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.Render()
}
