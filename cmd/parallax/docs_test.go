//go:build unix

package main

import (
	"bufio"
	"cmp"
	"errors"
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/sys/soak"
	"github.com/parallax/parallax/session/model/modeltest"
	"github.com/parallax/parallax/session/model/offline"
)

// yours lists what the manual leaves to its reader, each with the shell words that stand for it here.
var yours = []struct {
	written *regexp.Regexp
	stands  string
}{
	{regexp.MustCompile(`\bFILE\b|transcripts/SESSION\.jsonl`), `"$(parallax ask "Is SAML supported?" >/dev/null; parallax export --format jsonl)"`},
	{regexp.MustCompile(`\bHASH\b`), `"$(parallax audit --verify | grep -oE '[0-9a-f]{64}')"`},
	{regexp.MustCompile(`\b[0-9a-f]{16}\b`), `"$(parallax -c orbit call delete_ticket '{"ticket_id":"T-001"}' --role writer --json | grep -oE '"id":"[0-9a-f]{16}' | cut -c7- | head -1)" -c orbit`},
	{regexp.MustCompile(`\bOPENAI_BASE_URL=\S+|\bANTHROPIC_API_KEY=…`), ``}, // the seat's own stand
	{regexp.MustCompile(`-c parallax\.yaml`), `-c "$(ls parallax.yaml 2>/dev/null || echo orbit)"`},
	{regexp.MustCompile(`http://localhost:4318`), `"$OLLAMA_HOST"`},
}

var (
	statedStatus = regexp.MustCompile(`# .*exit status (\d)`)
	// slow finds a command that takes seconds. The quick form runs only those whose output the manual gives.
	slow = regexp.MustCompile(`parallax (-c \S+ )?(eval|review)\b`)
	// serving finds a command that serves until it is ended.
	serving = regexp.MustCompile(`--http `)
	// elsewhere finds a command that needs a browser, a host that is not the test's, or the tracker's servers. It is only parsed.
	elsewhere = regexp.MustCompile(`parallax login\b|https://|/path/to/|-c tracker/`)
)

func TestEveryCommandInTheManualRuns(t *testing.T) {
	t.Parallel()
	for name, page := range manual(t) {
		parts := []string{page}
		if name == acceptance {
			parts = strings.Split(page, "\n## ")
		}
		for _, part := range parts {
			if strings.Count(part, "\n```")%2 != 0 {
				t.Errorf("%s: a block is not closed, or has a heading in it, so its commands would not run:\n%.200s", name, part)
			}
			if steps := steps(part); len(steps) > 0 {
				t.Run(filepath.Base(name), func(t *testing.T) { follow(reader(t), steps) })
			}
		}
	}
}

// readersPython runs the reader's agent program and its server, which keeps its tickets in data unless the workspace names their file.
const readersPython = `#!/bin/sh
[ "$1" = mcp_server.py ] && exec parallax serve orbit --state "${2:-.}"
MCP_COMMAND="python mcp_server.py $(grep -sq tickets.json parallax.yaml || echo data)" exec agent-program "$@"
`

// reader is a seat with what the manual takes for granted: other hosts' configs, the repository's traces, npx and models.
func reader(t *testing.T) *seat {
	s := newSeat(t)
	bin, models := t.TempDir(), httptest.NewServer(modeltest.Handler(modeltest.Play(offline.New())))
	t.Cleanup(models.Close)
	s.env = append(s.env, "PATH="+bin+":"+os.Getenv("PATH"), "OTEL_SDK_DISABLED=true")
	for name, value := range modeltest.Env(models.URL) {
		s.env = append(s.env, name+"="+value)
	}
	err := errors.Join(
		os.WriteFile(filepath.Join(bin, "npx"), []byte("#!/bin/sh\nexec stand-in filesystem\n"), 0o700), //nolint:gosec // It is a program.
		os.WriteFile(filepath.Join(bin, "python"), []byte(readersPython), 0o700),                        //nolint:gosec // It is a program.
		os.WriteFile(filepath.Join(s.dir, "mcp_server.py"), nil, 0o600),
		os.CopyFS(filepath.Join(s.dir, "session/evidence/classify/testdata"), os.DirFS("../../session/evidence/classify/testdata")),
		os.Mkdir(filepath.Join(s.dir, ".vscode"), 0o700),
		os.Mkdir(filepath.Join(s.dir, "data"), 0o700),
	)
	if err != nil {
		t.Fatal(err)
	}
	s.write(".vscode/mcp.json", `{"servers": {"echo": {"command": "echo-server"}}}`)
	s.write("mcp.json", `{"mcpServers": {"tickets": {"command": "python", "args": ["mcp_server.py", "data"], "env": {"MCP_AGENT_ROLE": "writer"}}}}`)
	s.write("claude_desktop_config.json", `{"mcpServers": {"echo": {"command": "echo-server"}}}`)
	return s
}

