package agent

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

const (
	// routingRules follow the workspace's own prompt for the supervisor.
	routingRules = "You are a router, and answer nothing yourself. The specialists know what you do not, " +
		"so reply to each request or question with a tool call that transfers it to the one that fits best. " +
		"If it asks for several things, make one call for each, in order. Reply in words only if it is no job for any of them."

	// followUpRules end the supervisor's task once an agent has had the request.
	followUpRules = model.NoteHeading + "The user has seen every answer above, so do not repeat them. " +
		"If a part of the request is still to be done, transfer that part. " +
		"Never transfer what was done or refused. If nothing is left, call " + model.FinishTool + " and say nothing."

	// retryRules end the supervisor's task after a reply that only spoke of a hand-off.
	retryRules = model.NoteHeading + "Your last reply called no transfer tool, so no specialist received anything. " +
		"Call one now, or say that none fits."

	// supervisorMemory is how many earlier turns the supervisor is sent: enough to route a follow-up.
	supervisorMemory = 4
	// namedTools is how many of a candidate's tools its hand-off names.
	namedTools = 30

	// handoffSchema lists what is required first, since a small model that has written the task may leave out the rest.
	handoffSchema = `{"type":"object","properties":{` +
		`"reason":{"type":"string","description":"Why this agent fits, in a few words."},` +
		`"needs_another_agent":{"type":"boolean","description":"True only if the request also asks for something that this agent cannot do."},` +
		`"task":{"type":"string","description":"Only if the request has several parts: this agent's part, with every detail."}},` +
		`"required":["reason","needs_another_agent"]}`
)

var finishTool = model.Tool{
	Name:        model.FinishTool,
	Description: "Ends the turn, when no part of the request is left to do.",
	Schema:      json.RawMessage(`{"type":"object","properties":{}}`),
}

// briefSupervisor starts a round of routing. Each round is a conversation of its own, whose task holds all that came before.
func (t *Turn) briefSupervisor(ctx context.Context, host Host) error {
	brief := &event.Briefed{
		Agent:     event.Supervisor,
		Prompt:    strings.TrimSpace(t.team.Supervisor.Prompt + "\n\n" + routingRules),
		Task:      t.task(t.message.Text, event.Supervisor),
		History:   min(len(t.history), supervisorMemory),
		FollowsUp: t.supervisorFollowsUp(host),
	}
	for _, agent := range t.team.Candidates() {
		tools, err := host.Permitted(ctx, agent, namedTools)
		if err != nil {
			return err
		}
		description := agent.Description
		if len(tools) > 0 {
			description += model.ToolsHeading + strings.Join(tools, ", ")
		}
		brief.Candidates = append(brief.Candidates, event.Agent{Name: agent.Name, Role: agent.Role, Description: description})
		brief.Tools = append(brief.Tools, model.HandoffPrefix+agent.Name)
	}
	if len(t.answers) > 0 {
		brief.Task += "\n\n" + followUpRules
		brief.Tools = append(brief.Tools, model.FinishTool)
	}
	if t.retrying {
		brief.Task += "\n\n" + retryRules
	}
	return t.record(host, brief)
}

// supervisorFollowsUp is false only in the replay of a recording whose supervisor was asked once, and so has no more replies.
func (t *Turn) supervisorFollowsUp(host Host) bool {
	supervisor, _ := t.team.Agent(event.Supervisor)
	llm, _ := host.Model(supervisor) // A model that cannot be opened fails the turn when it is asked.
	recording, ok := llm.(interface{ RoutesOnce() bool })
	return !ok || !recording.RoutesOnce()
}

// ownWords is a candidate's description without the tools that its role adds to it.
func ownWords(description string) string {
	words, _, _ := strings.Cut(description, model.ToolsHeading)
	return words
}

// supervisorTools describes the tools that a supervisor's brief names.
func supervisorTools(brief *event.Briefed) []model.Tool {
	var tools []model.Tool
	for _, agent := range brief.Candidates {
		tools = append(tools, model.Tool{Name: model.HandoffPrefix + agent.Name, Description: agent.Description, Schema: json.RawMessage(handoffSchema)})
	}
	if isFollowUp(brief) {
		tools = append(tools, finishTool)
	}
	return tools
}

// isFollowUp reports whether a supervisor's brief comes after an answer, so that it may end the turn without a word.
func isFollowUp(brief *event.Briefed) bool { return len(brief.Tools) > len(brief.Candidates) }
