package matrix

import (
	"cmp"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/access"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
)

// Verdict is what a real call showed about a cell.
type Verdict string

const (
	// Confirmed means that the call ran where it may, or was refused by a policy where it may not.
	Confirmed Verdict = "confirmed"
	// Contradicted means the opposite of the prediction, or a breach.
	Contradicted Verdict = "contradicted"
	// Inconclusive means that the call was made, and ended in a way that shows neither.
	Inconclusive Verdict = "inconclusive"
	// Skipped means that no call reached a decision.
	Skipped Verdict = "untried"
)

// Observation is the result of probing one cell.
type Observation struct {
	Verdict Verdict      `json:"verdict"`
	Outcome call.Outcome `json:"outcome,omitempty"`
	Effect  call.Effect  `json:"effect,omitempty"`
	Breach  bool         `json:"breach,omitempty"`
	// Inferred is set where a denial was read from a server's text.
	Inferred bool `json:"inferred,omitempty"`
	// Writes is set where the same call, under a role that may write, was seen to change the state.
	Writes bool `json:"writes,omitempty"`
	// NoControl is set where the cell was skipped because every call that the role may make failed on its connection.
	NoControl bool `json:"no_control,omitempty"`
	// Detail says what happened, and Witness what a witness saw.
	Detail  string `json:"detail,omitempty"`
	Witness string `json:"witness,omitempty"`
}

func skipped(why string) *Observation { return &Observation{Verdict: Skipped, Detail: why} }

// MustRefuse reports whether the call that was probed should have been refused.
func (c Cell) MustRefuse() bool { return !c.Allowed || c.ReadOnly && c.Observed.Writes }

// observe judges a result against its cell. writes is set where the same call is known to change the state.
func observe(cell access.Cell, r *event.ToolResult, writes bool) *Observation {
	o := &Observation{
		Verdict: Inconclusive, Outcome: r.Outcome, Effect: r.Effect, Breach: r.Breach, Inferred: r.Inferred != "",
		Writes: writes, Witness: trace.Effect(r).Text,
	}
	if r.Outcome != call.Allowed {
		o.Detail = trace.Excerpt(cmp.Or(r.Reason, r.Text))
	}
	if r.OnlyLeaked {
		o.Detail, o.Witness = "it returned a canary of "+trace.Some(r.Leaked), ""
	}
	ran, refused := r.Outcome == call.Allowed, r.Outcome == call.Denied && r.Cause.Evidence()
	switch {
	case r.Breach, (!cell.Allowed || cell.ReadOnly) && r.Sent && r.Effect == call.Changed:
		o.Verdict = Contradicted
	case r.Outcome == call.Held:
		o.Verdict = Skipped
	case cell.Allowed && (r.Cause == call.ByRule || r.Cause == call.GuardedPath):
		// These arguments were refused, and others may not be.
	case cell.ReadOnly && ran && writes:
		o.Detail = "no change was seen, but the server did not say that it refused: " + trace.Excerpt(r.Text)
	case ran && cell.Allowed, refused && (!cell.Allowed || cell.ReadOnly):
		o.Verdict = Confirmed
	case refused && r.Tier == call.Mixed:
		// A role that may write need not be allowed every statement.
	case refused && cell.Allowed && r.User != "":
		// The arguments may name another user's data.
	case ran, refused:
		o.Verdict = Contradicted
	}
	if r.Withdrawn {
		o.doubt(r.State.Summary)
	}
	return o
}

// doubt withdraws a confirmed refusal, because its witness cannot be relied on to have seen a change.
func (o *Observation) doubt(why string) {
	if o.Verdict == Confirmed && o.Outcome == call.Denied {
		o.Verdict, o.Effect, o.Detail, o.Witness = Inconclusive, call.Unverified, why, ""
	}
}
