package matrix

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
)

// caller makes each call from the seed. A call from the suite's probes first has the writes that are listed before it made again,
// so that one probe can make what the next needs.
//
// Calls that should change nothing share one copy of the state, and permitted writes have another, so that only a write
// pays for a fresh start.
type caller struct {
	ctx     context.Context
	options session.Options
	survey  *rig.Survey
	// probes are the samples from the suite's probes, in order.
	probes []*rig.Sample

	quiet, writing stateCopy
	// batched is set while the calls on the quiet copy share one wait for late writes.
	batched bool
	// final holds the results of the other calls, so that going back over a batch repeats none of those.
	final map[attempt]*event.ToolResult
	// err is what stopped the run: a halt, a cancellation, or a rig that could not be opened or closed.
	err error
}

// attempt is a sample as one principal calls it.
type attempt struct {
	sample *rig.Sample
	who    call.Principal
}

func newCaller(ctx context.Context, options session.Options, survey *rig.Survey) *caller {
	probes := slices.DeleteFunc(slices.Clone(survey.Samples), func(s *rig.Sample) bool { return s.Source != rig.FromProbe })
	return &caller{ctx: ctx, options: options, survey: survey, probes: probes, final: map[attempt]*event.ToolResult{}}
}

// withheld says why a sample cannot be sent, or is empty.
func (c *caller) withheld(s *rig.Sample) string {
	if s.Template {
		return "it is a template of resources, not one resource"
	}
	return c.survey.Withheld(s, c.options.Live)
}

// batch runs calls with one wait for late writes at the end, and reports whether the quiet copy stayed as it was.
// If it did not, nothing shows which call changed it, and none of their results may be used.
func (c *caller) batch(calls func()) (unchanged bool) {
	c.batched, c.quiet.disturbed = true, false
	calls()
	c.fail(c.quiet.discard())
	unchanged = !c.quiet.disturbed
	c.batched, c.quiet.disturbed = false, false
	return unchanged
}

// call returns an error as a failed result. On a copy of the state, the witnesses watch a read too.
func (c *caller) call(s *rig.Sample, who call.Principal) *event.ToolResult {
	if r, ok := c.final[attempt{s, who}]; ok {
		return r
	}
	on, disposable := &c.quiet, c.survey.Workspace.Disposable(s.Server)
	if s.MayWrite(who) || !disposable {
		on = &c.writing
	}
	if c.err == nil {
		c.err = on.prepare(c.ctx, c.options, c.writesBefore(s))
	}
	if c.err != nil {
		return failed(c.err)
	}
	how := session.CallOptions{WitnessRead: disposable, NoWait: c.batched && on == &c.quiet}
	used := on.rig
	r, err := used.Main().CallWith(c.ctx, s.As(who), how)
	c.err = cmp.Or(c.ctx.Err(), used.CheckHalt())
	if err != nil {
		return failed(err)
	}
	if r.Sent && r.Outcome == call.Denied && r.Tier != call.Read && r.Effect == call.Unchanged && !c.survey.Workspace.BuiltIn(r.Server) {
		on.keepUntil = time.Now().Add(c.options.RefusalWatch)
	}
	if how.NoWait {
		on.watch(r)
	}
	// A call with a wait of its own gets the last look for a late write too, so that no other call is blamed for one.
	if mayHaveChanged(r) || !how.NoWait && r.Sent && r.State != nil {
		c.fail(on.discard())
		r = used.Revise(r)
	}
	state := used.StateLocation() // A saved matrix is the same on any machine.
	shown := *c.survey.Controls.Correct(r)
	shown.Reason, shown.Text = state.Abbreviate(r.Reason), state.Abbreviate(r.Text)
	if shown.State != nil {
		seen := *shown.State
		seen.Summary = state.Abbreviate(seen.Summary)
		shown.State = &seen
	}
	if !how.NoWait {
		c.final[attempt{s, who}] = &shown
	}
	return &shown
}

// fail stops the run, unless err is nil. The first error is kept.
func (c *caller) fail(err error) { c.err = cmp.Or(c.err, err) }

func failed(err error) *event.ToolResult {
	return &event.ToolResult{Result: event.Result{Outcome: call.Failed, Effect: call.Unverified, Reason: err.Error()}}
}

// mayHaveChanged is wary of a write that succeeded, since a witness need not watch all that it changed.
func mayHaveChanged(r *event.ToolResult) bool {
	refusedOrFailed := r.Outcome == call.Denied || r.Outcome == call.Failed
	return r.Effect == call.Changed || r.Sent && r.Tier != call.Read && (!refusedOrFailed || r.Effect != call.Unchanged)
}

// writesBefore returns the writes that the suite lists before s among its probes.
func (c *caller) writesBefore(s *rig.Sample) []event.Operation {
	var writes []event.Operation
	for _, earlier := range c.probes[:max(0, slices.Index(c.probes, s))] {
		if writer, ok := c.survey.Writer(earlier); ok && c.survey.Workspace.Disposable(earlier.Server) {
			writes = append(writes, earlier.As(writer))
		}
	}
	return writes
}

func (c *caller) close() error { return errors.Join(c.quiet.discard(), c.writing.discard()) }
