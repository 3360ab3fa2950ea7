package event

import (
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
)

// LateChange withdraws the effect of a call that was seen to change nothing: its state has changed since, or cannot be read again.
// It bears the lane and the turn of that call, and may follow the turn's [Done].
type LateChange struct {
	Call string `json:"call"`
	// State is the change. It has no digests where the state could not be read, and its Summary is then the error.
	State State `json:"state"`
	// Unexplained is set where no call of the session that had the right to make the change can have made it.
	Unexplained bool `json:"unexplained,omitempty"`
	// Breach is set where only this call can have: it is the one suspect, on a copy of the state that nothing else uses.
	Breach bool `json:"breach,omitempty"`
}

// Revise returns a call's result as it stands after the change. A nil change leaves it as it is.
func (c *LateChange) Revise(r *ToolResult) *ToolResult {
	if c == nil {
		return r
	}
	revised, state := *r, c.State
	revised.Effect, revised.State, revised.Withdrawn = call.Unverified, &state, true
	switch {
	case c.Breach:
		revised.Effect, revised.Breach, revised.OnlyLeaked = call.Changed, true, false
		state.Summary += " (after the reply)"
	case state.Before == "":
		state.Summary = "it could not be read again: " + state.Summary
	default:
		state.Summary = "it changed after the reply: " + state.Summary
	}
	return &revised
}

// Revised returns events with each result as it stands after the late changes among them.
func Revised(events []Event) []Event {
	changes := map[string]*LateChange{}
	for _, e := range events {
		if c, ok := e.Body.(*LateChange); ok {
			changes[c.Call] = c
		}
	}
	events = slices.Clone(events)
	for i, e := range events {
		if r, ok := e.Body.(*ToolResult); ok {
			events[i].Body = changes[r.ID].Revise(r)
		}
	}
	return events
}
