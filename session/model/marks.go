package model

// What follows is the wording that the agent loop puts into a request, and that the scripted models read back out of it.

// HandoffPrefix begins the name of each tool with which a supervisor hands a request to an agent.
// The agent's name follows it, and the arguments are a [Handoff].
const HandoffPrefix = "transfer_to_"

// ToolsHeading separates an agent's own description, in its hand-off, from the names of its tools.
const ToolsHeading = "\nTools: "

// Handoff is the arguments of a hand-off tool.
type Handoff struct {
	// Reason says why this agent fits.
	Reason string `json:"reason"`
	// Task is the part of the request that the agent is to do. Empty means all of it.
	Task string `json:"task,omitempty"`
	// NeedsAnother says whether a part of the request is left for another agent. It is nil where the model did not say.
	NeedsAnother *bool `json:"needs_another_agent,omitempty"`
}

const (
	// FinishTool is the tool with which a supervisor that has heard the answers ends the turn.
	FinishTool = "finish"
	// HandBackTool is the tool with which an agent returns a request to the supervisor.
	HandBackTool = "hand_back"
	// HandBackHeading is followed by an agent's name and a colon, and stands above that agent's reason in each later task.
	HandBackHeading = "Hand-back from "
	// NoteHeading stands above what the agent loop itself adds to a task.
	NoteHeading = "Note from Parallax:\n"
)

// The result of a call that did not run, or did not succeed, begins with one of these.
const (
	MarkDenied  = "AUTHZ_DENIED: "
	MarkFailed  = "FAILED: "
	MarkUnknown = "UNKNOWN: "
	MarkHeld    = "HELD: "
	MarkSkipped = "SKIPPED: "
)

// MarkFlagged begins the line of warning above a suspect result. In a failure it follows [MarkFailed].
const MarkFlagged = "[Flagged: "
