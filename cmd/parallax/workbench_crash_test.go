//go:build unix

package main

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/parallax/parallax/cmd/internal/termtest"
	"github.com/parallax/parallax/mcpconn/sys/proc"
	"github.com/parallax/parallax/session/event"
)

func TestTheWorkbenchRestoresTheTerminalHoweverItEnds(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		signal            syscall.Signal
		keys, says, trace string
	}{
		"SIGTERM":             {signal: syscall.SIGTERM, says: "terminated signal received"},
		"SIGHUP":              {signal: syscall.SIGHUP, says: "hangup signal received"},
		"SIGKILL":             {signal: syscall.SIGKILL, says: "it was killed"},
		"SIGABRT":             {signal: syscall.SIGABRT, says: "it crashed", trace: "SIGABRT: abort"},
		"a panic on a key":    {keys: termtest.Ctrl('a'), says: "it crashed", trace: "panic: on a key"},
		"a fatal error":       {keys: termtest.Ctrl('e'), says: "it crashed", trace: "fatal error: sync: unlock"},
		"a goroutine's panic": {keys: termtest.Ctrl('b'), says: "it crashed", trace: "panic: on a goroutine"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSeat(t)
			s.env = append(s.env, "TMPDIR="+s.dir)
			program := "parallax"
			if c.keys != "" {
				program = "fragile"
			}
			// The modes are read as soon as the program has ended, as a shell's prompt would. Only a kill gives no time to restore them first.
			term := termtest.Start(t, s.shell(`stty -ixon; before=$(stty -g); sh -c 'echo $$ >pid; exec "$0"' "$1"
				[ $? = 137 ] && read -r enter
				[ "$(stty -g)" = "$before" ] && echo restored`, program), termtest.Options{Width: 160, Height: 36})
			term.Wait("? help")
			term.Type(ticketRequest, termtest.Enter)
			term.Wait("Created T-001.")
			term.Type(c.keys)
			if pid, _ := strconv.Atoi(strings.TrimSpace(s.read("pid"))); c.signal != 0 && (pid <= 0 || syscall.Kill(pid, c.signal) != nil) {
				t.Fatalf("process %d cannot be signalled", pid)
			}
			if term.Wait(c.says, "parallax --resume 2"); c.signal == syscall.SIGKILL {
				term.Type(termtest.Enter)
			}
			screen := term.Wait("restored")

			// The last word on the alternate screen, the mouse, bracketed paste and the cursor.
			for mode, want := range map[string]string{"1049": "l", "1002": "l", "2004": "l", "25": "h"} {
				set := regexp.MustCompile(`\x1b\[\?`+mode+`([hl])`).FindAllStringSubmatch(term.Output(), -1)
				if len(set) == 0 || set[len(set)-1][1] != want {
					t.Errorf("mode %s was set so: %q", mode, set)
				}
			}
			if kept, _ := filepath.Glob(filepath.Join(s.dir, "parallax-crash-*")); c.trace == "" && len(kept) > 0 {
				t.Errorf("%s was left behind", kept)
			}
			if named := regexp.MustCompile(`parallax-crash-\d+\.log`).FindString(term.Output()); c.trace != "" {
				if trace := s.read(named); !strings.Contains(trace, c.trace) || !strings.Contains(trace, "goroutine ") || strings.Contains(screen, "goroutine ") {
					t.Errorf("%s holds:\n%s\nand the screen:\n%s", named, trace, screen)
				}
			}
			s.wantTurnStoredAndServersEnded(term)
		})
	}
}

func (s *seat) wantTurnStoredAndServersEnded(term *termtest.Terminal) {
	s.t.Helper()
	s.want(0, nil, "export", "--format", "jsonl")
	stored := s.read("transcripts/*.jsonl")
	events, err := event.Read(strings.NewReader(stored))
	if err != nil || !strings.Contains(stored, "Created T-001.") {
		s.t.Fatalf("%v\n%s", err, stored)
	}
	for _, e := range events {
		if connected, ok := e.Body.(*event.Connected); ok {
			term.Until("outlasts the server", func(string) bool { return !proc.Alive(connected.PID) })
		}
	}
}
