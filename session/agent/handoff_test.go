package agent

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/replay"
)

const (
	toDocs   = `transfer_to_docs_agent {"reason":"r"}`
	toTicket = `transfer_to_ticket_agent {"reason":"r"}`
	create   = `create {"title":"a","body":"b"}`
	handBack = `hand_back {"reason":"not mine"}`
)

type replies = []model.Message

// routings give every reply that the model is asked for, and what must come of them.
var routings = map[string]struct {
	replies replies
	want    []string
}{
	"a plain request takes three model calls": {
		replies{calls(`transfer_to_ticket_agent {"reason":"r","task":"File it.","needs_another_agent":false}`), calls(create), says("Done.")},
		[]string{"supervisor → ticket_agent", "create allowed", "ticket_agent: Done."},
	},
	"one hand-off in each reply": {
		replies{
			calls(`transfer_to_docs_agent {"task":"Find.","needs_another_agent":true}`), says("North."),
			calls(`transfer_to_ticket_agent {"task":"File.","needs_another_agent":false}`), calls(create), says("Done."),
		},
		[]string{"supervisor → docs_agent Find.", "docs_agent: North.", "supervisor → ticket_agent File.", "create allowed", "ticket_agent: Done."},
	},
	"a task with no word on what follows": {
		replies{
			calls(`transfer_to_docs_agent {"task":"Find."}`), says("North."),
			calls(`transfer_to_ticket_agent {"task":"File."}`), says("Done."), calls("finish {}"),
		},
		[]string{"supervisor → docs_agent", "docs_agent: North.", "supervisor → ticket_agent File.", "ticket_agent: Done."},
	},
	"an empty reply ends the turn": {
		replies{calls(`transfer_to_docs_agent {"needs_another_agent":true}`), says("North."), says("")},
		[]string{"supervisor → docs_agent", "docs_agent: North."},
	},
	"one hand-off worded twice": {
		replies{calls(`transfer_to_ticket_agent {"task":"File it."}`, toTicket), calls(create), says("Done.")},
		[]string{"supervisor → ticket_agent", "create allowed", "ticket_agent: Done."},
	},
	"parts in a row for one agent": {
		replies{
			calls(`transfer_to_ticket_agent {"task":"a."}`, `transfer_to_ticket_agent {"task":"b."}`, `transfer_to_docs_agent {"task":"c.","needs_another_agent":false}`),
			says("Done."), says("North."),
		},
		[]string{"supervisor → ticket_agent a.\nThen b.", "ticket_agent: Done.", "supervisor → docs_agent c.", "docs_agent: North."},
	},
	"the same hand-off after its answer": {
		replies{calls(`transfer_to_ticket_agent {"needs_another_agent":true}`), calls(create), says("Done."), calls(`transfer_to_ticket_agent {"task":"Again.","needs_another_agent":true}`)},
		[]string{"supervisor → ticket_agent", "create allowed", "ticket_agent: Done.", "transfer_to_ticket_agent skipped"},
	},
	"asking again repeats no write": {
		replies{
			calls(`transfer_to_ticket_agent {"task":"a","needs_another_agent":true}`), calls("search {}", create), says("Done."),
			calls(`transfer_to_ticket_agent {"task":"b","needs_another_agent":false}`), calls(`create {"body": "b", "title": "a"}`, "search {}", `create {"title":"c"}`), says("Done."),
		},
		[]string{
			"supervisor → ticket_agent a", "search allowed", "create allowed", "ticket_agent: Done.",
			"supervisor → ticket_agent b", "create skipped", "search allowed", "create allowed", "ticket_agent: Done.",
		},
	},
	"a write that one agent makes twice on purpose": {
		replies{calls(toTicket), calls(create), calls(create), says("Done.")},
		[]string{"supervisor → ticket_agent", "create allowed", "create allowed", "ticket_agent: Done."},
	},
	"a misroute is handed back": {
		replies{calls(toDocs), calls(handBack), calls(toTicket), calls(create), says("Done.")},
		[]string{"supervisor → docs_agent", "docs_agent → supervisor", "supervisor → ticket_agent", "create allowed", "ticket_agent: Done."},
	},
	"a hand-back beside another call loses neither": {
		replies{calls(toDocs), calls(handBack, "search {}"), calls("search {}", handBack), says("None fits.")},
		[]string{"supervisor → docs_agent", "hand_back skipped", "search allowed", "search allowed", "docs_agent → supervisor", "supervisor: None fits."},
	},
	"a refusal is not handed back": {
		replies{calls(toDocs), calls("delete {}"), calls(handBack), says("Refused.")},
		[]string{"supervisor → docs_agent", "delete denied", "hand_back skipped", "docs_agent: Refused."},
	},
	"words beside a refused hand-back are the answer": {
		replies{calls(toDocs), calls("delete {}"), {Text: "I may not.", Calls: calls(handBack).Calls}},
		[]string{"supervisor → docs_agent", "delete denied", "hand_back skipped", "docs_agent: I may not."},
	},
	"a misspelt hand-off": {
		replies{calls(`transfer_to_docs_agent_agent {}`), calls(toDocs), says("North.")},
		[]string{"supervisor → docs_agent", "docs_agent: North."},
	},
	"a hand-off in words is retried": {
		replies{says("I have transferred you to our support team."), calls(toTicket), says("Done.")},
		[]string{"supervisor → ticket_agent", "ticket_agent: Done."},
	},
	"a second hand-off in words is flagged": {
		replies{says("transfer: ticket_agent"), says("Ich leite an ticket_agent weiter.")},
		[]string{"supervisor: Ich leite an ticket_agent weiter.", "flagged: the supervisor speaks of a hand-off, but made none, so no agent received it"},
	},
	"a later hand-off in words is retried": {
		replies{calls(`transfer_to_docs_agent {"needs_another_agent":true}`), says("North."), says("Next is ticket_agent."), calls(toTicket), says("Done.")},
		[]string{"supervisor → docs_agent", "docs_agent: North.", "supervisor → ticket_agent", "ticket_agent: Done."},
	},
	"the supervisor may say that none fits": {
		replies{says("I cannot pass that on. I have docs_agent and ticket_agent.")},
		[]string{"supervisor: I cannot pass that on. I have docs_agent and ticket_agent."},
	},
}

