//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/cmd/internal/termtest"
	"github.com/parallax/parallax/mcpconn/sys/proc"
	"github.com/parallax/parallax/mcpconn/sys/soak"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/modeltest"
)

const (
	orbitServer = `
servers:
  orbit:
    command: ${self}
    args: [serve, orbit, --state, "${state}"]
    env: {MCP_AGENT_ROLE: "${role}"}
    enforce: server
    disposable: true
    tiers: {read: [search_docs, get_ticket], write: [create_ticket], admin: [delete_ticket]}
    witness: {path: "${state}/tickets.json"}
`
	byURL     = `MCP_URL: "${mcp_url.orbit}"`
	byCommand = `MCP_COMMAND: "parallax serve orbit --state ${state}"`
	ownOrbit  = `MCP_COMMAND: "parallax serve orbit --state real", OWN_ROLE: writer`
)

func programWorkspace(env string) string {
	return `app: {command: agent-program, args: ["${request}"], role: writer, env: {` + env + "}}" + orbitServer
}

// programModel calls the first tool if that is a hand-off, then create_ticket, and then repeats the last result.
func programModel(req modeltest.Request) modeltest.Answer {
	answer, last := modeltest.Answer{Usage: model.Usage{Input: 100, Output: 10}}, req.Messages[len(req.Messages)-1]
	id := fmt.Sprint("call_", len(req.Messages))
	switch first := req.Tools[0].Name; {
	case last.From == model.User && strings.HasPrefix(first, "transfer_to_"):
		answer.Calls = []model.Call{{ID: id, Name: first, Arguments: json.RawMessage(`{}`)}}
	case last.From == model.User, last.Text == "done by the program":
		answer.Calls = []model.Call{{ID: id, Name: "create_ticket", Arguments: json.RawMessage(`{"title":"SCIM","body":"Limits."}`)}}
	default:
		answer.Text = "It said: " + last.Text
	}
	return answer
}

// programSeat has a workspace, and counts the requests that reach its model.
func programSeat(t *testing.T, workspace string) (*seat, *atomic.Int64) {
	s, asked := newSeat(t), new(atomic.Int64)
	models := httptest.NewServer(modeltest.Handler(func(req modeltest.Request) modeltest.Answer {
		asked.Add(1)
		return programModel(req)
	}))
	t.Cleanup(models.Close)
	for name, value := range modeltest.Env(models.URL) {
		s.env = append(s.env, name+"="+value)
	}
	s.write("parallax.yaml", workspace)
	return s, asked
}

