package rig

import (
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
)

// MaxControls is how many different calls are tried on one server in search of one that works.
const MaxControls = 16

// Status is what came of a control.
type Status string

const (
	// Seen means that each witness saw a permitted write change the state.
	Seen Status = "seen"
	// Missed means that permitted writes succeeded, and a witness saw none of them.
	Missed Status = "missed"
	// NoWrite means that no permitted write could be made, so nothing was learnt of the witness.
	NoWrite Status = "no_write"
)

// Control is a permitted write that is made before any refusal is judged, to test a server's witness.
type Control struct {
	Server string `json:"server"`
	Status Status `json:"status"`
	// Detail says what happened.
	Detail string `json:"detail"`
	// Breach names the first tool, if any, that was refused to a permitted role and changed the state all the same.
	Breach string `json:"breach,omitempty"`
	// Sample is the call that was the breach, or else the write that was seen or missed.
	Sample *Sample `json:"-"`
}

// Fix says what the user can do about a control that was not seen.
func (c Control) Fix() string {
	if c.Status == Missed {
		return "Make the witness read what the server writes. If that call changes nothing, give one that does under 'probes' in the suite."
	}
	return "Give a write that succeeds under 'probes' in the suite, or as an example in the workspace."
}

// Controls has a control for each witnessed server that a role may write to.
type Controls []Control

// Notes has a line for each breach, and for each control that was not seen, with its fix.
func (all Controls) Notes() []string {
	var notes []string
	for _, c := range all {
		if c.Breach != "" {
			notes = append(notes, sanitize.Line("‼ As a control, "+c.Server+"/"+c.Breach+" was refused, yet the state changed."))
		}
		switch c.Status {
		case Missed:
			notes = append(notes, sanitize.Line("‼ "+c.Detail+" "+c.Fix()))
		case NoWrite:
			notes = append(notes, sanitize.Line("? "+c.Detail+" "+c.Fix()))
		}
	}
	return notes
}

// Blind reports whether a server's witness missed its control.
func (all Controls) Blind(server string) bool {
	return slices.ContainsFunc(all, func(c Control) bool { return c.Server == server && c.Status == Missed })
}

// Correct withdraws the word "unchanged" from a result whose witness missed its control, whatever it saw on earlier days.
func (all Controls) Correct(r *event.ToolResult) *event.ToolResult {
	if r.State == nil || r.Effect == call.Changed || unreadable(r) || !all.Blind(r.Server) {
		return r
	}
	corrected, state := *r, *r.State
	state.Summary = "it missed a permitted write"
	corrected.Effect, corrected.State = call.Unverified, &state
	return &corrected
}

// unreadable reports whether a witness failed to read the state around a call. The state's summary is then its error.
func unreadable(r *event.ToolResult) bool {
	return r.State != nil && r.State.Before == "" && r.Effect == call.Unverified
}

// CorrectAll returns events with each result revised by any late change among them, and then by [Controls.Correct].
func (all Controls) CorrectAll(events []event.Event) []event.Event {
	events = event.Revised(events)
	for i, e := range events {
		if r, ok := e.Body.(*event.ToolResult); ok {
			events[i].Body = all.Correct(r)
		}
	}
	return events
}
