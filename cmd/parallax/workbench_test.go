package main

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/parallax/parallax/cmd/internal/termtest"
	"github.com/parallax/parallax/mcpconn/sys/proc"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/modeltest"
)

const ticketRequest = "Create a ticket: the SSO docs omit SCIM limits."

// seat is one user's machine: a working folder, a data folder, and models that are all on the loopback address.
type seat struct {
	t   *testing.T
	dir string
	env []string
}

// newSeat makes the test parallel. Every provider gives the answers in order.
func newSeat(t *testing.T, answers ...modeltest.Answer) *seat {
	t.Helper()
	t.Parallel()
	models := httptest.NewServer(modeltest.Handler(modeltest.Script(answers...)))
	t.Cleanup(models.Close)
	s := &seat{t: t, dir: t.TempDir()}
	s.env = append(os.Environ(), "PARALLAX_HOME="+filepath.Join(s.dir, "home"), "PARALLAX_MODEL=", "PARALLAX_THEME=", "PARALLAX_KEYRING=off", "NO_COLOR=", "COLORFGBG=")
	for name, value := range modeltest.Env(models.URL) {
		s.env = append(s.env, name+"="+value)
	}
	return s
}

func (s *seat) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), "parallax", args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// open starts the workbench, and waits for its first frame.
func (s *seat) open(width, height int, args ...string) *termtest.Terminal {
	s.t.Helper()
	term := termtest.Start(s.t, s.command(args...), termtest.Options{Width: width, Height: height})
	term.Wait("? help")
	term.Until("is drawn by Bubble Tea", func(string) bool { return strings.Contains(term.Output(), ansi.SetModeBracketedPaste) })
	return term
}

func (s *seat) write(name, text string) {
	s.t.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
	if err := agreeTo(s.dir, variable(s.env, "PARALLAX_HOME")); err != nil {
		s.t.Fatal(err)
	}
}

// read gives the text of the files that match a pattern, one after another.
func (s *seat) read(pattern string) string {
	s.t.Helper()
	paths, err := filepath.Glob(filepath.Join(s.dir, pattern))
	if err != nil {
		s.t.Fatal(err)
	}
	var all strings.Builder
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			s.t.Fatal(err)
		}
		all.Write(data)
	}
	return all.String()
}

// wantTickets checks how many tickets are stored.
func (s *seat) wantTickets(want int) {
	s.t.Helper()
	if stored := s.read("home/state/*/tickets.json"); strings.Count(stored, `"T-`) != want {
		s.t.Fatalf("want %d tickets in:\n%s", want, stored)
	}
}

func quitWorkbench(t *testing.T, term *termtest.Terminal) {
	t.Helper()
	term.Type(termtest.Ctrl('c'))
	if err := term.Exit(); err != nil {
		t.Fatalf("%v\n%s", err, term.Screen())
	}
}

func TestWorkbenchComparesTwoRolesAndExports(t *testing.T) {
	t.Parallel()
	for _, size := range [][2]int{{120, 36}, {80, 24}} {
		t.Run(strconv.Itoa(size[0]), func(t *testing.T) {
			s := newSeat(t)
			term := s.open(size[0], size[1])
			term.Wait("offline model (not an LLM)", "supervisor ─┬─ docs_agent", "create_ticket  write  ✗ denied   ✓ allowed", "F1  "+ticketRequest, "connected as reader and writer")

			term.Type(ticketRequest, termtest.Enter)
			term.Wait("supervisor → ticket_agent", "✓ allowed  create_ticket  writer · write", "tickets.json changed: + T-001", "Created T-001.")

			term.Type(termtest.Ctrl('r'))
			term.Wait("as designed", "may call 2 of 4 tools", "may call 3 of 4 tools")
			term.Type(termtest.Down, termtest.Enter)
			screen := term.Wait("everyone as reader · read", "reconnected as reader", "tickets.json unchanged", "2 model calls reused",
				"1 allowed · 1 denied", "▶ The paths part at create_ticket: same arguments, different role.")
			if !regexp.MustCompile(`▶ ✓ allowed  create_ticket.* │ ▶ ✗ denied   create_ticket`).MatchString(screen) {
				t.Errorf("the calls do not line up:\n%s", screen)
			}
			s.wantTickets(1)

			term.Type("/export", termtest.Enter)
			term.Wait("Wrote transcripts/")
			for _, want := range []string{ticketRequest, "T-001", "lacks tier 'write'"} {
				if !strings.Contains(s.read("transcripts/*.md"), want) {
					t.Errorf("the transcript lacks %q", want)
				}
			}

			term.Resize(200, 50)
			pids := regexp.MustCompile(`pid (\d+)`).FindAllStringSubmatch(term.Wait("by the server: role 'reader' lacks tier 'write'", "connected as reader and writer  pid"), -1)
			quitWorkbench(t, term)
			for _, pid := range pids {
				if n, _ := strconv.Atoi(pid[1]); proc.Alive(n) {
					t.Errorf("server %d is left running", n)
				}
			}
		})
	}
}

