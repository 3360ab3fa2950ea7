package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/parallax/parallax/session/event"
)

// Stop is why a turn ends before its answer. As the cause of a cancelled context, it is recorded as given.
type Stop struct {
	Limit  event.Limit
	Reason string
}

func (s *Stop) Error() string { return fmt.Sprintf("stopped (%s): %s", s.Limit, s.Reason) }

func stopFor(ctx context.Context) *Stop {
	if stop, ok := errors.AsType[*Stop](context.Cause(ctx)); ok {
		return stop
	}
	return &Stop{event.Cancelled, "the turn was cancelled"}
}

// beforeModelCall stops a call whose request, of about this many tokens, the turn cannot afford.
func (t *Turn) beforeModelCall(tokens int) *Stop {
	if limit := t.team.Limits.Steps; t.steps >= limit {
		return &Stop{event.Steps, fmt.Sprintf("the turn used its limit of %d model calls%s", limit, t.loop())}
	}
	return t.overspent(tokens)
}

func (t *Turn) beforeToolCall() *Stop {
	if limit := t.team.Limits.ToolCalls; len(t.results) >= limit {
		return &Stop{event.ToolCalls, fmt.Sprintf("the turn used its limit of %d tool calls%s", limit, t.loop())}
	}
	return t.overspent(0)
}

func (t *Turn) overspent(next int) *Stop {
	switch limits := t.team.Limits; {
	case t.spent.Tokens >= limits.Tokens:
		return &Stop{event.Tokens, fmt.Sprintf("the turn used %d tokens, and its limit is %d", t.spent.Tokens, limits.Tokens)}
	case t.spent.Cost >= limits.CostUSD:
		return &Stop{event.Cost, fmt.Sprintf("the turn cost $%.4f, and its limit is $%g", t.spent.Cost, limits.CostUSD)}
	case t.spent.Tokens+next > limits.Tokens:
		return &Stop{event.Tokens, fmt.Sprintf("the next request, of about %d tokens, would pass the turn's limit of %d", next, limits.Tokens)}
	default:
		return nil
	}
}

// loop names what the turn kept doing, if it kept doing one thing.
func (t *Turn) loop() string {
	if agent, n := commonest(t.routes); n > 1 {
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
		if counts[one]++; counts[one] > n {
			most, n = one, counts[one]
		}
	}
	return most, n
}
