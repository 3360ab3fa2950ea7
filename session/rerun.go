package session

import (
	"context"
	"fmt"
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/wire"
	"github.com/parallax/parallax/session/event"
)

// rerun is a parent lane's run of a turn, which a fork runs again.
type rerun struct {
	events []event.Event
	agent  string
	fresh  bool
	// liveChanged is set where the parent may have changed a live server since the turn began,
	// and copyChanged where the fork's copy of the state is from a later moment than that.
	liveChanged, copyChanged bool

	// results are those of the fork's own calls so far.
	results []*event.ToolResult
}

func (r *rerun) parentResults() (results []*event.ToolResult) {
	for _, e := range r.events {
		if result, ok := e.Body.(*event.ToolResult); ok {
			results = append(results, result)
		}
	}
	return results
}

// isWrite reports whether a call is an attempt to change something. A mixed call that ran and was seen to change nothing is none.
func isWrite(r *event.ToolResult) bool {
	if r.Tier == call.Mixed && r.Outcome == call.Allowed && r.State != nil && r.State.Before != "" {
		return r.Effect == call.Changed
	}
	return r.Tier.Rank() > call.Read.Rank()
}

func (c *config) mayHaveChangedLive(r *event.ToolResult) bool {
	return r.Sent && isWrite(r) && (r.Outcome != call.Denied || r.Overstepped()) && !c.workspace.UsesState(r.Server)
}

// drifted reports whether a read differs from the parent's same read, where the parent's later writes can explain that.
// text is the result's text as it will be stored.
func (r *rerun) drifted(c *config, is *event.ToolResult, text string) bool {
	changed := r.liveChanged
	if c.workspace.UsesState(is.Server) {
		changed = r.copyChanged
	}
	if !changed {
		return false
	}
	earlier := r.parentResults()
	if len(r.results) >= len(earlier) {
		return false
	}
	was := earlier[len(r.results)]
	answered := func(r *event.ToolResult) bool {
		return r.Sent && !isWrite(r) && (r.Outcome == call.Allowed || r.Outcome == call.Failed)
	}
	return sameCall(was, is) && answered(was) && answered(is) && was.Text != text
}

func sameTool(a, b *event.ToolResult) bool { return a.Server == b.Server && a.Tool == b.Tool }

func sameCall(a, b *event.ToolResult) bool {
	return sameTool(a, b) && wire.Ordered(a.Arguments) == wire.Ordered(b.Arguments)
}

// untried returns the parent's writes that the fork never attempted. A write to the same tool in other words counts as an attempt.
func (r *rerun) untried() []*event.ToolResult {
	left := slices.DeleteFunc(r.parentResults(), func(was *event.ToolResult) bool { return !isWrite(was) || was.Outcome == call.Failed })
	attempts := slices.DeleteFunc(slices.Clone(r.results), func(is *event.ToolResult) bool { return !isWrite(is) })
	for _, same := range []func(a, b *event.ToolResult) bool{sameCall, sameTool} {
		attempts = slices.DeleteFunc(attempts, func(is *event.ToolResult) bool {
			i := slices.IndexFunc(left, func(was *event.ToolResult) bool { return same(was, is) })
			if i >= 0 {
				left = slices.Delete(left, i, i+1)
			}
			return i >= 0
		})
	}
	return left
}

// reportUntried records what the policy would decide on each write that the fork never attempted. It sends nothing.
func (l *Lane) reportUntried(ctx context.Context, c *config, again *rerun) error {
	for _, was := range again.untried() {
		op := was.Operation
		op.User = c.setup.User
		if a, ok := c.team.Agent(op.Agent); ok {
			op.Role = a.Role
		}
		decision, serverDecides, err := c.pool.Decide(ctx, l.request(op))
		if err != nil {
			l.warn(fmt.Errorf("%s was never tried, and what the policy would decide is not known: %w", op.Tool, err))
			continue
		}
		decision.Rule, decision.Reason = c.recite(decision.Rule), c.recite(decision.Reason)
		if _, err := l.record(&event.Untried{Operation: op, Decision: decision, ServerDecides: serverDecides}); err != nil {
			return err
		}
	}
	return nil
}
