package telemetry

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/parallax/parallax/session/event"
)

// laneKey identifies one lane of one session.
type laneKey struct {
	session string
	lane    int
}

// sessionInfo is all that is kept of a session between its turns. It is small, since an eval may open a million sessions.
type sessionInfo struct{ workspace, feature string }

// connectionKey identifies a server and a role in a workspace, across its sessions.
type connectionKey struct {
	workspace string
	event.Key
}

// turn holds the spans that are open: the root, the agent at work, if any, and calls by their IDs.
type turn struct {
	tracer      trace.Tracer
	root, agent trace.Span
	calls       map[string]trace.Span
}

// Observe takes the next event of a session. It never waits for the collector.
func (t *Tracer) Observe(e event.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	at, from := laneKey{e.Session, e.Lane}, t.sessions[e.Session]
	var connection event.Hello
	switch b := e.Body.(type) {
	case *event.Opened:
		t.sessions[e.Session] = sessionInfo{b.Workspace, b.Feature}
	case *event.Connected:
		t.connections[connectionKey{from.workspace, b.Key}] = b.Hello
	case *event.ToolResult:
		connection = t.connections[connectionKey{from.workspace, b.Connection()}]
	case *event.LateChange:
		// The call's span has ended, and perhaps its turn's.
		late := turn{tracer: t.tracer}
		late.start(nil, e.Time, lateChangeSpan(b)).End(trace.WithTimestamp(e.Time))
	case *event.Message, *event.Briefed, *event.ModelCall, *event.ToolCall:
		// A call by hand has no message, and a resumed turn may go on with any of these.
		if t.turns[at] == nil {
			t.turns[at] = &turn{tracer: t.tracer, calls: map[string]trace.Span{}}
			t.turns[at].root = t.turns[at].start(nil, began(e), workflowSpan(e, from))
		}
	}
	if turn := t.turns[at]; turn != nil {
		turn.observe(e, connection)
		// A routing probe is in no lane and has no Done, so each of its model calls is a tree by itself.
		if _, done := e.Body.(*event.Done); done || e.Lane == 0 {
			turn.end(e.Time)
			delete(t.turns, at)
		}
	}
}

// TraceParent is the W3C trace context of a [event.ToolCall] that was just observed, so that the server can continue the trace.
func (t *Tracer) TraceParent(e event.Event) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	call, ok := e.Body.(*event.ToolCall)
	turn := t.turns[laneKey{e.Session, e.Lane}]
	if !ok || turn == nil {
		return ""
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(trace.ContextWithSpan(context.Background(), turn.calls[call.ID]), carrier)
	return carrier.Get("traceparent")
}

// observe takes an event of the turn. For a result, connection is the one that it came over.
func (t *turn) observe(e event.Event, connection event.Hello) {
	switch b := e.Body.(type) {
	case *event.Briefed:
		t.endAgent(e.Time)
		t.agent = t.start(t.root, e.Time, agentSpan(e, b))
	case *event.ModelCall:
		if t.agent != nil {
			t.agent.SetAttributes(modelAttributes(b.Model)...)
		}
		if b.Reused {
			return // no model was asked
		}
		span := t.start(t.parent(), began(e), chatSpan(e, b))
		if b.Error != "" {
			fail(span, "model_error")
		}
		span.End(trace.WithTimestamp(e.Time))
	case *event.ToolCall:
		t.calls[b.ID] = t.start(t.parent(), e.Time, callSpan(b))
	case *event.ToolResult:
		if span := t.calls[b.ID]; span != nil {
			span.SetAttributes(resultAttributes(b, connection)...)
			fail(span, errorType(b))
			span.End(trace.WithTimestamp(e.Time))
			delete(t.calls, b.ID)
		}
	case *event.Routed, *event.Answer:
		t.endAgent(e.Time)
	case *event.Stopped:
		t.root.SetAttributes(attribute.String(stoppedKey, string(b.Limit)))
		fail(t.root, "stopped")
		fail(t.parent(), "stopped")
	case *event.Failed:
		fail(t.root, "failed")
		fail(t.parent(), "failed")
	}
}

// began is when the work that an event reports began.
func began(e event.Event) time.Time {
	if call, ok := e.Body.(*event.ModelCall); ok {
		return e.Time.Add(-time.Duration(call.Millis * float64(time.Millisecond)))
	}
	return e.Time
}

func (t *turn) start(parent trace.Span, at time.Time, d spanSpec) trace.Span {
	_, span := t.tracer.Start(trace.ContextWithSpan(context.Background(), parent), d.name,
		trace.WithTimestamp(at), trace.WithSpanKind(d.kind), trace.WithAttributes(d.attributes...))
	return span
}

func (t *turn) parent() trace.Span {
	if t.agent != nil {
		return t.agent
	}
	return t.root
}

func (t *turn) endAgent(at time.Time) {
	if t.agent != nil {
		t.agent.End(trace.WithTimestamp(at))
		t.agent = nil
	}
}

func (t *turn) end(at time.Time) {
	for _, span := range t.calls {
		span.End(trace.WithTimestamp(at))
	}
	t.endAgent(at)
	t.root.End(trace.WithTimestamp(at))
}

// fail marks a span with a kind of error, if there is one.
func fail(span trace.Span, kind string) {
	if kind != "" {
		span.SetAttributes(attribute.String(errorKey, kind))
		span.SetStatus(codes.Error, "")
	}
}
