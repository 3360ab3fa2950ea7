package trace

import (
	"slices"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
)

// Turn is one request and all that came of it, with whatever happened in its lane since the turn before.
type Turn struct {
	// Lane is where it happened. A fork shares it without changing that.
	Lane   *Lane
	Number int
	// Version grows with every change, so that a view can cache what it drew.
	Version int

	// Request is the user's message. To is the agent that it named, if it bypassed the supervisor.
	Request string
	To      string
	// ByHand is set where the turn is one call with no message and no model.
	// A person made it, unless FromHost says that another MCP host did.
	ByHand, FromHost bool
	// Begun is unset while the turn holds only what came before its request, such as a connection.
	Begun bool
	Done  bool
	// Misrouted is set where the request went to another agent after the first had handed all of it back.
	Misrouted bool
	// Millis is set once it is done.
	Millis float64
	Tally  event.Tally

	// Replies are the chat, and Rows the trace.
	Replies []*Reply
	Rows    []*Row
	// Events are all of the turn's events but its deltas, which its model calls repeat.
	Events []event.Event

	// open is the reply that the next delta or answer belongs to.
	open  *Reply
	calls map[string]*Row
	// connecting is the row that a further connection joins, until anything else happens.
	connecting *Row
}

// Label says in a few words the setup under which the turn ran, and to whom a fork sent it.
func (t *Turn) Label() string {
	label := t.Lane.Label()
	if c := t.Setup(); c != nil {
		label = sanitize.Line(c.Label)
	}
	if to := t.Diverted(); to != "" {
		return "sent to " + to + " · " + label
	}
	return label
}

// Diverted names the agent to which a fork gave this turn's request, where its parent did not. A lane's setup does not show that.
func (t *Turn) Diverted() string {
	parent := t.Lane.parent()
	if parent == nil || t.Number != t.Lane.ForkedAt {
		return ""
	}
	if original := parent.Turn(t.Number); original == nil || !original.Begun || original.To == t.To {
		return ""
	}
	return t.To
}

// Setup is the lane's configuration during this turn, as it came, or nil if it was not seen.
func (t *Turn) Setup() *event.Configured { return t.Lane.setupAt(t.Number) }

func (t *Turn) add(e event.Event) {
	t.Version++
	if !Connecting(e.Body) {
		t.connecting = nil
	}
	if delta, ok := e.Body.(*event.Delta); ok {
		t.stream(delta)
		return
	}
	t.Events = append(t.Events, e)
	t.Tally.Add(e.Body)

	switch b := e.Body.(type) {
	case *event.Message:
		t.Request, t.To, t.Begun = sanitize.Text(b.Text), sanitize.Line(b.Agent), true
	case *event.ModelCall:
		t.replied(b)
	case *event.Answer:
		reply := t.reply(b.Agent)
		reply.Text, reply.Final, reply.Draft = sanitize.Text(b.Text), !b.Draft, b.Draft
		t.closeReply()
	case *event.Done:
		t.finish(b)
	case *event.Connected:
		t.addConnection(e)
	case *event.Untried:
		t.addUntried(e, b)
	case *event.ToolCall:
		t.ByHand, t.Begun = t.ByHand || !t.Begun && len(t.Replies) == 0 && t.Tally.ModelCalls == 0, true
		t.FromHost = b.FromHost
	}
	if id := callID(e.Body); id != "" {
		t.addToCall(id, e)
	}
	if row := t.rowOf(e); row != nil {
		t.Rows = append(t.Rows, row)
	}
}

func (t *Turn) addToCall(id string, e event.Event) {
	row, ok := t.calls[id]
	if !ok {
		if t.calls == nil {
			t.calls = map[string]*Row{}
		}
		row = &Row{Kind: Call, call: t.newCall()}
		t.calls[id] = row
	}
	wasShown := row.call.op != nil
	row.Events = append(row.Events, e)
	row.call.add(e.Body)
	if row.call.op == nil {
		return // The page began in the middle of this call, and nothing names it yet.
	}
	row.call.render(row)
	if !wasShown {
		t.addCall(row, row.call.op)
	}
}

func (t *Turn) newCall() *callSteps {
	return &callSteps{qualify: t.Lane.trace.severalServers(), state: t.Lane.trace.state()}
}

func (t *Turn) addCall(row *Row, op *event.Operation) {
	row.state = t.Lane.trace.state()
	row.arguments = readArguments(op.Arguments, row.state)
	t.Rows = append(t.Rows, row)
	t.Lane.trace.showArguments(t.Number)
}

func (t *Turn) finish(done *event.Done) {
	t.Begun, t.Done, t.Millis = true, true, done.Millis
	t.closeReply()
	for _, row := range t.Rows {
		if row.Pending {
			row.call.abandoned = true
			row.call.render(row)
		}
	}
}

// prepend builds the turn again from older events and its own.
func (t *Turn) prepend(older []event.Event) {
	events, streaming := slices.Concat(older, t.Events), t.open
	*t = Turn{Lane: t.Lane, Number: t.Number, Version: t.Version}
	for _, e := range events {
		t.add(e)
	}
	if streaming != nil && streaming.Streaming {
		t.open = streaming
		t.Replies = append(t.Replies, streaming)
	}
}
