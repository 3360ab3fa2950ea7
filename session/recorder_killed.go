package session

import (
	"errors"
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
)

// finishAbandoned ends the turns of recording gates that were killed during a call. Nobody resumes such a session,
// so that falls to whoever next joins or reads it.
func (j *Journal) finishAbandoned() error {
	turns, err := j.log.AbandonedTurns()
	for _, turn := range turns {
		failed := j.finishHostTurn(turn.Number)
		turn.Release(failed == nil)
		err = errors.Join(err, failed)
	}
	return err
}

func (j *Journal) finishHostTurn(turn int) error {
	events, err := j.log.Turn(hostLane, turn)
	if err != nil || !has[*event.ToolCall](events) || has[*event.Done](events) {
		return err
	}
	endings := []event.Body{&event.Done{}}
	if e, _ := unansweredCall(events); e != nil {
		endings = slices.Insert(endings, 0, event.Body(cutOff(e.Body.(*event.ToolCall), "the gate ended before a reply came")))
	}
	for _, body := range endings {
		if _, err := j.record(hostLane, turn, body); err != nil {
			return err
		}
	}
	return nil
}

// cutOff is the result of a call that may have been sent when its process was killed.
func cutOff(toolCall *event.ToolCall, reason string) *event.ToolResult {
	result := event.Result{Outcome: call.Unknown, Tier: toolCall.Tier, Sent: true, Effect: call.Unverified, Reason: reason}
	if toolCall.Tier == call.Read {
		result.Outcome = call.Failed
	}
	return &event.ToolResult{Operation: toolCall.Operation, Result: result}
}
