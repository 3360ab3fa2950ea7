//go:build unix

package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parallax/parallax/session/event"
)

// shell is a command of sh, in the seat's folder and environment.
func (s *seat) shell(script string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), "sh", append([]string{"-c", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// A cap on the size of files fails a write as a full disk does. Each of these fails a later one of the turn.
func TestAFullDiskLosesNothingThatWasShown(t *testing.T) {
	t.Parallel()
	for _, blocks := range []string{"0", "200", "320", "400"} {
		t.Run(blocks, func(t *testing.T) {
			s := newSeat(t)
			s.want(0, nil, "call", "create_ticket", `{"title":"First","body":"b"}`, "--role", "writer")

			cmd := s.shell(`ulimit -f "$1"; exec parallax ask --json "$2"`, blocks, ticketRequest)
			var complaints bytes.Buffer
			cmd.Stderr = &complaints
			shown, _ := cmd.Output() // the status says how it ended
			if cmd.ProcessState.ExitCode() != 1 || strings.Count(complaints.String(), "free some disk space") != 1 {
				t.Fatalf("it ended with %s, saying %q", cmd.ProcessState, &complaints)
			}

			s.want(0, nil, "export", "--format", "jsonl")
			stored := s.read("transcripts/*.jsonl")
			if !strings.HasPrefix(stored, string(shown)) {
				t.Errorf("shown:\n%s\nstored:\n%s", shown, stored)
			}
			if strings.Contains(s.read("home/state/*/tickets.json"), "T-002") && !strings.Contains(stored, `{"type":"tool_call"`) {
				t.Errorf("a write was sent that is not stored:\n%s", stored)
			}
			s.want(0, []string{"is whole"}, "audit", "--verify")
			s.want(0, []string{"First"}, "call", "get_ticket", `{"ticket_id":"T-001"}`)
		})
	}
}

func TestAFolderThatCannotBeWrittenIsNamed(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]string{
		"read-only":                  "mkdir -m 500 home transcripts",
		"a file in its place":        "touch home transcripts",
		"a folder in a file's place": "mkdir -p home/events.db home/ledger.db; touch transcripts",
	} {
		t.Run(name, func(t *testing.T) {
			if name == "read-only" && os.Geteuid() == 0 {
				t.Skip("root can write anywhere")
			}
			s := newSeat(t)
			if err := s.shell(spoil).Run(); err != nil {
				t.Fatal(err)
			}
			for _, args := range [][]string{{"ask", ticketRequest}, {"serve", "orbit"}, {"halt"}} {
				s.want(1, []string{filepath.Join(s.dir, "home"), "set PARALLAX_HOME to a folder that you can write"}, args...)
			}
			s.env = append(s.env, "PARALLAX_HOME="+filepath.Join(s.dir, "other"))
			s.want(0, nil, "call", "search_docs", `{"query":"SAML"}`)
			s.want(1, []string{"nothing was written", "choose a folder"}, "export")
		})
	}
}

func TestAnyOtherFolderThatCannotBeWrittenHasItsNextStep(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		"mkdir home; touch home/locks; parallax ask Hello.":         "set PARALLAX_HOME to a folder that you can write",
		"mkdir home; touch home/state; parallax gate --role reader": "set PARALLAX_HOME to a folder that you can write",
		"TMPDIR=absent parallax matrix --probe":                     "set TMPDIR to a folder that you can write",
		"ulimit -f 0; parallax init --schema > schema.json":         "the output is not whole, so send it to a file with space free",
	} {
		t.Run(script, func(t *testing.T) {
			if out, _ := newSeat(t).shell(script).CombinedOutput(); !strings.HasSuffix(string(out), "; "+want+"\n") {
				t.Errorf("it says %q", out)
			}
		})
	}
}

func TestASignalIsNamedAsTheCause(t *testing.T) {
	s := newSeat(t)
	s.write("parallax.yaml", `
servers: {s: {command: sh, args: [-c, "mv pid taken && kill -TERM $(cat taken); cat > /dev/null"]}}
`)
	for _, command := range []string{"check", "review"} {
		if out, _ := s.shell(`echo $$ > pid; exec parallax "$1"`, command).CombinedOutput(); !strings.HasSuffix(string(out), ": terminated signal received\n") {
			t.Errorf("%s says %q", command, out)
		}
	}
}

func TestOpenPrintsAnExportThatIsTooLargeToView(t *testing.T) {
	s := newSeat(t)
	if err := s.shell(`parallax ask "Is SAML supported?" --json > run.jsonl`).Run(); err != nil {
		t.Fatal(err)
	}
	// What this adds is no event, so the file is read as far as that.
	if err := os.Truncate(filepath.Join(s.dir, "run.jsonl"), event.MaxFileSize+1); err != nil {
		t.Fatal(err)
	}
	s.want(2, []string{"▌ Is SAML supported?", "1 allowed", "cannot be read"}, "open", "run.jsonl")
	s.want(2, []string{`"type":"done"`, "cannot be read"}, "open", "run.jsonl", "--json")
}

func TestADamagedOrNewerDatabaseIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	const userVersion, firstPage = 60, 4096 // offsets in SQLite's file format
	for name, c := range map[string]struct {
		spoil func([]byte) []byte
		says  string
	}{
		"overwritten": {func(db []byte) []byte { return bytes.Repeat([]byte("x"), len(db)) }, "it is damaged"},
		"cut short":   {func(db []byte) []byte { return db[:2*firstPage] }, "it is damaged"},
		"zeroed":      {func(db []byte) []byte { return append(db[:firstPage], make([]byte, len(db)-firstPage)...) }, "it is damaged"},
		"newer": {func(db []byte) []byte {
			binary.BigEndian.PutUint32(db[userVersion:], 99)
			return db
		}, "has format 99, and this Parallax reads up to"},
	} {
		for file, reader := range map[string]string{"events.db": "sessions", "ledger.db": "audit"} {
			t.Run(name+"/"+file, func(t *testing.T) {
				s := newSeat(t)
				sound, err := os.ReadFile(filepath.Join("testdata/format1", file))
				if err != nil {
					t.Fatal(err)
				}
				spoilt := string(c.spoil(sound))
				s.env = append(s.env, "PARALLAX_HOME="+s.dir)
				s.write(file, spoilt)
				s.want(1, []string{file, c.says}, reader)
				s.want(1, []string{file, c.says}, "ask", ticketRequest)
				if s.read(file) != spoilt || s.read("state/*/tickets.json") != "" {
					t.Error("the file was changed, or a write was sent")
				}
			})
		}
	}
}

func TestWithNoTerminalTheWorkbenchSaysWhatToUse(t *testing.T) {
	s := newSeat(t)
	for _, args := range [][]string{{}, {"demo"}} {
		if out := s.want(2, []string{"needs a terminal", "parallax ask"}, args...); strings.Contains(out, "\x1b") {
			t.Errorf("%q printed an escape: %q", args, out)
		}
	}
}
