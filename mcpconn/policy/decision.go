package policy

import (
	"encoding/json"
	"strings"
)

// Kind is the sort of thing that an operation acts on.
type Kind string

// What a server offers.
const (
	Tool     Kind = "tool"
	Resource Kind = "resource"
	Prompt   Kind = "prompt"
)

// ResourceTool is the tool name under which an agent reads a server's resources,
// and so the name that its patterns must match to do so.
const ResourceTool = "read_resource"

// QualifiedName is a tool's name as models and agent patterns see it: server__tool, with hyphens as underscores.
func QualifiedName(server, tool string) string {
	return strings.ReplaceAll(server+"__"+tool, "-", "_")
}

// Capability is one tool, resource or prompt of a server.
type Capability struct {
	Kind   Kind   `json:"kind"`
	Server string `json:"server"`
	// Name is the server's own name for it, or a resource's URI.
	Name string `json:"name"`
	// Hint is the tier that the server's annotations suggest, if it gave any.
	Hint Tier `json:"hint,omitempty"`
	// Schema is a tool's input schema.
	Schema json.RawMessage `json:"schema,omitempty"`
}

// Operation is what a decision binds to: who does what, with exactly which arguments.
type Operation struct {
	Role string
	// Agent can only narrow what Role may do. It is empty for a person's own call.
	Agent string
	Capability
	Arguments json.RawMessage
	// Readings are the ways in which the server may resolve a path. A rule must pass under each.
	// With none, only dot segments are resolved.
	Readings []Reading

	// decoded is set by [Operation.Decoded].
	decoded *decoded
}

// Cause says why a call was refused or held.
type Cause string

// The causes that a policy gives.
const (
	UnknownRole  Cause = "unknown_role"
	LacksTier    Cause = "tier"
	NeedsAdmin   Cause = "admin"
	Untiered     Cause = "untiered"
	AgentPattern Cause = "agent_pattern"
	ByRule       Cause = "rule"
	RuleError    Cause = "rule_error"
	BadArguments Cause = "arguments"
)

// The causes that a gate adds.
const (
	UnknownTool   Cause = "unknown_tool"
	UnknownMethod Cause = "unknown_method"
	Malformed     Cause = "malformed"
	BadToken      Cause = "token"
	Masked        Cause = "masked"
	GuardedPath   Cause = "guarded_path"
	Stale         Cause = "stale"
	KeyReused     Cause = "key_reused"
	Revoked       Cause = "revoked"
	Halted        Cause = "halt"
	AuditFailed   Cause = "audit"
	// LiveServer holds a write that no person has agreed to, and Unsettled one whose last attempt was lost.
	LiveServer Cause = "live"
	Unsettled  Cause = "unsettled"
)

// The causes of a third party's own refusal.
const (
	DenialPattern     Cause = "denial_pattern"
	InsufficientScope Cause = "insufficient_scope"
)

// Evidence reports whether a refusal with this cause shows an access control at work.
// A halt, a broken audit log, a typo or a bad frame would have stopped anyone, and shows nothing.
func (c Cause) Evidence() bool {
	switch c {
	case UnknownRole, LacksTier, NeedsAdmin, Untiered, AgentPattern, ByRule, GuardedPath, Revoked,
		DenialPattern, InsufficientScope:
		return true
	default:
		return false
	}
}

// Mistake reports whether the cause is the caller's slip, and no refusal: such a call has failed, and was not denied.
func (c Cause) Mistake() bool { return c == UnknownTool || c == BadArguments }

// Decision is a policy's answer on one operation.
type Decision struct {
	Allowed bool `json:"allowed"`
	Tier    Tier `json:"tier,omitempty"`
	// Hinted is set where the tier came from the server's annotations, and not from the workspace.
	Hinted bool  `json:"hinted,omitempty"`
	Cause  Cause `json:"cause,omitempty"`
	// Reason is one clause for a person: "role 'reader' lacks tier 'write'". It quotes no argument's value.
	Reason string `json:"reason,omitempty"`
	// Rule names what decided, with its line: "roles.reader (parallax.yaml:12)".
	Rule string `json:"rule,omitempty"`
	// Revision identifies the policy.
	Revision string `json:"policy,omitempty"`
}
