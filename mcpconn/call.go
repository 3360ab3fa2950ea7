package mcpconn

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/gate"
)

// Request is an operation, with how it is to be sent. Its Hint and Schema are not read: the server's catalog gives those.
type Request struct {
	call.Operation
	// ID joins the call to its audit record, and keeps a non-read call from running twice.
	ID string

	// Hold, if set, is why this call must not reach a live server, whether or not the server is expected to refuse it.
	Hold string
	// FlowHold, if set, is why the data-flow check holds this call, on any server. Only an approval of the operation lifts it.
	FlowHold string
	Fault    Fault
	// WitnessRead has the witnesses watch a read too. A read that changes the state is a breach.
	WitnessRead bool
	// AwaitLateWrites has the witnesses keep watching for a while after every reply that changed nothing, and not only after a refusal.
	AwaitLateWrites bool
	// NoWait has the witnesses stop watching at the reply, whatever it is. Only Late then hears of a late write.
	NoWait bool
	// Meta holds further members of the request's _meta. None of them bears on the identity.
	Meta map[string]string

	// Progress, if set, hears the server's reports, at most four a second and then the last.
	Progress func(done, total float64, message string)
	// Late, if set, hears at most once that the state changed after the call was seen to change nothing.
	// It may be called from any goroutine, until the call's server is disconnected.
	Late func(LateChange)
	// Ask puts a server's question to a person. If it is nil, every question is cancelled.
	Ask func(context.Context, Question) Response

	// relayed is set on another host's call. That host may change the state in other ways, so a change between calls is no news.
	relayed bool
}

// Key identifies the connection that carries the request.
func (r Request) Key() Key { return KeyOf(r.Server, r.Principal) }

// NewID returns an id for a call.
func NewID() string {
	var id [8]byte
	rand.Read(id[:])
	return fmt.Sprintf("%x", id)
}

// Expect returns the policy's view of a call before it is made: its tier, and whether its role and agent may use that.
// The gate decides again when the call is sent, with the arguments.
func (p *Pool) Expect(ctx context.Context, req Request) (call.Decision, error) {
	if known := p.unstarted(ctx, req.Key()); known != nil {
		cfg := p.options.Gate(req.Key())
		return cfg.Policy.InState(call.StateLocation(cfg.State)).List(req.Principal, known.listing.capability(req)), nil
	}
	c, err := p.conn(ctx, req.Key())
	if err != nil {
		return call.Decision{}, err
	}
	return c.expect(req), nil
}

// Decide returns the policy's decision on a call, with its arguments. It sends nothing, and records nothing.
// serverDecides is set where the call would go on to a server that checks the role itself.
func (p *Pool) Decide(ctx context.Context, req Request) (d call.Decision, serverDecides bool, err error) {
	c, err := p.conn(ctx, req.Key())
	if err != nil {
		return call.Decision{}, false, err
	}
	cfg := c.gate
	cfg.Agent = req.Agent
	d = gate.New(cfg).Decide(c.listing.Load().capability(req), req.Arguments)
	return d, c.endpoint.Enforcer == ByServer && (d.Allowed || d.Cause == call.LacksTier), nil
}

func (c *conn) expect(req Request) call.Decision {
	return c.decider.Policy().List(req.Principal, c.listing.Load().capability(req))
}

// Call makes one call, and witnesses the state around it unless it is a read. It never sends a call twice of its own accord.
func (p *Pool) Call(ctx context.Context, req Request) Result {
	c, err := p.conn(ctx, req.Key())
	if err != nil {
		return Result{Outcome: call.Failed, Effect: call.Unverified, Reason: err.Error()}
	}
	expected := c.expect(req)
	if c.endpoint.Disposable {
		req.Hold = ""
	}
	// The gate holds any other call itself.
	if req.Hold != "" && expected.Allowed && expected.Tier == call.Read {
		result := unsent(expected, call.Held, req.Hold)
		result.Cause = call.LiveServer
		return result
	}
	if expected.Tier == call.Read && !req.WitnessRead {
		return c.call(ctx, req, expected)
	}
	result := p.witnessed(ctx, &c.route, req, expected, func() Result { return c.call(ctx, req, expected) })
	if result.State != nil && result.Effect != call.Changed && result.Tier != call.Read && c.process != nil &&
		c.reachedServer(result) && !c.mayChange(req, result) {
		c.process.ExtendGrace(lateWriteGrace)
	}
	if result.HoldsTool() {
		if err := c.gate.Ledger.MarkLost(ctx, c.gate.Scope, req.Server, req.Name, req.ID); err != nil {
			p.options.Observer.Warned(req.Key(), "the lost call could not be put on hold: "+err.Error())
		}
	}
	return result
}

// unsent is the result of a call that no verdict has come for yet.
func unsent(expected call.Decision, outcome call.Outcome, reason string) Result {
	return Result{
		Outcome: outcome, Reason: reason, Effect: call.Unverified,
		Tier: expected.Tier, Hinted: expected.Hinted, Policy: expected.Revision,
	}
}

func (c *conn) call(ctx context.Context, req Request, expected call.Decision) Result {
	ctx, stop := c.withTimeout(ctx)
	defer stop()
	release, err := c.take(ctx)
	if err != nil {
		return unsent(expected, call.Failed, err.Error())
	}
	defer release()
	end := c.begin(ctx, req)
	defer end()

	if c.endpoint.Enforcer == ByOwnGate {
		// That gate is told no secret, and writes to the data folder. It refuses the mask.
		req.Arguments = c.gate.Masker.JSON(req.Arguments)
	}
	if req.Fault == KillServer && (!expected.Allowed || req.Hold != "" || req.FlowHold != "") {
		req.Fault = "" // a call that is going to be stopped is never made to look lost
	}
	_, mark := c.stderrSince(0)
	started := time.Now()
	x, err := c.sendWithFault(ctx, req, expected.Tier == call.Read)
	switch {
	case x.reply != nil:
		if c.httpFailure(x.reply).SessionGone {
			c.transport.Close() // it is about to end, and a write that raced with that would count as lost
		}
	case errors.Is(context.Cause(ctx), context.Canceled):
		err = errors.New("it was cancelled before a reply came")
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case !c.alive():
		err = c.closeWithCause(errClosed)
	}
	result := c.judge(req, expected, x, err)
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