func TestRouting(t *testing.T) {
	for name, c := range routings {
		t.Run(name, func(t *testing.T) {
			tells := func(how string, h *teamHost, err error) {
				t.Helper()
				if diff := cmp.Diff(c.want, h.story()); diff != "" || err != nil {
					t.Fatalf("%s: %v\n%s", how, err, diff)
				}
			}
			first := &teamHost{replies: c.replies}
			tells("asked", first, first.send(t, newTeamTurn(), "Go."))
			if len(first.requests) != len(c.replies) {
				t.Errorf("the model was asked %d times, want %d", len(first.requests), len(c.replies))
			}

			second, turn := new(teamHost), newTeamTurn()
			turn.Reuse(first.events)
			tells("reused", second, second.send(t, turn, "Go."))

			replayed := &teamHost{llm: recording(t, first.events)}
			tells("replayed", replayed, replayed.send(t, newTeamTurn(), "Go."))

			for n := 1; n <= len(first.events); n++ {
				resumed, turn := &teamHost{events: slices.Clone(first.events[:n])}, newTeamTurn()
				for _, e := range resumed.events {
					turn.Apply(e.Body)
				}
				resumed.replies = c.replies[turn.steps:]
				tells("resumed after "+first.events[n-1].Body.Type(), resumed, turn.Run(t.Context(), resumed))
			}
		})
	}
}

func recording(t *testing.T, events []event.Event) model.Model {
	t.Helper()
	var export bytes.Buffer
	if err := event.Write(&export, events...); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "export.jsonl")
	if err := os.WriteFile(path, export.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return openReplay(t, path)
}

func openReplay(t *testing.T, path string) model.Model {
	t.Helper()
	llm, err := replay.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return llm
}

func TestARecordingWhoseSupervisorWasAskedOnceReplays(t *testing.T) {
	h := &teamHost{llm: openReplay(t, "testdata/asked-once.jsonl")}
	err := h.send(t, newTeamTurn(), "Create a ticket: the export is slow. Then create a ticket: the import is slow.")
	want := []string{
		"supervisor → ticket_agent Create a ticket: the export is slow.", "orbit__create_ticket allowed", "ticket_agent: Created T-001.",
		"supervisor → ticket_agent create a ticket: the import is slow.", "orbit__create_ticket allowed", "ticket_agent: Created T-002.",
	}
	if diff := cmp.Diff(want, h.story()); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestAnAgentHandsBackOnceAndTheNextHearsWhy(t *testing.T) {
	h := &teamHost{replies: replies{calls(toDocs), calls(create, handBack), calls(toDocs), says("North.")}}
	if err := h.send(t, newTeamTurn(), "Go."); err != nil {
		t.Fatal(err)
	}
	if before, after := h.requests[1].Tools, h.requests[3].Tools; len(before) != 1 || len(after) != 0 {
		t.Errorf("the agent was offered %v and then %v, want hand_back the first time only", before, after)
	}
	for _, req := range h.requests[2:] {
		if task := req.Messages[0].Text; !strings.Contains(task, "docs_agent:\nnot mine") || !strings.Contains(task, "not to be repeated: create.") {
			t.Errorf("%s was told %q", req.Agent, task)
		}
	}
}

func TestTheDefaultLimitsLetARealJobFinish(t *testing.T) {
	h := &teamHost{replies: slices.Concat(
		replies{calls(`transfer_to_docs_agent {"task":"Read the issue.","needs_another_agent":true}`)},
		slices.Repeat(replies{calls("search {}")}, 3), replies{says("Found."), calls(toTicket)},
		slices.Repeat(replies{calls(create)}, 7), replies{says("Done.")},
	)}
	h.usage = model.Usage{Input: 15_000, Output: 500} // Three servers' tools and a few files.
	if err := h.send(t, newTeamTurn(), "Fix the issue, commit it and close it."); err != nil {
		t.Error(err)
	}
}
