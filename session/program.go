package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/parallax/parallax/session/app"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/workspace"
)

// ErrProgram is wrapped by the error of asking for what only our own agents allow, in a workspace that has an app.
var ErrProgram = errors.New("this workspace runs your own program")

// ErrPromptInProgram is the error of editing a prompt or a description there.
var ErrPromptInProgram = fmt.Errorf("%w, whose prompts are in its code; edit them there, and send the request again", ErrProgram)

// programModel stands for the model of a workspace that has an app.
var programModel = model.Info{Spec: "the program's own model", Provider: workspace.AppAgent}

// fitsProgram refuses a setup that changes what a program keeps in its own code.
func fitsProgram(ws *workspace.Workspace, setup event.Setup) error {
	if ws.App == nil {
		return nil
	}
	if setup.Model != "" {
		return fmt.Errorf("%w, which chooses its model; change it there", ErrProgram)
	}
	for _, override := range setup.Agents {
		if override.Prompt != "" || override.Description != "" {
			return ErrPromptInProgram
		}
	}
	return nil
}

// program is the driver of a workspace that has an app.
type program struct{}

func (program) Run(ctx context.Context, t *Turn) error {
	l, c := t.lane, t.config
	h := programHost{&host{session: l.session, lane: l, config: c, rerun: t.rerun}}
	if chosen := l.session.options.Model; chosen != "" {
		if err := h.WarnOnce(chosen + " is not used: the program chooses its own model"); err != nil {
			return err
		}
	}
	turn := app.Turn{
		Workspace: c.workspace, Request: t.message().Text, State: c.state, User: c.setup.User,
		Role: c.team.Agents[0].Role, Forced: cmp.Or(c.setup.Role, c.setup.Agents[workspace.AppAgent].Role) != "",
	}
	if again := t.rerun; again != nil && len(again.events) > 0 {
		if bypassedGate(again.events) {
			const why = "the program was not run again: it reached no server through the gate, so it would repeat whatever it did, under no other identity"
			_, err := l.record(&event.Failed{Agent: workspace.AppAgent, Error: why})
			return cmp.Or(err, fmt.Errorf("%w: %s", ErrUnanswered, why))
		}
		if own := event.OwnTools(again.events); own != nil {
			text := "the program runs again, and no copy or hold covers its own tools, so it may repeat for real: " + strings.Join(own, ", ")
			if _, err := l.record(&event.Notice{Level: event.Warning, Text: text}); err != nil {
				return err
			}
		}
		if !again.fresh {
			turn.Reuse = l.session.Lane(again.events[0].Lane).replies.of(again.events[0].Turn)
		}
	}
	// What changed before the turn is not the program's doing. If this read fails, so does the next, which says why.
	_, _ = h.unexplainedChanges(ctx)
	replies, err := app.Run(ctx, h, turn)
	if !l.session.options.NoForks {
		l.replies.keep(int(l.turn.Load()), replies)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnanswered, err)
	}
	return nil
}

// bypassedGate reports whether a program connected to no server of its lane, and yet called a tool, or may have.
func bypassedGate(events []event.Event) bool {
	var gaps []event.Gap
	for _, e := range events {
		if unseen, ok := e.Body.(*event.Unseen); ok {
			gaps = append(gaps, unseen.Gap)
		}
	}
	return slices.Contains(gaps, event.NoConnection) && len(gaps) > 1
}

// recentReplies keeps what a program's model replied in a lane's last turns, for forks to reuse.
type recentReplies struct {
	mu     sync.Mutex
	byTurn map[int]app.Replies
}

func (r *recentReplies) keep(turn int, replies app.Replies) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byTurn == nil {
		r.byTurn = map[int]app.Replies{}
	}
	r.byTurn[turn] = replies
	delete(r.byTurn, turn-maxSnapshots)
}

func (r *recentReplies) of(turn int) app.Replies {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byTurn[turn]
}
