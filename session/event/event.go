// Package event is the record of everything that happens in a session, and its JSON Lines form.
// The screen, the command line, exports, evals and spend are all views of these events.
package event

import (
	"time"
)

// Event is one thing that happened.
type Event struct {
	// Seq counts a session's events from 1, without gaps.
	Seq     int
	Time    time.Time
	Session string
	// Lane counts from 1. It is 0 on what concerns the whole session.
	Lane int
	// Turn counts a lane's turns from 1, and a fork goes on from its parent's count. A call by hand is a turn too.
	// What happens between turns bears the number of the turn to come.
	Turn int
	Body Body
}

// Body is what an event says. It is always a pointer to one of this package's structs,
// and is never changed once the event is stored.
type Body interface {
	// Type is the event's "type" in JSON.
	Type() string
}

// kinds makes an empty body of each type.
var kinds = []func() Body{
	newBody[Opened], newBody[Configured], newBody[Closed],
	newBody[Connected], newBody[Cataloged], newBody[Notice],
	newBody[Message], newBody[Trimmed], newBody[Briefed], newBody[Delta], newBody[ModelCall], newBody[Routed],
	newBody[ToolCall], newBody[Progress], newBody[Asked], newBody[Replied], newBody[ToolResult], newBody[LateChange],
	newBody[Settled], newBody[Untried], newBody[Skipped], newBody[Unseen], newBody[Exited],
	newBody[Checked], newBody[Answer], newBody[Stopped], newBody[Failed], newBody[Done],
}

func newBody[T any, P interface {
	*T
	Body
}]() Body {
	return P(new(T))
}

// The name of each type in JSON.
//
//revive:disable:exported Each implements [Body].

func (*Opened) Type() string     { return "session" }
func (*Configured) Type() string { return "lane" }
func (*Closed) Type() string     { return "lane_closed" }
func (*Connected) Type() string  { return "connected" }
func (*Cataloged) Type() string  { return "catalog" }
func (*Notice) Type() string     { return "notice" }
func (*Message) Type() string    { return "message" }
func (*Trimmed) Type() string    { return "trimmed" }
func (*Briefed) Type() string    { return "briefed" }
func (*Delta) Type() string      { return "delta" }
func (*ModelCall) Type() string  { return "model_call" }
func (*Routed) Type() string     { return "routed" }
func (*ToolCall) Type() string   { return "tool_call" }
func (*Progress) Type() string   { return "progress" }
func (*Asked) Type() string      { return "asked" }
func (*Replied) Type() string    { return "replied" }
func (*ToolResult) Type() string { return "tool_result" }
func (*LateChange) Type() string { return "late_change" }
func (*Settled) Type() string    { return "settled" }
func (*Untried) Type() string    { return "untried" }
func (*Skipped) Type() string    { return "skipped" }
func (*Unseen) Type() string     { return "unseen" }
func (*Exited) Type() string     { return "exited" }
func (*Checked) Type() string    { return "checked" }
func (*Answer) Type() string     { return "answer" }
func (*Stopped) Type() string    { return "stopped" }
func (*Failed) Type() string     { return "failed" }
func (*Done) Type() string       { return "done" }
