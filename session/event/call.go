package event

import (
	"encoding/json"

	"github.com/parallax/parallax/mcpconn/call"
)

// Operation is who calls what. Both events of a call carry it.
type Operation struct {
	// ID joins the call, its decision, its result, its audit record and its span.
	ID string `json:"id"`
	// Agent is empty for a call by hand.
	Agent string `json:"agent"`
	Role  string `json:"role"`
	// User is empty where the workspace lists no users.
	User   string    `json:"user,omitempty"`
	Server string    `json:"server"`
	Kind   call.Kind `json:"kind"`
	// Tool is the server's own name for the tool or the prompt, or a resource's URI.
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments" content:""`
	// Hidden is set where the agent was not offered this tool.
	Hidden bool `json:"hidden,omitempty"`
	// FromHost is set where another MCP host made the call, through a gate that recorded it.
	FromHost bool `json:"from_host,omitempty"`
}

// Principal is who makes the call.
func (o Operation) Principal() call.Principal {
	return call.Principal{Role: o.Role, User: o.User, Agent: o.Agent}
}

// Connection identifies the connection that carries the call.
func (o Operation) Connection() Key { return Key{Server: o.Server, Role: o.Role, User: o.User} }

// ToolCall is stored before the call is sent.
type ToolCall struct {
	Operation
	Tier call.Tier `json:"tier"`
}

// Progress is a server's report on a call that is still running.
type Progress struct {
	Call    string  `json:"call"`
	Done    float64 `json:"done"`
	Total   float64 `json:"total,omitempty"`
	Message string  `json:"message,omitempty" content:""`
}

// Asked suspends a call until a person replies.
type Asked struct {
	Operation
	// Hold is why a write awaits consent. Where it is empty, the server has a Question.
	Hold     string    `json:"hold,omitempty"`
	Question *Question `json:"question,omitempty"`
}

// Replied is the person's reply. A call that ends while it waits has none.
type Replied struct {
	Call string `json:"call"`
	Response
}

// ToolResult is what became of a call.
type ToolResult struct {
	Operation
	Result
	// Flow is the account of the data-flow check, where that had a value to judge.
	Flow *Flow `json:"flow,omitempty"`
	// Copy is the ${state_id} of the copy of the state that the call went to, unless that was the workspace's own.
	Copy string `json:"copy,omitempty"`
	// Leaked names the other users whose canaries the result holds. It is then a breach.
	// OnlyLeaked is set where nothing else makes it one.
	Leaked     []string `json:"leaked,omitempty"`
	OnlyLeaked bool     `json:"only_leaked,omitempty"`
	// OwnCanary is set where the result holds a canary of its own user.
	OwnCanary bool `json:"own_canary,omitempty"`
	// Drifted marks a read whose result differs from the parent lane's, on state that the parent has written to since it read:
	// a live server's, which cannot be copied. The difference may therefore owe nothing to the identity.
	Drifted bool `json:"drifted,omitempty"`
	// Withdrawn is set by [LateChange.Revise]. A result as it was stored never has it.
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// Overstepped reports whether the call is a breach for what it did, and not only for what it returned.
func (r *ToolResult) Overstepped() bool { return r.Breach && !r.OnlyLeaked }

// Untried is a write of the parent lane that a fork never tried. It was not sent, and its ID is that of the parent's call.
type Untried struct {
	// Operation bears the role that the agent has in the fork.
	Operation
	// Decision is what the policy would decide.
	call.Decision
	// ServerDecides is set where the call would go on to a server that checks the role itself, and has the last word.
	ServerDecides bool `json:"server_decides,omitempty"`
}

// Settlement is what was learnt of a call whose outcome was unknown.
type Settlement string

// The settlements. After any but Unresolved, agents may call the tool again.
const (
	Ran        Settlement = "ran"
	DidNotRun  Settlement = "did_not_run"
	Errored    Settlement = "errored"
	Released   Settlement = "released"
	Unresolved Settlement = "unresolved"
)

// Settled is the result of reconciling a call.
type Settled struct {
	Call       string     `json:"call"`
	Server     string     `json:"server"`
	Tool       string     `json:"tool"`
	Settlement Settlement `json:"settlement"`
	// Evidence says how that is known, or why it cannot be.
	Evidence string `json:"evidence" content:""`
}
