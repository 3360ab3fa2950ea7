package store

import (
	"time"

	"github.com/parallax/parallax/session/event"
)

// Call is a stored tool call, in whichever session it was made.
type Call struct {
	Session Summary
	Time    time.Time
	Lane    int
	event.Operation
	// Result is nil if the process ended before the call did.
	Result *event.ToolResult
}

// Call finds the call with this id. It finds none that another host made through a gate, even if that was recorded.
func (s *Store) Call(id string) (Call, bool, error) {
	const byID = `type = 'tool_call' AND body ->> 'id' = ? AND body ->> 'from_host' IS NULL`
	sessions, err := s.summaries(`n = (SELECT id >> 32 FROM events WHERE `+byID+`)`, id)
	if len(sessions) == 0 {
		return Call{}, false, err
	}
	log := s.Log(sessions[0])
	sent, err := log.query(byID, id)
	if err != nil {
		return Call{}, false, err
	}
	turn, err := log.Turn(sent[0].Lane, sent[0].Turn)
	call := Call{Session: sessions[0], Time: sent[0].Time, Lane: sent[0].Lane, Operation: sent[0].Body.(*event.ToolCall).Operation}
	for _, e := range turn {
		if result, ok := e.Body.(*event.ToolResult); ok && result.ID == id {
			call.Result = result
		}
	}
	return call, true, err
}
