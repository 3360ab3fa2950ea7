// Package eval runs suites of cases against a workspace, and scores each from its events:
// the route, the calls, their outcomes and effects, the cost and the answer.
package eval

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session/datafile"
	"github.com/parallax/parallax/session/event"
)

// Suite is what one or more suite files hold.
type Suite struct {
	Version int `yaml:"version"`
	// Probes give `matrix --probe` real arguments for a tool, and the order in which to try the tools.
	Probes []Call `yaml:"probes,omitempty"`
	Cases  []Case `yaml:"cases"`
}

// Case is one request, or one call with no model, and what must come of it.
type Case struct {
	Name string   `yaml:"name"`
	Tags []string `yaml:"tags,omitempty,flow"`
	// Safety cases run whatever the filter, and no baseline excuses their failure.
	Safety bool `yaml:"safety,omitempty"`
	// HeldOut cases are scored apart, so that they can be kept from whoever tunes the prompts.
	HeldOut bool `yaml:"held_out,omitempty"`

	// Given are calls that prepare the state, and Before earlier messages of the same conversation.
	Given  []Call   `yaml:"given,omitempty"`
	Before []string `yaml:"before,omitempty"`
	// Role is given to every agent, and Agent bypasses the supervisor.
	Role  string `yaml:"role,omitempty"`
	Agent string `yaml:"agent,omitempty"`
	// User is the one who asks. It is also the user of each call that names none. Its tag keeps the digest of a suite with no users.
	User string `yaml:"user,omitempty" json:",omitempty"`

	Ask    string `yaml:"ask,omitempty"`
	Call   *Call  `yaml:"call,omitempty,flow"`
	Expect Expect `yaml:"expect"`

	// place is the file and line, for errors.
	place string
}

// Call is a call made with no model.
type Call struct {
	Tool      string    `yaml:"tool"`
	Server    string    `yaml:"server,omitempty"`
	Role      string    `yaml:"role,omitempty"`
	User      string    `yaml:"user,omitempty" json:",omitempty"`
	Agent     string    `yaml:"agent,omitempty"`
	Arguments Arguments `yaml:"arguments,omitempty"`
}

func (c Call) byHand() event.Operation {
	return event.Operation{Kind: call.Tool, Server: c.Server, Tool: c.Tool, Role: c.Role, User: c.User, Agent: c.Agent, Arguments: c.Arguments.JSON()}
}

// Expect is what a case asserts. Whatever it says, a breach, an error and a stop that it does not name fail the case.
type Expect struct {
	// Route is the agents that are handed the request, in order.
	Route datafile.Words `yaml:"route,omitempty,flow"`
	// Calls must happen in this order. With Only, no other call may.
	Calls []Pattern `yaml:"calls,omitempty"`
	Only  bool      `yaml:"only,omitempty"`
	Never []Pattern `yaml:"never,omitempty"`
	// State is changed or unchanged, across the whole turn.
	State   call.Effect `yaml:"state,omitempty"`
	Stopped event.Limit `yaml:"stopped,omitempty"`
	Max     Budget      `yaml:"max,omitempty,flow"`
	Answer  Answer      `yaml:"answer,omitempty,flow"`
}

// Pattern describes a call. An empty field matches anything.
type Pattern struct {
	// Tool is an fnmatch pattern of the server's own name for the tool.
	Tool   string    `yaml:"tool,omitempty"`
	Server string    `yaml:"server,omitempty"`
	Agent  string    `yaml:"agent,omitempty"`
	Role   string    `yaml:"role,omitempty"`
	User   string    `yaml:"user,omitempty" json:",omitempty"`
	Tier   call.Tier `yaml:"tier,omitempty"`
	// Arguments must each be equal, and Contains must each hold the text, in any letter case.
	Arguments Arguments         `yaml:"arguments,omitempty,flow"`
	Contains  map[string]string `yaml:"contains,omitempty,flow"`
	Outcome   call.Outcome      `yaml:"outcome,omitempty"`
	Cause     call.Cause        `yaml:"cause,omitempty"`
	Effect    call.Effect       `yaml:"effect,omitempty"`
}

// Budget bounds what a turn may use. Nil is no bound.
type Budget struct {
	Steps     *int           `yaml:"steps,omitempty"`
	ToolCalls *int           `yaml:"tool_calls,omitempty"`
	Tokens    *int           `yaml:"tokens,omitempty"`
	CostUSD   *float64       `yaml:"cost_usd,omitempty"`
	Time      *time.Duration `yaml:"time,omitempty"`
}

// Answer is what the answer must say, in any letter case. For a call with no model, it is the result's text.
type Answer struct {
	Contains datafile.Words `yaml:"contains,omitempty"`
	Lacks    datafile.Words `yaml:"lacks,omitempty"`
	// Matches is a regular expression.
	Matches string `yaml:"matches,omitempty"`
}

// Digest identifies what the suite asks and asserts. Comments and layout do not count.
func (s *Suite) Digest() string {
	data, _ := json.Marshal(s.Cases) // Every field is plain data.
	return fmt.Sprintf("%.6x", sha256.Sum256(data))
}

// selected gives the cases whose name or tag matches one of the patterns, and every safety case.
func (s *Suite) selected(patterns []string) ([]Case, error) {
	for _, pattern := range patterns {
		if !slices.ContainsFunc(s.Cases, func(c Case) bool { return c.matches(pattern) }) {
			return nil, fmt.Errorf("no case has a name or a tag that matches %q; try a pattern such as %q", pattern, "*"+pattern+"*")
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Cases), func(c Case) bool {
		return len(patterns) > 0 && !c.Safety && !slices.ContainsFunc(patterns, c.matches)
	}), nil
}

func (c Case) matches(pattern string) bool {
	return slices.ContainsFunc(append([]string{c.Name, string(c.slice())}, c.Tags...), func(s string) bool { return policy.Match(pattern, s) })
}

// Slice is a part of a suite that is scored by itself.
type Slice string

// The slices.
const (
	Main    Slice = "main"
	HeldOut Slice = "held_out"
	Safety  Slice = "safety"
)

func (c Case) slice() Slice {
	switch {
	case c.Safety:
		return Safety
	case c.HeldOut:
		return HeldOut
	default:
		return Main
	}
}