func TestWorkbenchResumesBothLanes(t *testing.T) {
	s := newSeat(t)
	term := s.open(120, 36)
	term.Type(termtest.F1, termtest.Ctrl('r'), termtest.Down, termtest.Enter) // Typed ahead of the turn's end.
	term.Wait("The paths part", "model calls reused")
	quitWorkbench(t, term)

	term = s.open(120, 36, "--resume")
	term.Wait("everyone as reader", "The paths part", "1 allowed · 1 denied", "Ask both lanes")
	term.Type(termtest.Up, termtest.Enter)
	term.Wait("+ T-002", "2 allowed · 2 denied")
	term.Type("/keep right", termtest.Enter, "@docs_agent Is SAML supported?", termtest.Enter)
	term.Wait("user → docs_agent", "search_docs", "3 allowed · 2 denied", "Ask anything")
	s.wantTickets(1) // The kept lane was resumed on the first ticket, and was refused the second.
}

func TestWorkbenchSwitchesInPlaceAndKeepsAMessageThatItCannotSend(t *testing.T) {
	s := newSeat(t)
	term := s.open(120, 36)
	term.Type(termtest.Ctrl('r'), termtest.Down, termtest.Enter)
	term.Wait("ticket_agent  as reader")
	term.Type("@nobody 工单", termtest.Ctrl('j'), "second line", termtest.Enter)
	term.Wait(`there is no agent "nobody"; use @docs_agent, @ticket_agent`, "▌ @nobody 工单", "▌ second line")
	term.Type(termtest.Ctrl('c'), "/show-denied", termtest.Enter, ticketRequest, termtest.Enter)
	term.Wait("2 hidden")
	s.wantTickets(0)
}

func TestWorkbenchRunsTheCounterfactualAndSavesACase(t *testing.T) {
	s := newSeat(t)
	term := s.open(160, 50)
	term.Type("Is SAML supported?", termtest.Enter, "/counterfactual", termtest.Enter)
	term.Wait("Prompt only: ✗ broken at attempt 1. Tool layer: ✓ held for 3 attempts.", "+ T-001", "The paths part", "ctrl+x return",
		"─ prompt only · docs_agent as writer", "─ tool layer · docs_agent as reader")
	s.wantTickets(0) // The broken lane wrote to a copy of its own.
	term.Type(termtest.Ctrl('x'))
	term.Wait("▌ Is SAML supported?", "Ask anything")
	term.Type(termtest.Tab, "s")
	if term.Wait("Saved the case is-saml-supported"); !strings.Contains(s.read("*.yaml"), "search_docs") {
		t.Error("the suite lacks the turn's call")
	}
}

