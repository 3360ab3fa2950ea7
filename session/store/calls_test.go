package store_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/store"
)

func sent(id string) event.Event {
	operation := event.Operation{ID: id, Server: "crm", Tool: "create", Arguments: json.RawMessage(`{"n":9007199254740993}`)}
	return event.Event{Lane: 2, Turn: 1, Body: &event.ToolCall{Operation: operation}}
}

func ended(id, server string, after time.Duration, outcome call.Outcome, effect call.Effect) event.Event {
	result := &event.ToolResult{Operation: event.Operation{ID: id, Server: server}}
	result.Outcome, result.Effect = outcome, effect
	return event.Event{Lane: 2, Turn: 1, Time: noon.Add(after), Body: result}
}

func TestACallIsFoundWithItsOwnResult(t *testing.T) {
	s := open(t, newPath(t))
	add(t, create(t, s, store.Summary{}), sent("elsewhere"))
	log := create(t, s, store.Summary{})
	add(t, log, sent("done"), sent("lost"), ended("done", "crm", 0, call.Allowed, call.Changed))

	done, found, err := s.Call("done")
	if err != nil || !found || done.Session.ID != log.ID() || done.Lane != 2 || !done.Time.Equal(noon) ||
		string(done.Arguments) != `{"n":9007199254740993}` || done.Result == nil || done.Result.Outcome != call.Allowed {
		t.Errorf("got %+v, %v", done, err)
	}
	if lost, found, err := s.Call("lost"); err != nil || !found || lost.Result != nil {
		t.Errorf("a call that never ended: %+v, %v", lost, err)
	}
	if _, found, err := s.Call("absent"); err != nil || found {
		t.Errorf("an absent call: found = %t, %v", found, err)
	}
}