func follow(s *seat, steps []step) {
	var port string // stands for 8080, once a server listens there
	for _, step := range steps {
		if step.file != "" {
			s.write(step.file, step.content)
			continue
		}
		script := step.command
		if serving.MatchString(script) && !elsewhere.MatchString(script) {
			port = s.leaveRunning(script)
			continue
		}
		for _, value := range yours {
			script = value.written.ReplaceAllLiteralString(script, value.stands)
		}
		script = strings.ReplaceAll(script, "8080", port)
		if elsewhere.MatchString(script) || soak.Size(0, 1) == 0 && slow.MatchString(script) && step.prints == nil {
			s.expect(`parallax() { parse-only "$@"; }; `+script, 0, nil)
			continue
		}
		status := 0
		if stated := statedStatus.FindStringSubmatch(script); stated != nil {
			status, _ = strconv.Atoi(stated[1])
		}
		s.expect(script, status, step.prints)
	}
}

func (s *seat) expect(script string, status int, prints []string) {
	cmd := s.shell(script)
	out, _ := cmd.CombinedOutput() // the status says how it ended
	switch got := cmd.ProcessState.ExitCode(); {
	case strings.Contains(string(out), "the workbench needs a terminal"): // which is said only once all else is in order
	case got == 127 && strings.Contains(script, "curl "):
		s.t.Log("not run, for want of curl or jq:", script)
	case got != status:
		s.t.Errorf("%s\nexited with %d, want %d:\n%s", script, got, status, out)
	case printed(string(out), prints) != "":
		s.t.Errorf("%s\ndid not print %q:\n%s", script, printed(string(out), prints), out)
	}
}

// leaveRunning starts a server on a port of the system's choosing, and returns that port. It ends with the test.
func (s *seat) leaveRunning(script string) (port string) {
	cmd := s.shell("exec 2>&1; exec " + strings.ReplaceAll(script, "8080", "0"))
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		s.t.Fatalf("%s did not start: %v", script, err)
	}
	s.t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context kills it
	var said strings.Builder
	for lines := bufio.NewScanner(out); lines.Scan(); said.WriteString(lines.Text()) {
		if address := regexp.MustCompile(`http://127\.0\.0\.1:(\d+)`).FindStringSubmatch(lines.Text()); address != nil {
			return address[1]
		}
	}
	s.t.Fatalf("%s ended, saying: %s", script, &said)
	return ""
}

func TestThePageOfCommandsLacksNone(t *testing.T) {
	t.Parallel()
	page, root := manual(t)["../../docs/commands.md"], new(app).rootCommand()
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

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	t.Parallel()
	for path, page := range manual(t) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(page, -1) {
			target, anchor := filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path))), link[2]
			_, err := os.Stat(target)
			if err != nil || anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s: %s leads nowhere", path, link[0][1:])
			}
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(t *testing.T, path string) (names []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose := regexp.MustCompile("(?ms)^```.*?^```").ReplaceAllString(strings.ToLower(string(text)), "")
	punctuation := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(prose, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(heading[1], ""), " ", "-"))
	}
	return names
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