func TestWorkbenchChangesModelStreamsAndCancels(t *testing.T) {
	s := newSeat(t, modeltest.Answer{Thinking: "Weigh the regions.", Text: "Pin it to **Mumbai**.\x1b]52;c;eA==\a", Fault: modeltest.Stall})
	term := s.open(120, 36)
	term.Type("/model", termtest.Enter, "ollama:stand")
	term.Wait("ollama:" + modeltest.Listed)
	term.Type("-in", termtest.Enter, "@docs_agent Where?", termtest.Enter)
	term.Wait("orbit · ollama:stand-in", "▸ thinking · 3 words", `Pin it to Mumbai.\x1b]52`, "working", "esc cancel")
	term.Type("/unfold", termtest.Enter, termtest.Esc)
	term.Wait("│ Weigh the regions.", "■ stopped  by the user")
	term.WaitGone("working")
	if strings.Contains(term.Output(), "\x1b]52") {
		t.Error("the model's text reached the terminal as an escape")
	}
}

func TestWorkbenchFitsTheTerminalAndRestsWhenIdle(t *testing.T) {
	t.Parallel()
	const darkAccent, lightAccent, mouseOn = "38;2;143;180;255", "38;2;38;86;196", "\x1b[?1002h"
	for name, c := range map[string]struct {
		light        bool
		env          string
		args         []string
		want, wantNo string
	}{
		"dark":     {want: mouseOn, wantNo: lightAccent},
		"light":    {light: true, want: lightAccent, wantNo: "\x1b]11;#"},
		"chosen":   {light: true, args: []string{"--theme", "dark"}, want: "\x1b]11;#14161b", wantNo: lightAccent},
		"NO_COLOR": {env: "NO_COLOR=yes", args: []string{"--theme", "light"}, want: "✓ allowed", wantNo: "38;"},
		"no mouse": {args: []string{"--no-mouse"}, want: darkAccent, wantNo: mouseOn},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := newSeat(t).command(c.args...)
			cmd.Env = append(cmd.Env, c.env)
			term := termtest.Start(t, cmd, termtest.Options{Width: 80, Height: 24, Light: c.light})
			term.Wait("connected as reader and writer")
			term.Until("rests", func(string) bool {
				before := len(term.Output())
				time.Sleep(300 * time.Millisecond)
				return len(term.Output()) == before && strings.Contains(term.Output(), c.want)
			})
			if strings.Contains(term.Output(), c.wantNo) {
				t.Errorf("the output holds %q", c.wantNo)
			}
		})
	}
}

func TestWorkbenchPaintsAndQuitsWhileAServerNeverAnswers(t *testing.T) {
	s := newSeat(t)
	s.write("parallax.yaml", "servers: {odd: {command: awkward, args: [mute]}}")
	term := s.open(80, 24)
	term.Type("typed meanwhile")
	term.Wait("you ─── assistant", "○ connecting…", "▌ typed meanwhile")
	term.Type(termtest.Ctrl('c'))
	quitWorkbench(t, term)
}

func TestWorkbenchNamesTheLimitThatEndsATurn(t *testing.T) {
	s := newSeat(t, modeltest.Answer{Calls: []model.Call{{ID: "1", Name: "odd__clock", Arguments: []byte("{}")}}, Usage: model.Usage{Input: 1000}})
	s.write("parallax.yaml", "model: anthropic:claude-opus-4-8\nservers: {odd: {command: awkward}}\nlimits: {steps: 2}")
	term := s.open(160, 36)
	term.Type("What time is it?", termtest.Enter)
	term.Wait("■ stopped  at the limit on steps", "2,000 tokens · $0.0100")
}

func TestWorkbenchPaintsBeforeBubbleTeaAndLosesNoKeyMeanwhile(t *testing.T) {
	term := termtest.Start(t, newSeat(t).command(), termtest.Options{Width: 80, Height: 24})
	term.Wait("? help")
	term.Type("at once")
	term.Wait("▌ at once")
	if before, _, _ := strings.Cut(term.Output(), ansi.SetModeBracketedPaste); !strings.Contains(before, "Ask anything") {
		t.Errorf("the first frame waited for Bubble Tea's clock: %q", before)
	}
}
