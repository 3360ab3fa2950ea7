package ledger

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/parallax/parallax/mcpconn/policy"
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
	for _, a := range []Action{Allowed, Denied, Held, Delegated, Repeated, Halted, Lifted, Revoked, Restored, Approved, Settled} {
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
	ID     string `json:"id,omitempty"`
	Role   string `json:"role,omitempty"`
	Agent  string `json:"agent,omitempty"`
	Server string `json:"server,omitempty"`
	// Method is empty in the record of what a person did, and of a frame that could not be read.
	Method string      `json:"method,omitempty"`
	Kind   policy.Kind `json:"kind,omitempty"`
	// Tool is a tool's or a prompt's name, or a resource's URI.
	Tool string `json:"tool,omitempty"`
	// Arguments gives the [Ledger.Digest] of each argument by its name, and Operation that of the whole operation.
	Arguments map[string]string `json:"arguments,omitempty"`
	Operation string            `json:"operation,omitempty"`
	policy.Decision
	// Approved is set where a person's approval was spent on the call.
	Approved bool `json:"approved,omitempty"`
}

// deny makes r a refusal.
func (r *Record) deny(cause policy.Cause, reason string) {
	r.Action, r.Decision = Denied, r.Deny(cause, reason, "")
}

// hold makes r a call that waits for a person.
func (r *Record) hold(cause policy.Cause, reason string) {
	r.deny(cause, reason)
	r.Action = Held
}

// encode writes the JSON that r's tags describe. Every call waits for this, and encoding/json takes several times as long.
func (r *Record) encode() []byte {
	out := strconv.AppendInt(append(make([]byte, 0, 512), `{"seq":`...), r.Seq, 10)
	out = append(r.Time.AppendFormat(append(out, `,"time":"`...), time.RFC3339Nano), '"')
	for _, field := range [...][2]string{
		{"action", string(r.Action)}, {"workspace", r.Scope}, {"id", r.ID}, {"role", r.Role}, {"agent", r.Agent}, {"server", r.Server},
		{"method", r.Method}, {"kind", string(r.Kind)}, {"tool", r.Tool}, {"operation", r.Operation},
		{"tier", string(r.Tier)}, {"cause", string(r.Cause)}, {"reason", r.Reason}, {"rule", r.Rule}, {"policy", r.Revision},
	} {
		if field[1] != "" {
			out = appendMember(append(out, ','), field[0], field[1])
		}
	}
	if before := `,"arguments":{`; len(r.Arguments) > 0 {
		for name, digest := range r.Arguments {
			out, before = appendMember(append(out, before...), name, digest), ","
		}
		out = append(out, '}')
	}
	out = strconv.AppendBool(append(out, `,"allowed":`...), r.Allowed)
	if r.Hinted {
		out = append(out, `,"hinted":true`...)
	}
	if r.Approved {
		out = append(out, `,"approved":true`...)
	}
	return append(out, '}')
}

func appendMember(out []byte, name, text string) []byte {
	out, _ = jsontext.AppendQuote(out, name) // a byte that is not UTF-8 becomes U+FFFD
	out, _ = jsontext.AppendQuote(append(out, ':'), text)
	return out
}
