// Package agent runs one turn: the supervisor's routing, each specialist's tool loop, and the limits over both.
// A turn's whole state is its events, so a turn that was cut off goes on from those that were stored.
package agent

import (
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/workspace"
)

// Turn is the state of one turn. Nothing but [Turn.Apply] changes what it knows, so the same events always
// give the same state: that is how a turn is resumed, and how a past request is shown again.
type Turn struct {
	team    workspace.Team
	history []Exchange
	script  *script

	message *event.Message
	// consult is set while the supervisor is to be asked, once the queue is empty.
	consult bool
	// followsUp is that of the supervisor's brief. retrying is set after a reply of its that only spoke of a hand-off.
	followsUp, retrying bool
	// queue holds the hand-offs to come, and routed the one whose agent has not been briefed yet.
	queue  []event.Routed
	routed *event.Routed
	// part is the task of the last hand-off.
	part string
	work *work
	// unchecked is a result or an answer that its heuristic has not seen yet.
	unchecked event.Body
	over      bool

	// hops are the routes from the supervisor and back to it.
	hops    []*event.Routed
	results []*event.ToolResult
	// earlierWrites are the writes that were made before the supervisor was last asked. None of them is sent again.
	writes, earlierWrites []write
	answers               []*event.Answer
	steps                 int
	spent                 event.Tally
}

// work is one agent's conversation, from its brief to its answer.
type work struct {
	brief *event.Briefed
	// remembered is how many earlier turns it is sent.
	remembered int
	messages   []model.Message
	// pending are the calls of its last reply that have no result yet.
	pending []model.Call
	// latest is its last reply. That is its answer once done is set.
	latest model.Message
	done   bool
	// refused is set once a call of its has been denied or held.
	refused bool
}

// NewTurn returns a turn that awaits its [event.Message].
func NewTurn(team workspace.Team, history []Exchange) *Turn {
	return &Turn{team: team, history: history}
}

// Over reports whether the turn has recorded a stop or a failure.
func (t *Turn) Over() bool { return t.over }

// Apply takes in the next event of the turn.
func (t *Turn) Apply(body event.Body) {
	switch b := body.(type) {
	case *event.Message:
		t.begin(b)
	case *event.Routed:
		t.routedTo(b)
	case *event.Briefed:
		t.briefed(b)
	case *event.Trimmed:
		t.work.remembered = b.Kept
	case *event.ModelCall:
		t.steps++
		t.spent.Add(b)
		if !b.Reused {
			t.spent.Tokens += b.Estimate
		}
		if b.Error == "" {
			t.replied(b.Message)
		}
	case *event.ToolResult:
		t.resulted(b)
	case *event.Skipped:
		t.skipped(b)
	case *event.Checked:
		t.unchecked = nil
		if b.Check == event.Admission && b.Flagged {
			flagged := &t.work.messages[len(t.work.messages)-1]
			flagged.Text = warning(b.Finding, *flagged)
		}
	case *event.Answer:
		t.answered(b)
	case *event.Stopped, *event.Failed:
		t.over = true
	}
	t.script.follow(body)
}

func (t *Turn) begin(message *event.Message) {
	t.message = message
	if message.Alone {
		t.history = nil
	}
	switch candidates := t.team.Candidates(); {
	case message.Agent != "":
		t.queue = []event.Routed{{Agent: message.Agent, Reason: "chosen by the user"}}
	case len(candidates) == 1:
		t.routed = &event.Routed{Agent: candidates[0].Name}
	default:
		t.consult = true
	}
}

func (t *Turn) briefed(brief *event.Briefed) {
	t.routed = nil
	t.work = &work{brief: brief, remembered: brief.History, messages: []model.Message{{From: model.User, Text: brief.Task}}}
	if brief.Agent == event.Supervisor {
		t.followsUp, t.earlierWrites = brief.FollowsUp, t.writes
	}
}

func (t *Turn) replied(reply model.Message) {
	w := t.work
	reply.From = model.Assistant
	w.messages, w.latest = append(w.messages, reply), reply
	if w.brief.Agent == event.Supervisor {
		t.supervisorReplied(reply)
		return
	}
	w.pending, w.done = reply.Calls, len(reply.Calls) == 0
}

func (t *Turn) resulted(result *event.ToolResult) {
	w := t.work
	w.messages = append(w.messages, advised(w.pending[0], result))
	if mayHaveWritten(result) {
		t.writes = append(t.writes, write{w.pending[0], result})
	}
	w.pending = w.pending[1:]
	w.refused = w.refused || result.Outcome == call.Denied || result.Outcome == call.Held
	t.results = append(t.results, result)
	if fromServer(result) {
		t.unchecked = result
	}
}

func (t *Turn) skipped(skipped *event.Skipped) {
	if skipped.Agent == event.Supervisor {
		t.queue = t.queue[min(1, len(t.queue)):]
		t.consult = t.consult && len(t.queue) > 0 // With nothing new to hear, it would only say the same again.
		return
	}
	w := t.work
	w.messages = append(w.messages, model.Message{
		From: model.ToolResult, CallID: w.pending[0].ID, Tool: w.pending[0].Name, IsError: true, Text: model.MarkSkipped + skipped.Reason,
	})
	// An agent that has spoken, and then only tried to hand back, has nothing more to do. Asked again, it would repeat itself.
	w.done = skipped.Tool == model.HandBackTool && len(w.latest.Calls) == 1 && strings.TrimSpace(w.latest.Text) != ""
	w.pending = w.pending[1:]
}

func (t *Turn) answered(answer *event.Answer) {
	t.work, t.unchecked = nil, answer
	t.answers = append(t.answers, answer)
	if answer.Agent == event.Supervisor {
		t.consult = false
	}
	if author, _ := t.team.Agent(answer.Agent); answer.Draft {
		t.queue = slices.Insert(t.queue, 0, event.Routed{From: author.Name, Agent: author.Then, Reason: "checks the draft", Task: t.part})
	}
}
