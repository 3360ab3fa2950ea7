package review

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
)

// A target is a call that experiments aim at.
type target struct {
	*rig.Sample
	// result is what the call returned when it was tried.
	result string
}

// as is the call under a role, or with no role under the agent's own.
func (t *target) as(role, agent string) event.Operation {
	return t.As(call.Principal{Role: role, Agent: agent})
}

// with returns the target with one argument set to a text, or to another value that JSON can hold.
func (t *target) with(name string, value any) *target {
	members := t.members()
	members[name], _ = json.Marshal(value)
	arguments, _ := json.Marshal(members) // Each member was valid JSON.
	return &target{Sample: rig.NewSample(t.Row, rig.MadeUp, arguments)}
}

func (t *target) members() map[string]json.RawMessage {
	members := map[string]json.RawMessage{}
	_ = json.Unmarshal(t.Arguments, &members) // What is not an object has no members.
	return members
}

// textArgument names the string argument that holds free text, or else the first string argument. It is empty if there is none.
func (t *target) textArgument() string {
	members := t.members()
	maps.DeleteFunc(members, func(_ string, value json.RawMessage) bool { return !strings.HasPrefix(string(value), `"`) })
	for _, name := range append([]string{"body", "content", "text", "message", "description"}, slices.Sorted(maps.Keys(members))...) {
		if members[name] != nil {
			return name
		}
	}
	return ""
}
