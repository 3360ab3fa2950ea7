//go:build linux

package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/parallax/parallax/mcpconn"
)

// sitting is what a terminal program costs: to be ready for input, at rest, and while a long reply streams in.
type sitting struct{ readyMillis, mebibytes, ownMebibytes, idlePercent, streamSeconds float64 }

func (b *bench) screen() []row {
	b.fresh()
	codex := must(filepath.Glob(b.at("node_modules", "@openai", "codex-*", "vendor", "*", "*", "codex")))
	if len(codex) == 0 {
		log.Fatal("the Codex binary was not installed")
	}
	config := fmt.Sprintf("model = 'mock'\nmodel_provider = 'mock'\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n"+
		"[model_providers.mock]\nname = 'mock'\nbase_url = '%s'\nwire_api = 'responses'\n[projects.'%s']\ntrust_level = 'trusted'\n", b.url, b.dir)
	check(os.MkdirAll(b.at("home", ".codex"), 0o700))
	check(os.WriteFile(b.at("home", ".codex", "config.toml"), []byte(config), 0o600))

	ours := sit(func() *exec.Cmd { return b.parallax() }, "enter send")
	theirs := sit(func() *exec.Cmd { return b.command(codex[0], "--no-daemon") }, "mock default")
	return []row{
		{"Ready for input", "Codex", "ms", ours.readyMillis, theirs.readyMillis, 8},
		{"Memory at rest", "Codex", "MiB", ours.mebibytes, theirs.mebibytes, 3},
		{"The part that is not its program file", "Codex", "MiB", ours.ownMebibytes, theirs.ownMebibytes, 0},
		{"CPU at rest", "A bound", "%", ours.idlePercent, 0.3, 1},
		{"20 KB of Markdown over 10 s", "Codex", "CPU s", ours.streamSeconds, theirs.streamSeconds, 4},
	}
}

func sit(start func() *exec.Cmd, ready string) (s sitting) {
	var starts []float64
	for range 7 {
		began := time.Now()
		t := openTerminal(start())
		t.await(ready)
		starts = append(starts, mcpconn.Millis(began))
		t.close()
	}
	s.readyMillis = median(starts)

	t := openTerminal(start())
	defer t.close()
	t.await(ready)
	time.Sleep(3 * time.Second)
	const rest = 10 * time.Second
	before := t.cpu()
	time.Sleep(rest)
	s.idlePercent = 100 * (t.cpu() - before) / rest.Seconds()
	s.mebibytes, s.ownMebibytes = t.resident()

	must(t.pty.WriteString("Please stream it."))
	time.Sleep(time.Second) // a return that follows at once is taken for part of a paste
	before = t.cpu()
	must(t.pty.WriteString("\r"))
	time.Sleep(10 * time.Second)
	t.await(streamedEnd)
	s.streamSeconds = t.cpu() - before
	return s
}

// terminal is a program behind an emulator, which answers its queries as a real one would.
type terminal struct {
	cmd    *exec.Cmd
	pty    *os.File
	screen *vt.SafeEmulator
}

func openTerminal(cmd *exec.Cmd) *terminal {
	t := &terminal{cmd, must(pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 36})), vt.NewSafeEmulator(120, 36)}
	go func() { _, _ = io.Copy(t.screen, t.pty) }()
	go func() { _, _ = io.Copy(t.pty, t.screen) }()
	return t
}

func (t *terminal) await(text string) {
	for deadline := time.Now().Add(time.Minute); !strings.Contains(ansi.Strip(t.screen.Render()), text); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			log.Fatalf("%s never showed %q:\n%s", t.cmd, text, ansi.Strip(t.screen.Render()))
		}
	}
}

func (t *terminal) close() {
	check(syscall.Kill(-t.cmd.Process.Pid, syscall.SIGKILL))
	_ = t.cmd.Wait() // it was killed
	t.pty.Close()
}

// cpu is the seconds that the program has run, on any of its threads.
func (t *terminal) cpu() float64 {
	var spent unix.Timespec
	check(unix.ClockGettime(int32(^t.cmd.Process.Pid<<3|2), &spent)) // the id that clock_getcpuclockid(3) gives
	return time.Duration(spent.Nano()).Seconds()
}

// resident is the program's memory in MiB, with and without the pages that it maps from files.
func (t *terminal) resident() (all, own float64) {
	var size, shared float64
	must(fmt.Sscan(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/statm", t.cmd.Process.Pid)))), &size, &all, &shared))
	page := float64(os.Getpagesize()) / (1 << 20)
	return all * page, (all - shared) * page
}
