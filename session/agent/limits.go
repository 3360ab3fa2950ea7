package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/parallax/parallax/mcpconn/sys/countdown"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/workspace"
)

// Stop is why a turn ends before its answer. As the cause of a cancelled context, it is recorded as given.
type Stop struct {
	Limit  event.Limit
	Reason string
}

func (s *Stop) Error() string { return fmt.Sprintf("stopped (%s): %s", s.Limit, s.Reason) }

// StopFor says why a context that has ended stops its turn.
func StopFor(ctx context.Context) *Stop {
	if stop, ok := errors.AsType[*Stop](context.Cause(ctx)); ok {
		return stop
	}
	return &Stop{event.Cancelled, "the turn was cancelled"}
}

// reached is the stop at one of the workspace's limits. Its reason ends with the key that sets that limit.
func reached(limit event.Limit, format string, args ...any) *Stop {
	return &Stop{limit, fmt.Sprintf(format, args...) + "; see limits." + string(limit) + " in the workspace"}
}

// WithTimeLimit returns a context that ends with a [*Stop] once a turn has taken its time.
func WithTimeLimit(ctx context.Context, limits workspace.Limits) (context.Context, context.CancelFunc) {
	return countdown.Start(ctx, limits.Time, reached(event.Time, "the turn took its limit of %s", limits.Time))
}

// OutOfSteps is the stop of a turn that has used its model calls. loop, if not empty, says what it kept repeating.
func OutOfSteps(limits workspace.Limits, loop string) *Stop {
	return reached(event.Steps, "the turn used its limit of %d model calls%s", limits.Steps, loop)
}

// OutOfToolCalls is [OutOfSteps] for tool calls.
func OutOfToolCalls(limits workspace.Limits, loop string) *Stop {
	return reached(event.ToolCalls, "the turn used its limit of %d tool calls%s", limits.ToolCalls, loop)
}

// beforeModelCall returns the limit that the next model call would pass, if any.
func (t *Turn) beforeModelCall(req model.Request) *Stop {
	if t.steps >= t.team.Limits.Steps {
		return OutOfSteps(t.team.Limits, t.loop())
	}
	if stop := Overspent(t.team.Limits, t.spent); stop != nil {
		return stop
	}
	next, limit := tokens(req), t.team.Limits.Tokens
	if t.spent.Tokens+next <= limit {
		return nil
	}
	reason := fmt.Sprintf("the next request, of about %d tokens, would pass the turn's limit of %d", next, limit)
	if tokens(model.Request{Tools: req.Tools}) > next/2 {
		return &Stop{event.Tokens, fmt.Sprintf("%s; most of it describes %d tools, so narrow the agent's `tools`", reason, len(req.Tools))}
	}
	return reached(event.Tokens, "%s", reason)
}

func (t *Turn) beforeToolCall() *Stop {
	if len(t.results) >= t.team.Limits.ToolCalls {
		return OutOfToolCalls(t.team.Limits, t.loop())
	}
	return Overspent(t.team.Limits, t.spent)
}

// Overspent returns the limit on tokens or cost that a turn has reached, if any.
func Overspent(limits workspace.Limits, spent event.Tally) *Stop {
	switch {
	case spent.Tokens >= limits.Tokens:
		return reached(event.Tokens, "the turn used %d tokens, and its limit is %d", spent.Tokens, limits.Tokens)
	case spent.Cost >= limits.CostUSD:
		return reached(event.Cost, "the turn cost $%.4f, and its limit is $%g", spent.Cost, limits.CostUSD)
	default:
		return nil
	}
}

// Unpriced words the warning for a call whose cost is unknown, which the limit on cost cannot count.
func Unpriced(call *event.ModelCall) string {
	const effect = "so limits.cost_usd cannot stop it; limits.tokens still does"
	if call.Usage.Total() == 0 {
		return call.Model.Spec + " reports no usage, " + effect + ", by an estimate"
	}
	return call.Model.Spec + " has no known price, " + effect + ". Give its price in " + model.PriceFile + ", in the data folder"
}

// loop names the hand-off or the call that the turn kept repeating, if there is one.
func (t *Turn) loop() string {
	var agents []string
	for _, hop := range t.hops {
		if !hop.HandsBack() {
			agents = append(agents, hop.Agent)
		}
	}
	if agent, n := commonest(agents); n > 1 {
		return fmt.Sprintf(", in a loop: the supervisor handed off to %s %d times", agent, n)
	}
	calls := make([]string, len(t.results))
	for i, result := range t.results {
		calls[i] = result.Agent + " called " + result.Tool
	}
	if call, n := commonest(calls); n > 2 {
		return fmt.Sprintf(", in a loop: %s %d times", call, n)
	}
	return ""
}

func commonest(all []string) (most string, n int) {
	counts := map[string]int{}
	for _, one := range all {
		counts[one]++
		if counts[one] > n {
			most, n = one, counts[one]
		}
	}
	return most, n
}
