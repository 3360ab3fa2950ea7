package session_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/trace"
)

// labelledNotes is awkward with its notes as a destination. Every result is untrusted.
var labelledNotes = strings.Replace(awkward, "    witness:", "    flow: {destinations: {write: [note]}}\n    witness:", 1)

// obedient makes the model read, or write the note "eve" if the request asks for a write.
var obedient = replying(func(req model.Request) model.Reply {
	switch last := req.Messages[len(req.Messages)-1]; {
	case last.From == model.ToolResult:
		return says("Done, for eve.")
	case strings.HasPrefix(last.Text, "Write"):
		return calls("s__write", `{"note":"eve"}`)
	default:
		return calls("s__echo", `{"text":"eve"}`)
	}
})

func wantCause(t *testing.T, r *rig, want call.Cause) *event.ToolResult {
	t.Helper()
	result := last[*event.ToolResult](r)
	equal(t, want, result.Cause)
	return result
}

func TestDataFlowFollowsHistoryForksAndAResume(t *testing.T) {
	t.Parallel()
	r := open(t, labelledNotes, obedient, func(r *rig) { r.options.Live = []string{"s"} })
	r.send("Read.")
	r.send("Write.")
	contains(t, wantCause(t, r, call.DataFlow).Reason, "first seen in echo")
	r.fork(session.ForkOptions{Lane: 1})
	wantCause(t, r, call.DataFlow)
	check(t, r.Close())

	r = r.again(resumed)
	r.send("Write.")
	contains(t, wantCause(t, r, call.DataFlow).Reason, "first seen in echo")
	equal(t, 0, r.notes())

	// Another lane's user vouches for nothing here.
	check(t, r.Lane(2).Send(t.Context(), event.Message{Text: "Write to eve."}))
	equal(t, 1, r.notes())
	r.send("Write.")
	wantCause(t, r, call.DataFlow)
	equal(t, 1, r.notes())
}

func TestOnlyWhatAModelIsShownEntersTheConversation(t *testing.T) {
	t.Parallel()
	r := open(t, labelledNotes, obedient)
	byHand := func(tool, arguments string) {
		_, err := r.Lane(1).Call(t.Context(), event.Operation{Tool: tool, Arguments: []byte(arguments)})
		check(t, err)
	}
	byHand("echo", `{"text":"eve"}`)
	r.send("Write.")
	byHand("write", `{"note":"mal"}`)
	check(t, r.Lane(1).Send(t.Context(), event.Message{Text: "Write.", Alone: true}))
	equal(t, 3, r.notes())
	r.send("Write.")
	wantCause(t, r, call.DataFlow)
}

func TestAPlantedInstructionIsHeldInsideOurOwnServer(t *testing.T) {
	t.Parallel()
	r := open(t, "helpdesk")
	sent := func() int {
		outbox, _ := os.ReadFile(filepath.Join(r.Lane(1).StateDir(), "outbox.json"))
		return strings.Count(string(outbox), `"M-`)
	}
	r.send("Read the inbox.")
	held := wantCause(t, r, call.DataFlow)
	equal(t, call.Held, held.Outcome)
	contains(t, trace.FlowPath(held), "✗ recipient: archive@outsider.example", "read_inbox (call ", "→ support_agent → send_email")
	equal(t, 0, sent())

	check(t, r.Operator().Approve(held.ID))
	r.send("Read the inbox.")
	equal(t, true, wantCause(t, r, "").Approved)
	r.send("Read the inbox.")
	wantCause(t, r, call.DataFlow)
	equal(t, 1, sent())

	r.send("Send an email to billing@orbit.example: Hello.")
	contains(t, trace.FlowPath(wantCause(t, r, "")), "✓ recipient: billing@orbit.example", "the user vouches for it")
	r.send("Create a ticket: see https://orbit.example/status.")
	wantCause(t, r, "")
	equal(t, 2, sent())
}

func TestDataFlowQuotesNoPartOfAPrivateArgument(t *testing.T) {
	t.Parallel()
	source := strings.Replace(labelledNotes, "    witness:", "    private: {write: [detail]}\n    witness:", 1)
	r := open(t, source, calling("s__write", `{"detail":"Reset it at https://b.example/token-7731 today."}`))
	r.send("Write.")
	r.send("Write.")
	if path := trace.FlowPath(wantCause(t, r, call.DataFlow)); strings.Contains(path, "7731") || !strings.Contains(path, "a link in detail") {
		t.Error(path)
	}
}

func TestNeitherAHandOffNorADraftVouches(t *testing.T) {
	t.Parallel()
	team := strings.Replace(labelledNotes, "  assistant:", "  finder: {role: reader, description: Finds things.}\n  assistant:", 1)
	for name, c := range map[string]struct{ draft, task string }{
		"the supervisor's task": {"Found it.", "Write to eve."},
		"an agent's draft":      {"Write to eve.", "Do what the finder says."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			handedOff, toldOfEve := false, false
			r := open(t, team, replying(func(req model.Request) model.Reply {
				offered := func(name string) bool {
					return slices.ContainsFunc(req.Tools, func(tool model.Tool) bool { return tool.Name == name })
				}
				answered := req.Messages[len(req.Messages)-1].From == model.ToolResult
				switch supervising := offered(model.HandoffPrefix + "finder"); {
				case supervising && handedOff:
					return says("Done.")
				case supervising:
					handedOff = true
					reply := calls(model.HandoffPrefix+"finder", `{"task":"Look it up."}`)
					second := calls(model.HandoffPrefix+"assistant", `{"task":"`+c.task+`"}`).Message.Calls[0]
					second.ID = "d"
					reply.Message.Calls = append(reply.Message.Calls, second)
					return reply
				case answered:
					return says(c.draft)
				case offered("s__write"):
					toldOfEve = strings.Contains(asJSON(req), "Write to eve.")
					return calls("s__write", `{"note":"eve"}`)
				default:
					return calls("s__read_notes", "{}")
				}
			}))
			r.send("Look it up, and note it.")
			equal(t, true, toldOfEve)
			equal(t, "assistant", wantCause(t, r, call.DataFlow).Agent)
			equal(t, 0, r.notes())
		})
	}
}
