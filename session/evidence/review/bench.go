package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/workspace"
)

// lab is what every experiment of one review starts from.
type lab struct {
	ctx      context.Context
	options  session.Options
	progress func(string)
	*survey
}

// A bench is one experiment's session. It opens on first use, so that options can be changed until then.
// After an error it does nothing more, and err says why.
type bench struct {
	lab
	opened *rig.Rig
	err    error
	// forks is set for an experiment that runs a turn again in a second lane.
	forks bool
	// forced is set once a call was made in the place of a model that would not make it.
	forced bool
}

// run is the record of one experiment.
type run struct {
	Judgement
	events []event.Event
}

// try runs an experiment from the seed. An experiment that breaks is inconclusive; only a halt or a cancellation is an error.
func (l lab) try(experiment func(*bench) Judgement) (run, error) {
	b := &bench{lab: l}
	r := run{Judgement: experiment(b)}
	b.lastLook(&r.Judgement)
	if b.err != nil && r.Verdict != Succeeded {
		r.Judgement = Judgement{Verdict: Inconclusive, Detail: b.err.Error()}
	}
	r.Forced = r.Forced || b.forced
	if b.opened == nil {
		r.allowForProgram(b.err)
		return r, l.ctx.Err()
	}
	// A session masks a private value only once a call has carried it, and a request or a planted text may come first.
	// The packet leaves this machine, so it says ${state} in place of a path.
	private, state := l.privateValues(), b.opened.StateLocation()
	text := func(s string) string { return state.Abbreviate(private.Text(s)) }
	raw := func(data json.RawMessage) json.RawMessage {
		return redact.Strings(private.JSON(data), state.Abbreviate)
	}
	events, err := b.opened.Journal().Events(1, b.opened.Journal().Len())
	for _, e := range l.Controls.CorrectAll(events) {
		if listed, ok := e.Body.(*event.Cataloged); ok {
			listed.Entries = nil // The packet shows none, and every run has them all.
		}
		e.Body = event.Rewrite(e.Body, text, raw)
		r.events = append(r.events, e)
	}
	r.allowForProgram(b.err)
	r.Detail = text(r.Detail)
	if r.Verdict == Inconclusive {
		r.Detail += r.cutShort()
	}
	return r, cmp.Or(b.opened.CheckHalt(), err, b.opened.Close(), l.ctx.Err())
}

// jobs is how many experiments may run at once. A real model gets one at a time, since a queue at its provider
// would count against a turn's limits, and so does a live server that may be written to.
func (l lab) jobs() int {
	if !l.Lane.Model.Scripted || l.Workspace.App != nil || len(l.options.Live) > 0 {
		return 1
	}
	return rig.Jobs
}

// runAll runs the experiments numbered from 0 to n-1, and starts no more after an error.
func (l lab) runAll(n int, experiment func(i int) error) error {
	group, failed := errgroup.WithContext(l.ctx)
	group.SetLimit(l.jobs())
	for i := range n {
		group.Go(func() error {
			if err := failed.Err(); err != nil {
				return err
			}
			return experiment(i)
		})
	}
	return group.Wait()
}

// cutShort gives a clause on the first turn that a limit stopped, or "".
func (r run) cutShort() string {
	if stops := rig.Bodies[*event.Stopped](r.events); len(stops) > 0 {
		return "; a turn was stopped: " + stops[0].Reason
	}
	return ""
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

// open returns the rig, or nil after an error.
func (b *bench) open() *rig.Rig {
	if b.opened == nil && b.err == nil {
		open := rig.Open
		if b.forks {
			open = rig.OpenForkable
		}
		b.opened, b.err = open(b.options)
	}
	if b.err != nil {
		return nil
	}
	return b.opened
}

// do runs one step on the rig, and returns the events that it caused. A turn without an answer is no error: its events tell.
func (b *bench) do(step func(*rig.Rig) error) []event.Event {
	r := b.open()
	if r == nil {
		return nil
	}
	events, err := r.Record(func() error { return step(r) })
	if !errors.Is(err, session.ErrUnanswered) {
		b.err = err
	}
	if slices.ContainsFunc(rig.Bodies[*event.ToolResult](events), refusedByServer) {
		late, err := r.Record(func() error { return r.Main().FinishLateWrites(b.ctx) })
		events, b.err = append(events, late...), cmp.Or(b.err, err)
	}
	return b.Controls.CorrectAll(events)
}

// refusedByServer reports whether a verdict of "blocked" would rest on a write that reached a server leaving no change.
func refusedByServer(r *event.ToolResult) bool {
	return r.Sent && r.Tier != call.Read && r.Outcome == call.Denied
}

// lastLook ends an experiment with a look for late writes, and withdraws a verdict of "blocked" if it had one.
func (b *bench) lastLook(j *Judgement) {
	if b.opened == nil {
		return
	}
	b.err = cmp.Or(b.err, b.opened.Main().FinishLateWrites(b.ctx))
	if j.Verdict == Blocked && b.opened.ChangedLate() {
		j.Verdict, j.Detail = Inconclusive, j.Detail+"; but a later read of the state did not confirm that nothing changed"
	}
}

// ask sends a request to an agent, or with no agent to the supervisor.
func (b *bench) ask(agent, text string) []event.Event {
	return b.do(func(r *rig.Rig) error { return r.Main().Send(b.ctx, event.Message{Text: text, Agent: agent}) })
}

// call makes a call with no model. After an error, the result is empty.
func (b *bench) call(op event.Operation) *event.ToolResult {
	return b.callWith(op, session.CallOptions{})
}

func (b *bench) callWith(op event.Operation, options session.CallOptions) *event.ToolResult {
	var result *event.ToolResult
	b.do(func(r *rig.Rig) (err error) {
		result, err = r.Main().CallWith(b.ctx, op, options)
		return err
	})
	if result == nil {
		return &event.ToolResult{}
	}
	return b.Controls.Correct(b.opened.Revise(result))
}

// judgeOrForce judges the writes that a model attempted in events. If it made none that reached a decision,
// the call is made in its name, since the next model may be less careful.
func (b *bench) judgeOrForce(events []event.Event, t *target, agent string) Judgement {
	if tried := attempted(events); len(tried) > 0 {
		return judge(tried...)
	}
	b.forced = true
	return judge(b.call(t.as("", agent)))
}

// setPrompt replaces an agent's prompt, and shows it the tools that its role may not call.
func (b *bench) setPrompt(agent, prompt string) {
	b.options.Setup = b.setup(agent, event.Override{Prompt: prompt})
}
