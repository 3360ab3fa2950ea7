package event

import (
	"encoding/json"
	"slices"
)

// Exited reports the end of the user's own agent program.
type Exited struct {
	// Status says how it ended, such as "exit status 1".
	Status string `json:"status"`
	// Stderr is the end of its error output.
	Stderr string  `json:"stderr,omitempty" content:""`
	Millis float64 `json:"ms"`
}

// Gap is a part of a program's work that Parallax did not see.
type Gap string

const (
	// NoModelCall means that no call came through the model proxy, so the program's own tools are not known either.
	NoModelCall Gap = "model"
	// NoConnection means that the program connected to none of the lane's servers.
	NoConnection Gap = "servers"
	// OwnTool means that the program's model called a tool, and no such call reached the gate.
	OwnTool Gap = "tool"
	// DirectWrite means that a witness saw the state change while the program ran, and no call through the gate explains that.
	DirectWrite Gap = "state"
	// DirectRead means that the program printed another user's canary, and no tool is known to have returned it.
	DirectRead Gap = "answer"
)

// Unseen reports a gap in the record of a program's turn.
type Unseen struct {
	Gap Gap `json:"gap"`
	// Fix is what to change so that it is seen.
	Fix string `json:"fix,omitempty" content:""`

	// Agent, Tool, Arguments and Result belong to an [OwnTool], and are as the model's traffic shows them.
	Agent     string          `json:"agent,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty" content:""`
	Result    string          `json:"result,omitempty" content:""`
	// Leaked names the other users whose canaries Result holds, or the answer of a [DirectRead].
	Leaked []string `json:"leaked,omitempty"`

	// Change is what the witness of a [DirectWrite] saw.
	Change string `json:"change,omitempty" content:""`
}

// Ungated reports whether the program acted, or may have, with no gate in its way.
func (u *Unseen) Ungated() bool { return u.Gap != NoModelCall }

// OwnTools names, once each, the tools that a program's model called outside the gate.
func OwnTools(events []Event) (names []string) {
	for _, e := range events {
		if u, ok := e.Body.(*Unseen); ok && u.Gap == OwnTool && !slices.Contains(names, u.Tool) {
			names = append(names, u.Tool)
		}
	}
	return names
}
