//go:build unix

package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// cannotRun finds a command that needs what a test lacks.
var cannotRun = regexp.MustCompile(strings.Join([]string{
	`--model[ =]"?(anthropic|azure|bedrock|ollama|openai):`, // a model
	`https?://`,                        // another host or port
	`parallax (login|watch)\b|--http `, // a browser, or someone to end it
	`\b(FILE|HASH|SESSION|[0-9a-f]{16})\b|…|/path/to/`, // the reader's own value
}, "|"))

var (
	statedStatus = regexp.MustCompile(`# .*exit status (\d)`)
	// slow finds a command that takes seconds. The quick form runs only those whose output the manual gives.
	slow = regexp.MustCompile(`parallax (-c \S+ )?(eval|review)\b`)
)

func TestEveryCommandInTheManualRuns(t *testing.T) {
	t.Parallel()
	for name, page := range manual(t) {
		parts := []string{page}
		if name == "acceptance.md" {
			parts = strings.Split(page, "\n## ")
		}
		for _, part := range parts {
			if steps := steps(part); len(steps) > 0 {
				t.Run(name, func(t *testing.T) { follow(reader(t), steps) })
			}
		}
	}
}

// reader is a seat with what the manual takes for granted: other hosts' configs, the repository's traces, and npx.
func reader(t *testing.T) *seat {
	s := newSeat(t)
	bin := t.TempDir()
	s.env = append(s.env, "PATH="+bin+":"+os.Getenv("PATH"), "OTEL_SDK_DISABLED=true")
	err := errors.Join(
		os.WriteFile(filepath.Join(bin, "npx"), []byte("#!/bin/sh\nexec stand-in filesystem\n"), 0o700), //nolint:gosec // It is a program.
		os.CopyFS(filepath.Join(s.dir, "session/classify/testdata"), os.DirFS("../../session/classify/testdata")),
		os.Mkdir(filepath.Join(s.dir, ".vscode"), 0o700),
	)
	if err != nil {
		t.Fatal(err)
	}
	s.write(".vscode/mcp.json", `{"servers": {"echo": {"command": "echo-server"}}}`)
	s.write("claude_desktop_config.json", `{"mcpServers": {"echo": {"command": "echo-server"}}}`)
	return s
}

func follow(s *seat, steps []step) {
	for _, step := range steps {
		if step.file != "" {
			s.write(step.file, step.content)
			continue
		}
		script, want := step.command, 0
		if cannotRun.MatchString(script) || scaled(0, 1) == 0 && slow.MatchString(script) && step.prints == nil {
			script, step.prints = `parallax() { parse-only "$@"; }; `+script, nil
		} else if stated := statedStatus.FindStringSubmatch(script); stated != nil {
			want, _ = strconv.Atoi(stated[1])
		}
		cmd := s.shell(script)
		out, _ := cmd.CombinedOutput() // the status says how it ended
		if strings.Contains(string(out), "the workbench needs a terminal") {
			continue // which is said only once all else is in order
		}
		if got := cmd.ProcessState.ExitCode(); got != want {
			s.t.Errorf("%s\nexited with %d, want %d:\n%s", step.command, got, want, out)
		} else if missing := printed(string(out), step.prints); missing != "" {
			s.t.Errorf("%s\ndid not print %q:\n%s", step.command, missing, out)
		}
	}
}

func TestThePageOfCommandsLacksNone(t *testing.T) {
	t.Parallel()
	page, root := manual(t)["commands.md"], new(app).rootCommand()
	for _, cmd := range root.Commands() {
		if !strings.Contains(page, "`"+cmd.Name()) {
			t.Errorf("it lacks the command %s", cmd.Name())
		}
	}
	for _, flag := range regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`).FindAllStringSubmatch(root.PersistentFlags().FlagUsages(), -1) {
		if !strings.Contains(page, "`"+flag[1]+"`") {
			t.Errorf("it lacks the flag %s", flag[1])
		}
	}
}

func TestTheTestsThatTheManualNamesExist(t *testing.T) {
	t.Parallel()
	var tests strings.Builder
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, "_test.go") {
			var text []byte
			text, err = os.ReadFile(path)
			tests.Write(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, page := range manual(t) {
		for _, test := range regexp.MustCompile("`(Test[A-Z]\\w+)`").FindAllStringSubmatch(page, -1) {
			if !strings.Contains(tests.String(), "func "+test[1]+"(") {
				t.Errorf("%s names %s", name, test[1])
			}
		}
	}
}
