package mcpconn

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/parallax/parallax/mcpconn/countdown"
	"github.com/parallax/parallax/mcpconn/policy"
)

// Call is one request to a server, under the role of its Key.
type Call struct {
	Key
	// ID joins the call to its audit record, and keeps a non-read call from running twice.
	ID string
	// Agent narrows the call to that agent's patterns. It is empty for a person's own call.
	Agent     string
	Kind      policy.Kind
	Name      string
	Arguments json.RawMessage

	// Hold, if set, is why this call must not go to a live server if it is a permitted non-read one.
	Hold string
	// HoldRefused also holds a non-read call that the server itself is expected to refuse.
	HoldRefused bool
	Fault       Fault
	// Meta holds further members of the request's _meta. None of them bears on the identity.
	Meta map[string]string

	// Progress, if set, hears the server's reports.
	Progress func(done, total float64, message string)
	// Ask puts a server's question to a person. If it is nil, every question is cancelled.
	Ask func(context.Context, Question) Response
}

// Expect returns the policy's view of a call before it is made: its tier, and whether its role and agent may use that.
// The gate decides again when the call is sent, with the arguments.
func (p *Pool) Expect(ctx context.Context, call Call) (policy.Decision, error) {
	c, err := p.conn(ctx, call.Key)
	if err != nil {
		return policy.Decision{}, err
	}
	return c.expect(call), nil
}

func (c *conn) expect(call Call) policy.Decision {
	return c.gate.Policy.List(call.Role, call.Agent, c.listing.Load().capability(call))
}

// Call makes one call, and witnesses the state around it unless it is a read. It never sends a call twice of its own accord.
func (p *Pool) Call(ctx context.Context, call Call) Result {
	c, err := p.conn(ctx, call.Key)
	if err != nil {
		return Result{Outcome: Failed, Effect: Unverified, Reason: err.Error()}
	}
	expected := c.expect(call)
	if expected.Tier == policy.Read {
		return c.call(ctx, call, expected)
	}
	if c.endpoint.Disposable {
		call.Hold = ""
	}
	if call.Hold != "" && call.HoldRefused && c.endpoint.Enforcer == ByServer && expected.Cause == policy.LacksTier {
		result := unsent(expected, Held, call.Hold)
		result.Cause = policy.LiveServer
		return result
	}
	result := p.witnessed(ctx, c, expected, func() Result { return c.call(ctx, call, expected) })
	if result.Outcome == Unknown {
		if err := c.gate.Ledger.MarkLost(c.gate.Scope, call.Server, call.Name, call.ID); err != nil {
			p.options.Observer.Warned(call.Key, "the lost call could not be put on hold: "+err.Error())
		}
	}
	return result
}

// unsent is the result of a call that no verdict has come for yet.
func unsent(expected policy.Decision, outcome Outcome, reason string) Result {
	return Result{
		Outcome: outcome, Reason: reason, Effect: Unverified,
		Tier: expected.Tier, Hinted: expected.Hinted, Policy: expected.Revision,
	}
}

func (c *conn) call(ctx context.Context, call Call, expected policy.Decision) Result {
	timeout := cmp.Or(c.endpoint.Timeout, DefaultTimeout)
	ctx, stop := countdown.Start(ctx, timeout, fmt.Errorf("no reply came within %s", timeout))
	defer stop()
	release, err := c.take(ctx)
	if err != nil {
		return unsent(expected, Failed, err.Error())
	}
	defer release()
	c.running.Store(&running{ctx, call})
	defer c.running.Store(nil)

	if c.endpoint.Enforcer == ByOwnGate {
		// That gate is told no secret, and writes to the data folder. It refuses the mask.
		call.Arguments = c.gate.Masker.JSON(call.Arguments)
	}
	if call.Fault == KillServer && (!expected.Allowed || call.Hold != "") {
		call.Fault = "" // a call that is going to be stopped is never made to look lost
	}
	_, mark := c.stderrSince(0)
	started := time.Now()
	x, err := c.sendWithFault(ctx, call, expected.Tier == policy.Read)
	switch {
	case x.reply != nil:
	case errors.Is(context.Cause(ctx), context.Canceled):
		err = errors.New("it was cancelled before a reply came")
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case !c.alive():
		err = c.lastWords(errClosed)
	}
	result := c.judge(call, expected, x, err)
	result.PID, result.Millis = c.pid(), Millis(started)
	result.Stderr, _ = c.stderrSince(mark)
	return result
}

func (c *conn) stderrSince(mark int) (string, int) {
	if c.process == nil {
		return "", 0
	}
	return c.process.StderrSince(mark)
}
