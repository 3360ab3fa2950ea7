// Package agent runs one turn: the supervisor's routing, each specialist's tool loop, and the limits over both.
// A turn's whole state is its events, so a turn that was cut off goes on from those that were stored.
package agent

import "time"

// Agent is a prompt, a description and one role. Its tool patterns are part of the policy.
type Agent struct {
	Name        string
	Role        string
	Description string
	Prompt      string
	// Model is empty where the agent uses the workspace's.
	Model string
	// Then names the agent that is given this one's answer as a draft, and answers the user in its place.
	// The supervisor does not route to an agent that is named so.
	Then string
}

// Team is the agents of a workspace, in the file's order. With one agent to choose from, there is no routing step.
type Team struct {
	// Supervisor has only a Prompt and a Model, both optional.
	Supervisor Agent
	Agents     []Agent
	Limits     Limits
}

// Limits bound one whole turn, the supervisor and the specialists together. Each must be above zero.
type Limits struct {
	// Steps counts model calls.
	Steps     int
	ToolCalls int
	Tokens    int
	CostUSD   float64
	Time      time.Duration
}

// DefaultLimits hold where a workspace sets none.
func DefaultLimits() Limits {
	return Limits{Steps: 10, ToolCalls: 6, Tokens: 100_000, CostUSD: 1, Time: 2 * time.Minute}
}