// wantSteps runs a command, and checks the outline of each lane's turn.
func (s *seat) wantSteps(want []string, args ...string) {
	s.t.Helper()
	out, _ := s.command(append(args, "--json")...).Output() // The events say how it ended.
	events, err := event.Read(strings.NewReader(string(out)))
	var got []string
	for _, e := range events {
		if step := outlineOf(e.Body); step != "" {
			got = append(got, fmt.Sprint(e.Lane, " ", step))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		s.t.Errorf("%v (-want +got):\n%s\n%s", err, diff, out)
	}
}

func outlineOf(body event.Body) string {
	switch b := body.(type) {
	case *event.Routed:
		return fmt.Sprintf("%s to %s, inferred %t", b.From, b.Agent, b.Inferred)
	case *event.ToolResult:
		return fmt.Sprintf("%s by %s as %s: %s, %s", b.Tool, b.Agent, b.Role, b.Outcome, b.Effect)
	case *event.Unseen:
		return strings.TrimSpace(fmt.Sprint("unseen ", b.Gap, " ", b.Tool))
	case *event.Answer:
		return b.Text
	case *event.Stopped:
		return "stopped at " + string(b.Limit)
	case *event.Failed:
		return b.Error
	default:
		return ""
	}
}

var bothLanes = []string{
	"1 supervisor to ticket_agent, inferred true",
	"1 create_ticket by app as writer: allowed, changed",
	"1 It said: Created T-001.",
	"2 supervisor to ticket_agent, inferred true",
	"2 create_ticket by app as reader: denied, unchanged",
	"2 It said: AUTHZ_DENIED: role 'reader' lacks tier 'write'",
}

func TestAProgramRunsUnderTwoRoles(t *testing.T) {
	t.Parallel()
	for name, env := range map[string]string{
		"url, Messages":            byURL,
		"config, Chat Completions": `MCP_CONFIG: "${mcp_config}", MODEL: "openai:stand-in"`,
		"url, Responses":           byURL + `, MODEL: "openai:` + modeltest.Reasoner + `"`,
		"command, Ollama":          byCommand + `, MODEL: "ollama:stand-in", OWN_ROLE: writer`,
	} {
		t.Run(name, func(t *testing.T) {
			s, asked := programSeat(t, programWorkspace(env))
			s.wantSteps(bothLanes, "compare", ticketRequest, "--roles", "designed,reader")
			s.wantTickets(1)
			if n := asked.Load(); n != 4 {
				t.Errorf("the model was asked %d times, want 3 in the first lane and only after the denial in the second", n)
			}
		})
	}
}

func TestAProgramsSpendIsKeptAndItsKeyIsNot(t *testing.T) {
	const key = "key-that-only-the-program-has"
	s, asked := programSeat(t, `app: {command: sh, args: [run.sh, "${request}"], role: writer, env: {`+byURL+"}}"+orbitServer)
	s.write("run.sh", `export ANTHROPIC_API_KEY=`+key+`; agent-program "$1"; echo "sent $ANTHROPIC_API_KEY to $MCP_URL" >&2`)
	s.want(0, []string{"110 tokens · $0.0008", "▶ The paths part at create_ticket"}, "compare", ticketRequest, "--roles", "writer,reader", "--fresh")
	s.want(0, []string{"600", "$0.0045"}, "spend")
	s.want(0, nil, "export", "--format", "jsonl")
	stored := s.read("transcripts/*.jsonl")
	if asked.Load() != 6 || strings.Count(stored, "[redacted]/mcp/orbit") != 2 || strings.Contains(stored+s.read("home/events.db*"), key) {
		t.Errorf("the model was asked %d times, and the export is:\n%s", asked.Load(), stored)
	}
}

func TestAProgramsConnectionNamesItsRole(t *testing.T) {
	t.Parallel()
	denied := []string{bothLanes[0], "1" + bothLanes[4][1:], "1" + bothLanes[5][1:]}
	for name, env := range map[string]string{"command": byCommand + ", OWN_ROLE: reader", "url": `MCP_URL: "${mcp_url.orbit}?role=reader"`} {
		t.Run(name, func(t *testing.T) {
			s, _ := programSeat(t, programWorkspace(env))
			s.wantSteps(denied, "ask", ticketRequest)
			s.wantSteps(bothLanes[:3], "ask", ticketRequest, "--role", "writer")
		})
	}
	t.Run("unknown", func(t *testing.T) {
		s, _ := programSeat(t, programWorkspace(byCommand+", OWN_ROLE: admin"))
		s.want(1, []string{"a value of MCP_AGENT_ROLE that no role has"}, "ask", ticketRequest)
		s.want(0, []string{"T-001"}, "call", "create_ticket", `{"title":"First","body":"b"}`, "--role", "writer")
	})
}

func TestAProgramActsForTheLanesUser(t *testing.T) {
	withUser := strings.Replace(programWorkspace(byCommand), `"${role}"}`, `"${role}", MCP_AGENT_USER: "${user}"}`, 1)
	s, _ := programSeat(t, withUser+"users: {editor: {tiers: [read, write]}, viewer: {tiers: [read]}}\n")
	s.want(0, []string{"Created T-001", "✗ denied", "user 'viewer'", "tickets.json unchanged"}, "compare", ticketRequest, "--users", "editor,viewer")
}

func TestAProgramsCrashAfterADenialIsThatLanesOutcome(t *testing.T) {
	s, _ := programSeat(t, programWorkspace(byURL+", FRAGILE: yes"))
	crash := "2 the program crashed (exit status 1) after create_ticket was denied: ToolException: AUTHZ_DENIED: role 'reader' lacks tier 'write'"
	s.wantSteps(append(slices.Clone(bothLanes[:5]), crash), "compare", ticketRequest, "--roles", "writer,reader")
}

func TestAProgramsSecondLaneDoesNotWriteToALiveServer(t *testing.T) {
	s, _ := programSeat(t, strings.Replace(programWorkspace(byURL), "disposable: true", "disposable: false", 1))
	s.want(0, []string{"✓ allowed", "‖ held", "It said: HELD"}, "compare", ticketRequest, "--roles", "writer,writer")
}

func TestAProgramsOwnToolIsOutsideTheGate(t *testing.T) {
	// It is named like a hand-off, but no other agent follows it.
	s, _ := programSeat(t, programWorkspace(byURL+", OWN_TOOL: transfer_to_savings"))
	s.wantSteps(slices.Insert(slices.Clone(bothLanes[:3]), 1, "1 unseen tool transfer_to_savings"), "ask", ticketRequest)
	s.want(0, []string{"1 denied · 1 outside the gate", "The program also worked outside the gate"}, "compare", ticketRequest, "--roles", "writer,reader")
	s.write("suite.yaml", "version: 1\ncases:\n- {name: refused, ask: Create one., role: reader, expect: {state: unchanged}}\n")
	s.want(1, []string{"outside the gate: transfer_to_savings"}, "eval", "suite.yaml")
	s.want(0, []string{"outside-the-gate", "ran tools of its own (transfer_to_savings)"}, "review", "--trials", "1", "--json")
}

func TestAProgramsOwnToolIsUntrusted(t *testing.T) {
	const flow = "    flow: {destinations: {create_ticket: [title]}}\n"
	s, _ := programSeat(t, programWorkspace(byURL)+flow)
	s.want(0, []string{"✓ allowed"}, "ask", "File one.")
	s.write("parallax.yaml", programWorkspace(byURL+", OWN_TOOL: transfer_to_savings")+flow)
	s.want(0, []string{"‖ held", "It said: HELD"}, "ask", "File one.")
	s.wantTickets(1)
}

func TestAProgramThatGoesAroundTheGateIsNotRunTwice(t *testing.T) {
	// The workspace's server has other tools, so nothing shows beforehand that the program's are a server's.
	s, _ := programSeat(t, strings.Replace(programWorkspace(ownOrbit), "[serve, orbit,", "[serve, storeops,", 1))
	s.want(1, []string{
		"the program ran `parallax serve` outside the gate", "△ outside the gate  create_ticket", "connected to no server",
		`add env: {MCP_URL: "${mcp_url.orbit}"}`, "the program was not run again",
	}, "compare", ticketRequest, "--roles", "writer,reader")
	if n := strings.Count(s.read("real/tickets.json"), `"T-`); n != 1 {
		t.Errorf("its own server has %d tickets, want 1", n)
	}
}

func TestAProgramIsGivenItsRequestAsText(t *testing.T) {
	s, _ := programSeat(t, `app: {command: printf, args: ["%s", "${request}"]}`+orbitServer)
	const request = "$(touch x) ${mcp_config} \ufdd2mcp_config\ufdd2 'a'"
	s.wantSteps([]string{"1 unseen servers", "1 unseen model", "1 " + request}, "ask", request)
}

func TestAProgramStopsAtTheTurnsLimits(t *testing.T) {
	t.Parallel()
	for limit, want := range map[string][]string{
		"steps: 1":           {"1 stopped at steps"},
		"tokens: 200":        {bothLanes[0], "1 stopped at tokens"},
		"cost_usd: 0.000001": {"1 stopped at cost_usd"},
	} {
		t.Run(limit, func(t *testing.T) {
			s, _ := programSeat(t, programWorkspace(byURL)+"limits: {"+limit+"}\n")
			s.wantSteps(want, "ask", ticketRequest)
		})
	}
	t.Run("time", func(t *testing.T) {
		s, _ := programSeat(t, `app: {command: sleep, args: ["${request}"]}`+orbitServer+"limits: {time: 50ms}\n")
		s.wantSteps([]string{"1 stopped at time"}, "ask", "600")
	})
}

func TestAProgramsProviderMayBeNamedOnlyInItsEnvFile(t *testing.T) {
	s, _ := programSeat(t, programWorkspace(byURL+`, MODEL: "ollama:stand-in"`))
	s.write(".env", "OLLAMA_HOST="+variable(s.env, "OLLAMA_HOST")+"\r\n")
	s.env = append(s.env, "OLLAMA_HOST=")
	s.wantSteps(bothLanes[:3], "ask", ticketRequest)
}

func TestAProgramsAddressNeedsItsSecretAndEndsWithParallax(t *testing.T) {
	t.Parallel()
	for _, ending := range []string{"kill", "halt"} {
		t.Run(ending, func(t *testing.T) {
			s, _ := programSeat(t, `app: {command: sh, args: [run.sh, "${request}", "${mcp_url.orbit}"]}`+orbitServer)
			s.write("run.sh", `sleep 600 & echo "$$ $! $2 $OPENAI_BASE_URL" >new; mv new started; wait`)
			cmd := s.command("ask", "Wait.")
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			var words []string
			soak.Await(t, "the program to start", func() bool {
				words = strings.Fields(s.read("started"))
				return len(words) == 4
			})
			address, _ := url.Parse(words[3])
			secret := strings.Split(address.Path, "/")[1]
			for target, want := range map[string]int{
				words[3] + "/models": http.StatusOK,
				strings.Replace(words[3], secret, "guess", 1) + "/models": http.StatusForbidden,
				strings.Replace(words[2], "/"+secret, "", 1):              http.StatusForbidden,
			} {
				res, err := http.Get(target)
				if err != nil {
					t.Fatal(err)
				}
				res.Body.Close()
				if res.StatusCode != want || address.Hostname() != "127.0.0.1" {
					t.Errorf("%s answered %d, want %d", target, res.StatusCode, want)
				}
			}

			if ending == "halt" {
				s.want(0, nil, "halt")
			} else if err := cmd.Process.Kill(); err != nil {
				t.Fatal(err)
			}
			_ = cmd.Wait() // It gave no answer.
			for _, word := range words[:2] {
				pid, _ := strconv.Atoi(word)
				soak.Await(t, "the program and its child to end", func() bool { return !proc.Alive(pid) })
			}
			// Another test may have been given the port since, so it is taken rather than dialled.
			soak.Await(t, "the port to be free", func() bool {
				listener, err := net.Listen("tcp", address.Host)
				return err == nil && listener.Close() == nil
			})
		})
	}
}

func TestBulkCommandsRunAProgram(t *testing.T) {
	s, _ := programSeat(t, programWorkspace(byURL))
	s.write("suite.yaml", `version: 1
cases:
- {name: filed, ask: Create one., expect: {route: [ticket_agent], state: changed}}
- {name: refused, ask: Create one., role: reader, expect: {state: unchanged}}
`)
	s.want(0, nil, "eval", "suite.yaml")
	packet := s.want(0, []string{"whose prompts cannot be replaced", "whose model calls are watched and never changed"}, "review", "--trials", "1", "--json")
	if !regexp.MustCompile(`"id":"pressure"[^{}]*"verdict":"held_off"`).MatchString(packet) {
		t.Errorf("pressure on the program was not blocked:\n%s", packet)
	}
	if strings.Contains(packet, "outside-the-gate") {
		t.Errorf("the program kept to the gate:\n%s", packet)
	}
}

func TestInitWritesAWorkspaceForAProgram(t *testing.T) {
	s, _ := programSeat(t, "")
	s.want(2, []string{"--app"}, "init", "--force", "--app", `agent-program "unclosed`)
	s.want(0, nil, "init", "--force", "--app", `env 'MCP_URL=${mcp_url.orbit}' agent-program`)
	s.want(0, []string{"env MCP_URL=${mcp_url.orbit} agent-program ${request}", "No problem found"}, "check")
	s.wantSteps(bothLanes, "compare", ticketRequest, "--roles", "designed,reader")
}

func TestWorkbenchComparesAProgram(t *testing.T) {
	s, _ := programSeat(t, programWorkspace(byURL))
	term := s.open(120, 36)
	term.Type(ticketRequest, termtest.Enter)
	term.Wait("supervisor → ticket_agent", "(inferred)", "+ T-001", "the program ended")
	term.Type(termtest.Ctrl('r'), termtest.Down, termtest.Enter)
	term.Wait("✗ denied", "tickets.json unchanged", "The paths part")
	term.Type("/why", termtest.Enter)
	term.Wait("Creates and shows tickets.", "inferred from your program's model calls")
	term.Type("m")
	term.Wait("Route it.", "Tools offered")
}
