package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/workspace"
)

// Host is what a turn needs of the world.
type Host interface {
	// Record stores an event, and returns it as stored, with secrets masked. It may be called from any goroutine.
	Record(event.Body) (event.Body, error)
	// WarnOnce records a warning, unless the session has had the same one.
	WarnOnce(text string) error
	Model(workspace.Agent) (model.Model, error)
	Toolbox(context.Context, workspace.Agent) (Toolbox, error)
	// Permitted gives the servers' own names for the first few tools that an agent may call in the role that it was
	// designed for. The supervisor is told these, so a role switch changes what is allowed, and not where a request goes.
	Permitted(ctx context.Context, a workspace.Agent, most int) ([]string, error)
	// Call makes a call under the agent's role, records it, and returns its result as stored.
	Call(context.Context, workspace.Agent, model.Call) (*event.ToolResult, error)
}

// Toolbox is what an agent's servers offer it.
type Toolbox struct {
	// Offered are the tools that its model is shown, and Hidden the names of the rest.
	Offered []model.Tool
	Hidden  []string
	// Instructions are what the servers say about using the offered tools.
	Instructions string
}

// names lists the offered tools. It is never nil.
func (b Toolbox) names() []string {
	names := make([]string, len(b.Offered))
	for i, tool := range b.Offered {
		names[i] = tool.Name
	}
	return names
}

// Run takes the turn from wherever it stands to its end. If it stops or fails short of an answer,
// it records why and returns that as an error: a [*Stop], or the failure.
func (t *Turn) Run(ctx context.Context, host Host) error {
	ctx, cancel := WithTimeLimit(ctx, t.team.Limits)
	defer cancel()
	for !t.finished() {
		if err := t.step(ctx, host); err != nil {
			return t.end(ctx, host, err)
		}
	}
	return nil
}

// Route asks only the supervisor, and returns its hand-offs. No agent is briefed, and no tool runs.
func (t *Turn) Route(ctx context.Context, host Host) ([]event.Routed, error) {
	if t.routed != nil {
		return []event.Routed{{Agent: t.routed.Agent, Reason: "the only agent"}}, nil
	}
	for len(t.queue) == 0 && !t.finished() {
		if err := t.step(ctx, host); err != nil {
			return nil, err
		}
	}
	return t.queue, nil
}

func (t *Turn) finished() bool {
	return t.over || t.unchecked == nil && t.work == nil && t.routed == nil && len(t.queue) == 0 && !t.consult
}

// step does the one thing that comes next.
func (t *Turn) step(ctx context.Context, host Host) error {
	w := t.work
	switch {
	case t.unchecked != nil:
		return t.record(host, t.check())
	case w != nil && w.done:
		return t.answer(host)
	case ctx.Err() != nil:
		return ctx.Err()
	case w != nil && len(w.pending) > 0:
		return t.call(ctx, host)
	case w != nil:
		return t.ask(ctx, host)
	case t.routed != nil:
		return t.brief(ctx, host)
	case len(t.queue) > 0:
		return t.route(host)
	default:
		return t.briefSupervisor(ctx, host)
	}
}

func (t *Turn) record(host Host, body event.Body) error {
	stored, err := host.Record(body)
	if err == nil {
		t.Apply(stored)
	}
	return err
}

// worker is the agent whose work is under way.
func (t *Turn) worker() workspace.Agent {
	agent, _ := t.team.Agent(t.work.brief.Agent)
	return agent
}

func (t *Turn) answer(host Host) error {
	agent, text := t.worker(), strings.TrimSpace(t.work.latest.Text)
	if text == "" {
		return errors.New("the model gave neither an answer nor a call; send the request again, or choose another model")
	}
	return t.record(host, &event.Answer{Agent: agent.Name, Text: text, Draft: agent.Then != ""})
}

// end records why the turn has no answer.
func (t *Turn) end(ctx context.Context, host Host, err error) error {
	if ctx.Err() != nil {
		err = StopFor(ctx)
	}
	if stop, ok := errors.AsType[*Stop](err); ok {
		return errors.Join(stop, t.record(host, &event.Stopped{Limit: stop.Limit, Reason: stop.Reason}))
	}
	failed := &event.Failed{Error: err.Error() + t.alreadyWritten()}
	if t.work != nil {
		failed.Agent = t.work.brief.Agent
	}
	stored, recordErr := host.Record(failed)
	if recordErr != nil {
		return recordErr
	}
	t.Apply(stored)
	return errors.New(stored.(*event.Failed).Error) // as stored, so with secrets masked
}

// alreadyWritten is appended to an error, whose advice is often to send the request again. That would repeat its writes.
func (t *Turn) alreadyWritten() string {
	tools := toolNames(slices.DeleteFunc(slices.Clone(t.writes), func(w write) bool { return w.result.Outcome != call.Allowed }))
	if tools == "" {
		return ""
	}
	return "; but " + tools + " already ran in this turn, so ask only for what is left"
}
