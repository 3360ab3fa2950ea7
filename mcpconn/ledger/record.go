package ledger

import (
	"time"

	"github.com/parallax/parallax/mcpconn/call"
)

// Action is what a gate did with a request, or what a person did to the ledger.
type Action string

// What a gate does.
const (
	Allowed Action = "allowed"
	Denied  Action = "denied"
	Held    Action = "held"
	// Delegated was sent although its role lacks the tier, for the server to refuse.
	Delegated Action = "delegated"
	// Repeated bore a known key, and was not sent again.
	Repeated Action = "repeated"
	// Breach follows the record of a request whose response held another user's canary.
	Breach Action = "breach"
)

// What a person does.
const (
	Halted   Action = "halted"
	Lifted   Action = "lifted"
	Revoked  Action = "revoked"
	Restored Action = "restored"
	Approved Action = "approved"
	Settled  Action = "settled"
)

// Actions lists the name of every action.
func Actions() (names []string) {
	for _, a := range []Action{Allowed, Denied, Held, Delegated, Repeated, Breach, Halted, Lifted, Revoked, Restored, Approved, Settled} {
		names = append(names, string(a))
	}
	return names
}

// Record is one link of the audit chain. It holds no argument's value.
type Record struct {
	// Seq counts the records from 1.
	Seq    int64     `json:"seq"`
	Time   time.Time `json:"time"`
	Action Action    `json:"action"`
	Scope  string    `json:"workspace,omitempty"`
	// ID is the request's stamp, or one that the gate made up.
	ID string `json:"id,omitempty"`
	call.Principal
	Server string `json:"server,omitempty"`
	// Method is empty in the record of what a person did, and of a frame that could not be read.
	Method string    `json:"method,omitempty"`
	Kind   call.Kind `json:"kind,omitempty"`
	// Tool is a tool's or a prompt's name, or a resource's URI.
	Tool string `json:"tool,omitempty"`
	// Arguments gives the [Ledger.Digest] of each argument by its name, and Operation that of the whole operation.
	Arguments map[string]string `json:"arguments,omitempty"`
	Operation string            `json:"operation,omitempty"`
	call.Decision
	// Approved is set where a person's approval was spent on the call.
	Approved bool `json:"approved,omitempty"`
}

// deny makes r a refusal.
func (r *Record) deny(cause call.Cause, reason string) {
	r.Action, r.Decision = Denied, r.Deny(cause, reason, "")
}

// hold makes r a call that waits for a person.
func (r *Record) hold(cause call.Cause, reason string) {
	r.deny(cause, reason)
	r.Action = Held
}
