package session

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/event"
)

// origin is where a call comes from, which decides whether it may write to a live server unasked.
type origin struct {
	CallOptions
	// rerun is set where a fork runs its parent's turn again.
	rerun *rerun
	// scripted is set for the offline model and a replay.
	scripted bool
	// byHand is set where a person chose the arguments, and no model will see the result.
	byHand bool
	// recorded is the call's own event, where it was stored before a kill.
	recorded *event.Event
}

// call is the one path of every call: stored, sent through the lane's pool, and its result stored.
func (l *Lane) call(ctx context.Context, c *config, op event.Operation, from origin) (*event.ToolResult, error) {
	if len(op.Arguments) == 0 || string(op.Arguments) == "null" {
		op.Arguments = json.RawMessage("{}")
	}
	if !bytes.HasPrefix(bytes.TrimSpace(op.Arguments), []byte("{")) {
		return l.reject(op, "the arguments are not a JSON object")
	}
	expected, err := c.pool.Expect(ctx, l.request(op))
	if err != nil {
		return l.reject(op, err.Error())
	}
	conversation := l.flow
	if from.byHand {
		conversation = laneFlow{}
	}
	checked, err := conversation.check(ctx, op, expected.Tier)
	if err != nil {
		return nil, err
	}
	result := &event.ToolResult{Flow: storedFlow(c.workspace, op, checked)}
	if c.workspace.UsesState(op.Server) {
		if err := l.isolate(ctx, c, op.Server, expected); err != nil {
			return nil, err
		}
		defer l.state.Pin()()
		if at := l.state.Location(); at != c.state {
			result.Copy = at.ID()
		}
	}
	if from.recorded == nil {
		stored, err := l.record(&event.ToolCall{Operation: op, Tier: expected.Tier})
		if err != nil {
			return nil, err
		}
		from.recorded = &stored
	}
	op.ID = from.recorded.Body.(*event.ToolCall).ID

	result.Operation, result.Result = op, event.ResultOf(l.send(ctx, c, op, expected, from, checked.Hold()))
	result.Rule, result.Reason = c.recite(result.Rule), c.recite(result.Reason)
	markCanaries(c.workspace, result)
	if c.mayHaveChangedLive(result) {
		l.wroteLive.Store(l.turn.Load())
	}
	if again := from.rerun; again != nil {
		result.Drifted = again.drifted(c, result, l.session.secrets.Text(l.fromCopy(result.Text)))
		again.results = append(again.results, result)
	}
	stored, err := l.recordResult(result)
	if err != nil {
		return nil, err
	}
	return stored, conversation.add(ctx, stored)
}

// request addresses an operation to the lane's own copy of the state.
func (l *Lane) request(op event.Operation) mcpconn.Request {
	req := mcpconn.Request{ID: op.ID, Operation: call.Operation{
		Principal:  op.Principal(),
		Capability: call.Capability{Kind: op.Kind, Server: op.Server, Name: op.Tool},
		Arguments:  op.Arguments,
	}}
	if l.state.Location() != l.session.state {
		req.Name, req.Arguments = l.toCopy(req.Name), redact.Strings(req.Arguments, l.toCopy)
	}
	return req
}

// send makes a call that is already stored. If the call is held, and a person is there, it asks for their consent.
func (l *Lane) send(ctx context.Context, c *config, op event.Operation, expected call.Decision, from origin, flowHold string) mcpconn.Result {
	s := l.session
	req := l.request(op)
	req.Hold, req.FlowHold = l.hold(op.Server, expected, from), flowHold
	req.WitnessRead, req.AwaitLateWrites, req.NoWait = from.WitnessRead, s.options.Bulk, from.NoWait
	req.Late = l.lateChanges(c, op)
	req.Progress = func(done, total float64, message string) {
		_, _ = l.record(&event.Progress{Call: op.ID, Done: done, Total: total, Message: message}) // the result will say if the store is broken
	}
	req.Meta = map[string]string{}
	maps.Copy(req.Meta, from.Meta)
	if s.options.TraceParent != nil {
		req.Meta["traceparent"] = s.options.TraceParent(*from.recorded)
	}
	if expected.Tier != call.Read && expected.Allowed || expected.Tier == call.Admin {
		req.Fault = s.operator.takeFault()
	}
	if s.options.Attended {
		req.Ask = func(ctx context.Context, question mcpconn.Question) mcpconn.Response {
			return l.ask(ctx, &event.Asked{Operation: op, Question: (*event.Question)(&question)})
		}
	}
	result := c.pool.Call(ctx, req)
	if result.Cause == call.LiveServer && s.options.Attended && l.ask(ctx, &event.Asked{Operation: op, Hold: req.Hold}).Accept {
		req.Hold = ""
		result = c.pool.Call(ctx, req)
	}
	if result.Fault != req.Fault {
		s.operator.Inject(req.Fault) // it waits for a call that it can happen to
	}
	return result
}

func (l *Lane) recordResult(result *event.ToolResult) (*event.ToolResult, error) {
	stored, err := l.record(result)
	if err != nil {
		return nil, err
	}
	return stored.Body.(*event.ToolResult), nil
}

// reject records a call that could not be sent at all.
func (l *Lane) reject(op event.Operation, reason string) (*event.ToolResult, error) {
	if _, err := l.record(&event.ToolCall{Operation: op}); err != nil {
		return nil, err
	}
	return l.recordResult(&event.ToolResult{Operation: op, Result: event.Result{Outcome: call.Failed, Effect: call.Unverified, Reason: reason}})
}
