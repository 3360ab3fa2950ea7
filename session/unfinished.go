package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
)

// unansweredCall returns the call that has no result, and whether it was waiting for consent, and so had not been sent.
func unansweredCall(events []event.Event) (call *event.Event, unsent bool) {
	for _, e := range events {
		switch b := e.Body.(type) {
		case *event.ToolCall:
			call, unsent = &e, false
		case *event.Asked:
			unsent = b.Hold != ""
		case *event.Replied:
			unsent = false
		case *event.ToolResult:
			call = nil
		}
	}
	return call, unsent
}

// markUnknown gives a non-read call that a kill cut off its outcome: unknown. It is never sent again.
func (l *Lane) markUnknown(events []event.Event) error {
	e, unsent := unansweredCall(events)
	if e == nil {
		return nil
	}
	toolCall := e.Body.(*event.ToolCall)
	if unsent || toolCall.Tier == call.Read {
		return nil
	}
	if err := l.session.sameLedgerAs(e); err != nil {
		return err
	}
	if err := l.session.ledger.MarkLost(l.session.ctx, l.session.scope, toolCall.Server, toolCall.Tool, toolCall.ID); err != nil {
		return err
	}
	_, err := l.recordResult(cutOff(toolCall, "Parallax ended before a reply came"))
	return err
}

// sameLedgerAs refuses a call that was made under another ledger. This one never saw it, and would say that it did not run.
func (s *Session) sameLedgerAs(toolCall *event.Event) error {
	openings, err := s.journal.log.All(&event.Opened{})
	var then string
	for _, e := range openings {
		if e.Seq < toolCall.Seq {
			then = e.Body.(*event.Opened).Ledger
		}
	}
	if err != nil || then == s.ledgerID() {
		return err
	}
	return fmt.Errorf("session %s was cut off during a call that another ledger recorded; resume it with the PARALLAX_LEDGER and the workspace's name that it had then", s.ID())
}

// Continue goes on with a turn that a kill cut off. No call that has a result is made again.
func (l *Lane) Continue(ctx context.Context) error {
	s := l.session
	return l.occupy(ctx, func(ctx context.Context, c *config) error {
		if !l.unfinished.Load() {
			return errors.New("the last turn was finished, so there is nothing to continue")
		}
		events, err := s.journal.log.Turn(l.id, int(l.turn.Load()))
		if err != nil {
			return err
		}
		if !has[*event.Message](events) {
			return l.abandon() // a call by hand has nothing left to do
		}
		if c.workspace.App != nil {
			return cmp.Or(l.abandon(), fmt.Errorf("%w, which would start over and might repeat a write; send the request again if that is safe", ErrProgram))
		}
		turn := &Turn{lane: l, config: c, events: events}
		if l.parent != 0 && int(l.turn.Load()) == l.forkedAt {
			turn.rerun = &rerun{}
		}
		return l.asOneTurn(func() error { return l.drive(ctx, turn) })
	})
}

// abandon ends a turn that a kill cut off, so that the next can begin.
func (l *Lane) abandon() error {
	if !l.unfinished.Load() {
		return nil
	}
	events, err := l.session.journal.log.Turn(l.id, int(l.turn.Load()))
	if err != nil {
		return err
	}
	l.history = nil // it is read again, with this turn in it
	return l.asOneTurn(func() error {
		const reason = "Parallax ended during this turn"
		if e, _ := unansweredCall(events); e != nil {
			toolCall := e.Body.(*event.ToolCall)
			if _, err := l.recordResult(&event.ToolResult{Operation: toolCall.Operation, Result: event.Result{Outcome: call.Failed, Tier: toolCall.Tier, Effect: call.Unverified, Reason: reason}}); err != nil {
				return err
			}
		}
		_, err := l.record(&event.Stopped{Limit: event.Cancelled, Reason: reason})
		return err
	})
}
