//go:build linux

package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/parallax/parallax/mcpconn"
)

const request = "Create a ticket: the SSO docs omit SCIM limits."

// command runs in the peers' folder, with a home of its own and nothing of the caller's environment but the path.
func (b *bench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = b.dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + b.at("home"), "TERM=xterm-256color", "LANG=C.UTF-8",
		"OPENAI_BASE_URL=" + b.url, "OPENAI_API_KEY=for-the-mock", "AWS_EC2_METADATA_DISABLED=true",
		"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1",
	}
	return cmd
}

func (b *bench) parallax(args ...string) *exec.Cmd {
	return b.command(b.at("bin", "parallax"), append([]string{"--model", "openai:mock"}, args...)...)
}

func (b *bench) node(program string, args ...string) *exec.Cmd {
	return b.command(b.at("node_modules", ".bin", program), args...)
}

// fresh removes what earlier runs have stored.
func (b *bench) fresh() {
	check(os.RemoveAll(b.at("home")))
	check(os.RemoveAll(b.at("tickets.txt")))
	check(os.MkdirAll(b.at("home"), 0o700))
}

// usage is a command's median wall time, and the median peak memory of its largest process.
type usage struct{ millis, mebibytes float64 }

// contender is a command, and what it prints when it has done the work.
type contender struct {
	start func() *exec.Cmd
	done  string
}

// race runs the contenders in turn, so that a change in the machine's load meets them all. The first round only warms up.
func (b *bench) race(rounds int, contenders ...contender) []usage {
	b.fresh()
	times, peaks := make([][]float64, len(contenders)), make([][]float64, len(contenders))
	for range rounds + 1 {
		for i, c := range contenders {
			cmd, started := c.start(), time.Now()
			out, err := cmd.CombinedOutput()
			times[i] = append(times[i], mcpconn.Millis(started))
			if err != nil || !bytes.Contains(out, []byte(c.done)) {
				log.Fatalf("%s did not print %q (%v):\n%s", cmd, c.done, err, out)
			}
			peaks[i] = append(peaks[i], float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
		}
	}
	usages := make([]usage, len(contenders))
	for i := range usages {
		usages[i] = usage{median(times[i][1:]), median(peaks[i][1:])}
	}
	return usages
}

func (b *bench) coldRequest() []row {
	u := b.race(11,
		contender{func() *exec.Cmd { return b.parallax("ask", request) }, "✓ allowed"},
		contender{func() *exec.Cmd { return b.parallax("-c", "orbit", "ask", request) }, "✓ allowed"},
		contender{func() *exec.Cmd { return b.command("node", "langgraph.mjs", "turns", "1") }, "ms "},
		contender{func() *exec.Cmd { return b.command(b.at("venv", "bin", "python"), "lab.py") }, "Created the ticket."},
	)
	return []row{
		{"Cold routed request", "LangGraph JS", "ms", u[0].millis, u[2].millis, 20},
		{"The same on Orbit", "LangGraph JS", "ms", u[1].millis, u[2].millis, 10},
		{"Its largest process", "LangGraph JS", "MiB", u[0].mebibytes, u[2].mebibytes, 3},
		{"Cold routed request", "LangGraph Python", "ms", u[0].millis, u[3].millis, 0},
	}
}

func (b *bench) coldCall() []row {
	call := func(workspace string) func() *exec.Cmd {
		return func() *exec.Cmd { return b.parallax("-c", workspace, "call", "search_docs", `{"query":"SAML"}`) }
	}
	u := b.race(11,
		contender{call("parallax.yaml"), "Nothing on SAML"},
		contender{call("orbit"), "SAML 2.0"},
		contender{func() *exec.Cmd {
			return b.node("mcp-inspector", "--cli", b.at("bin", "desk"), "--method", "tools/call", "--tool-name", "search_docs", "--tool-arg", "query=SAML")
		}, "Nothing on SAML"},
	)
	return []row{
		{"Cold `tools/call`", "MCP Inspector", "ms", u[0].millis, u[2].millis, 12},
		{"The same on Orbit", "MCP Inspector", "ms", u[1].millis, u[2].millis, 7},
	}
}

func (b *bench) evals() []row {
	var ours, theirs strings.Builder
	ours.WriteString("version: 1\ncases:\n")
	theirs.WriteString("prompts: ['{{ask}}']\nproviders: ['openai:chat:mock']\ntests:\n")
	for i := range 100 {
		fmt.Fprintf(&ours, "  - {name: case-%d, ask: Hello %d, agent: docs_agent, expect: {answer: {contains: created}}}\n", i, i)
		fmt.Fprintf(&theirs, "  - {vars: {ask: Hello %d}, assert: [{type: contains, value: created}]}\n", i)
	}
	check(os.WriteFile(filepath.Join(b.dir, "parallax.evals.yaml"), []byte(ours.String()), 0o600))
	check(os.WriteFile(filepath.Join(b.dir, "promptfooconfig.yaml"), []byte(theirs.String()), 0o600))
	u := b.race(5,
		contender{func() *exec.Cmd { return b.parallax("eval") }, "100"},
		contender{func() *exec.Cmd { return b.node("promptfoo", "eval", "--no-cache", "--no-table") }, "100 passed"},
	)
	return []row{{"100 trivial eval cases", "promptfoo", "ms", u[0].millis, u[1].millis, 10}}
}
