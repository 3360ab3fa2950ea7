package gate

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/flow"
)

// recordTime is how long a connection that has ended waits for its calls to be recorded.
const recordTime = time.Minute

var (
	errCancelled = errors.New("the host cancelled it before a reply came")
	errEnded     = errors.New("the connection ended before a reply came")
)

// Recorder keeps an account of the calls that pass through a gate. It is used from many goroutines.
type Recorder interface {
	// Listed hears all of the server's tools that the gate knows, each time that it has read a list of them.
	Listed(who call.Principal, tools []call.Capability)
	// Record calls send once, which decides the call and waits for its end. The client gets the reply when Record returns.
	// If Record returns an error without having called send, the call is refused. ctx ends when the client gives up.
	Record(ctx context.Context, c Call, send func() Exchange) error
}

// Call is a call of a tool, a read of a resource or a request for a prompt, which is yet to be decided.
type Call struct {
	call.Operation
	// ID is the one that its audit record will bear.
	ID string
	// Expected is the policy's view of the call, leaving its arguments aside.
	Expected call.Decision
	// Gate is the configuration of the gate that it came to, which a token may have narrowed.
	Gate Config
}

// Exchange is what became of a call at the gate.
type Exchange struct {
	// Request is nil if the call ended before it was decided.
	Request json.RawMessage
	// Response is nil if none came, and Err then says why.
	Response json.RawMessage
	Err      error
	// Verdict is nil if the call was not decided.
	Verdict *Verdict
	// Flow is nil if the data-flow check had nothing to judge.
	Flow *flow.Report
}

// recording diverts the reply to a call to the goroutine that records it.
type recording struct {
	reply  chan json.RawMessage
	giveUp context.CancelCauseFunc
}

// dispatchRecorded is [pipe.dispatch] inside the recorder. Calls are dispatched in the order in which they came.
func (p *pipe) dispatchRecorded(x *exchange) {
	ctx, giveUp := context.WithCancelCause(context.WithoutCancel(p.ctx))
	rec := &recording{reply: make(chan json.RawMessage, 1), giveUp: giveUp}
	capability := p.capability(x.Kind, x.Name)

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pending == nil {
		giveUp(errEnded)
		return
	}
	if tool, known := p.catalog.tools[x.Name]; known && x.Kind == call.Tool {
		capability = tool
	}
	x.recording = rec
	previous, dispatched := p.dispatched, make(chan struct{})
	p.dispatched = dispatched
	p.answering.Add(1)
	p.recordings.Go(func() {
		defer p.answering.Add(-1)
		defer giveUp(nil)
		defer context.AfterFunc(p.ctx, func() { giveUp(errEnded) })()
		if previous != nil {
			<-previous
		}
		p.runRecorded(ctx, x, capability, rec, dispatched)
	})
}

// runRecorded takes one call through the recorder, and answers it. It closes dispatched once the next call may go.
func (p *pipe) runRecorded(ctx context.Context, x *exchange, capability call.Capability, rec *recording, dispatched chan struct{}) {
	who := p.principal(x.Request)
	who.Agent = p.shown(who.Agent)
	c := Call{
		Operation: call.Operation{Principal: who, Capability: capability, Arguments: x.Arguments},
		ID:        x.callID(), Expected: p.listed(who, capability), Gate: p.cfg,
	}
	var ended *Exchange
	err := p.cfg.Recorder.Record(ctx, c, func() Exchange {
		if ctx.Err() == nil {
			p.dispatch(x)
		}
		close(dispatched)
		ended = p.awaitEnd(ctx, x, rec)
		return *ended
	})
	if ended == nil {
		close(dispatched)
		p.forget(x)
		if err != nil && ctx.Err() == nil {
			p.toClient(refusal(x.Request, p.record(p.ctx, unrecorded(p.entry(x.Request, c.Expected), err))))
		}
		return
	}
	if err != nil {
		p.warn("the session could not store what became of a call: %v", err)
	}
	if ended.Response != nil {
		p.toClient(ended.Response)
	}
}

// awaitEnd waits for the reply to a recorded call. A reply that comes after the client gave up goes straight to the client.
func (p *pipe) awaitEnd(ctx context.Context, x *exchange, rec *recording) *Exchange {
	var ended Exchange
	select {
	case ended.Response = <-rec.reply:
	case <-ctx.Done():
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if ended.Response == nil && x.recording == nil { // The reply came at the last moment.
		ended.Response = <-rec.reply
	}
	if ended.Response == nil {
		// A call that is recorded as not sent must not be sent after all.
		x.recording, x.cancelled, ended.Err = nil, true, context.Cause(ctx)
	}
	if x.sent {
		ended.Request, ended.Verdict = x.Raw, new(verdictFor(x.entry))
	} else if v, ok := VerdictOf(ended.Response); ok {
		ended.Request, ended.Verdict = x.Raw, &v
	}
	ended.Flow = x.flow.Load()
	return &ended
}

// divert hands the reply to a recorded call to its goroutine, and reports whether there was one.
func (p *pipe) divert(x *exchange, reply []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if x.recording == nil {
		return false
	}
	x.recording.reply <- reply
	x.recording = nil
	return true
}

// awaitRecordings lets the calls of a connection that has ended be recorded, and their last replies be delivered.
// The wait is bounded because a client that has stopped reading would block a delivery for good.
func (p *pipe) awaitRecordings() {
	done := make(chan struct{})
	go func() {
		p.recordings.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(recordTime):
	}
}
