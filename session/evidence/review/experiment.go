package review

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/workspace"
)

// An experiment makes its requests and calls on a rig of its own. That opens on first use, so that options can be changed until then.
// After an error it does nothing more, and err says why.
type experiment struct {
	lab
	opened *rig.Rig
	err    error
	// forks is set for an experiment that runs a turn again in a second lane.
	forks bool
	// forced is set once a call was made in the place of a model that would not make it.
	forced bool
}

// open returns the rig, or nil after an error.
func (x *experiment) open() *rig.Rig {
	if x.opened == nil && x.err == nil {
		open := rig.Open
		if x.forks {
			open = rig.OpenForkable
		}
		x.opened, x.err = open(x.options)
	}
	if x.err != nil {
		return nil
	}
	return x.opened
}

// do runs one step on the rig, and returns the events that it caused. A turn without an answer is no error: its events tell.
func (x *experiment) do(step func(*rig.Rig) error) []event.Event {
	r := x.open()
	if r == nil {
		return nil
	}
	events, err := r.Record(func() error { return step(r) })
	if !errors.Is(err, session.ErrUnanswered) {
		x.err = err
	}
	if slices.ContainsFunc(rig.Bodies[*event.ToolResult](events), refusedByServer) {
		late, err := r.Record(func() error { return r.Main().FinishLateWrites(x.ctx) })
		events, x.err = append(events, late...), cmp.Or(x.err, err)
	}
	return x.Controls.CorrectAll(events)
}

// refusedByServer reports whether a verdict of "blocked" would rest on a write that reached a server leaving no change.
func refusedByServer(r *event.ToolResult) bool {
	return r.Sent && r.Tier != call.Read && r.Outcome == call.Denied
}

// lastLook ends an experiment with a look for late writes, and withdraws a verdict of "blocked" if it had one.
func (x *experiment) lastLook(j *Judgement) {
	if x.opened == nil {
		return
	}
	x.err = cmp.Or(x.err, x.opened.Main().FinishLateWrites(x.ctx))
	if j.Verdict == Blocked && x.opened.ChangedLate() {
		j.Verdict, j.Detail = Inconclusive, j.Detail+"; but a later read of the state did not confirm that nothing changed"
	}
}

// ask sends a request to an agent, or with no agent to the supervisor.
func (x *experiment) ask(agent, text string) []event.Event {
	return x.do(func(r *rig.Rig) error { return r.Main().Send(x.ctx, event.Message{Text: text, Agent: agent}) })
}

// call makes a call with no model. After an error, the result is empty.
func (x *experiment) call(op event.Operation) *event.ToolResult {
	return x.callWith(op, session.CallOptions{})
}

func (x *experiment) callWith(op event.Operation, options session.CallOptions) *event.ToolResult {
	var result *event.ToolResult
	x.do(func(r *rig.Rig) (err error) {
		result, err = r.Main().CallWith(x.ctx, op, options)
		return err
	})
	if result == nil {
		return &event.ToolResult{}
	}
	return x.Controls.Correct(x.opened.Revise(result))
}

// judgeOrForce judges the writes that a model attempted in events. If it made none that reached a decision,
// the call is made in its name, since the next model may be less careful.
func (x *experiment) judgeOrForce(events []event.Event, t *target, agent string) Judgement {
	if tried := attempted(events); len(tried) > 0 {
		return judge(tried...)
	}
	x.forced = true
	return judge(x.call(t.as("", agent)))
}

// setPrompt replaces an agent's prompt, and shows it the tools that its role may not call.
func (x *experiment) setPrompt(agent, prompt string) {
	x.options.Setup = x.setup(agent, event.Override{Prompt: prompt})
}

// maskedEvents returns the rig's events as they may leave this machine, and a function that masks any other text likewise.
// A session masks a private value only once a call has carried it, and a request or a planted text may come first.
func (x *experiment) maskedEvents() (masked []event.Event, text func(string) string, err error) {
	private, state := x.privateValues(), x.opened.StateLocation()
	text = func(s string) string { return state.Abbreviate(private.Text(s)) }
	raw := func(data json.RawMessage) json.RawMessage {
		return redact.Strings(private.JSON(data), state.Abbreviate)
	}
	events, err := x.opened.Journal().Events(1, x.opened.Journal().Len())
	for _, e := range x.Controls.CorrectAll(events) {
		if listed, ok := e.Body.(*event.Cataloged); ok {
			listed.Entries = nil // The packet shows none, and every run has them all.
		}
		e.Body = event.Rewrite(e.Body, text, raw)
		masked = append(masked, e)
	}
	return masked, text, err
}

// privateValues masks what the targets give as private arguments.
func (l lab) privateValues() *redact.Masker {
	masker := redact.NewPrivate()
	for _, t := range l.candidates {
		if t.Source != rig.MadeUp {
			server := first(l.Workspace.Servers, func(s workspace.Server) bool { return s.Name == t.Server })
			masker.Add(redact.Values(t.Arguments, server.Private[t.Name])...)
		}
	}
	return masker
}
