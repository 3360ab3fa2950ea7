package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/workspace"
)

// host is a session as one turn sees it.
type host struct {
	session *Session
	lane    *Lane
	config  *config
	// direct is the agent that the user chose, if any.
	direct string
	// rerun is the parent's run of this turn, where a fork runs it again.
	rerun *rerun
	// redo is a read that a kill cut off. It is the next call, and is already recorded.
	redo *event.Event

	// catalogs are gathered once, so a server that does not start is tried once a turn.
	catalogs    map[mcpconn.Key]mcpconn.Catalog
	unreachable error
	boxes       map[string]toolbox
}

func (h *host) Record(body event.Body) (event.Body, error) {
	e, err := h.lane.record(body)
	return e.Body, err
}

func (h *host) WarnOnce(text string) (err error) {
	if _, given := h.session.warned.LoadOrStore(text, true); !given {
		_, err = h.Record(&event.Notice{Level: event.Warning, Text: text})
	}
	return err
}

func (h *host) Model(a workspace.Agent) (model.Model, error) {
	return h.session.model(cmp.Or(a.Model, h.config.model.Spec))
}

func (h *host) Toolbox(ctx context.Context, a workspace.Agent) (agent.Toolbox, error) {
	box, err := h.toolbox(ctx, a)
	return box.Toolbox, err
}

func (h *host) toolbox(ctx context.Context, a workspace.Agent) (toolbox, error) {
	if err := h.gather(ctx); err != nil {
		return toolbox{}, err
	}
	if h.config.pool.Refresh(ctx, h.catalogs) {
		clear(h.boxes)
	}
	box, ok := h.boxes[a.Name]
	if !ok {
		box = newToolbox(h.lane.offers(h.config, h.config.principal(a), h.catalogs))
		box.Instructions = box.instructions(h.config.keys(a), h.catalogs)
		h.boxes[a.Name] = box
	}
	return box, nil
}

// Permitted builds no toolbox, since the supervisor asks it of every agent in every turn.
func (h *host) Permitted(ctx context.Context, a workspace.Agent, most int) (names []string, err error) {
	if err := h.gather(ctx); err != nil {
		return nil, err
	}
	designed, _ := h.config.workspace.Team.Agent(a.Name)
	for _, key := range h.config.keys(a) {
		readsResources := false
		for _, entry := range h.catalogs[key].Entries {
			switch {
			case len(names) == most:
				return names, nil
			case entry.Kind == call.Prompt, !h.config.policy.List(h.config.principal(designed), entry.Capability).Allowed:
			case entry.Kind == call.Tool:
				names = append(names, entry.Name)
			case !readsResources:
				names, readsResources = append(names, call.ResourceTool), true
			}
		}
	}
	return names, nil
}

// gather lists the servers' catalogs, if the turn has not yet. It fails only if none can be had.
func (h *host) gather(ctx context.Context) error {
	if h.catalogs == nil {
		patience := h.session.options.Patience
		if h.rerun != nil {
			patience = 0 // With a slow server left out, the lanes would differ in more than the fork changed.
		}
		h.catalogs, h.unreachable = h.config.pool.Catalogs(ctx, h.config.keys(h.involved()...), patience)
		h.boxes = map[string]toolbox{}
		for key, catalog := range h.catalogs {
			h.lane.recordIfKnown(key, catalog)
		}
	}
	if len(h.catalogs) == 0 {
		return h.unreachable
	}
	return nil
}

// involved are the agents that can have a part in this turn.
func (h *host) involved() []workspace.Agent {
	team := h.config.team
	if h.direct == "" {
		return team.Agents
	}
	var chain []workspace.Agent
	for a, ok := team.Agent(h.direct); ok && len(chain) < len(team.Agents); a, ok = team.Agent(a.Then) {
		chain = append(chain, a)
	}
	return chain
}

// Call sends whatever a model names to the tool layer, offered or not, so that each refusal is the gate's or the server's.
func (h *host) Call(ctx context.Context, a workspace.Agent, toolCall model.Call) (*event.ToolResult, error) {
	box, err := h.toolbox(ctx, a)
	if err != nil {
		return nil, err
	}
	op := event.Operation{
		ID: mcpconn.NewID(), Agent: a.Name, Role: a.Role, User: h.config.setup.User,
		Kind: call.Tool, Tool: toolCall.Name, Arguments: toolCall.Arguments, Hidden: true,
	}
	llm, err := h.Model(a)
	offer, known := box.byName[toolCall.Name]
	if !known && err == nil && llm.Info().Provider == "offline" { // The name is then a person's, who need not give the server.
		offer, known = box.byToolName(toolCall.Name)
	}
	if !known {
		offer, known = h.unoffered(ctx, a, toolCall.Name)
	}
	if !known {
		return h.lane.reject(op, fmt.Sprintf("there is no tool %q; call one by its whole name, such as %s", toolCall.Name, example(box)))
	}
	op.Server, op.Kind, op.Tool, op.Hidden = offer.Server, offer.Kind, offer.Entry.Name, !offer.Visible
	if offer.Kind == call.Resource {
		var read struct{ URI string }
		if json.Unmarshal(toolCall.Arguments, &read) != nil || read.URI == "" {
			op.Tool = call.ResourceTool
			return h.lane.reject(op, `it needs the argument "uri"`)
		}
		op.Tool, op.Arguments = read.URI, nil
	}
	redo := h.redo
	h.redo = nil
	return h.lane.call(ctx, h.config, op, origin{rerun: h.rerun, scripted: err == nil && llm.Info().Scripted, recorded: redo})
}

// byToolName finds a tool by the name that its server gives it, unless several servers have one of that name.
func (box toolbox) byToolName(name string) (Offer, bool) {
	var found []Offer
	for _, offer := range box.byName {
		if offer.Kind == call.Tool && offer.Entry.Name == name {
			found = append(found, offer)
		}
	}
	if len(found) != 1 {
		return Offer{}, false
	}
	return found[0], true
}

// unoffered finds a tool that the turn's catalogs lack: one that the parent lane called and its server does not list
// to this role, or one on a server that none of the agent's patterns match, and that was therefore not connected.
func (h *host) unoffered(ctx context.Context, a workspace.Agent, name string) (Offer, bool) {
	for _, e := range cmp.Or(h.rerun, &rerun{}).events {
		if toolCall, ok := e.Body.(*event.ToolCall); ok {
			if c := (call.Capability{Kind: toolCall.Kind, Server: toolCall.Server, Name: toolCall.Tool}); c.ModelName() == name {
				return Offer{Name: name, Entry: mcpconn.Entry{Capability: c}}, true
			}
		}
	}
	for _, server := range h.config.workspace.Servers {
		key := mcpconn.KeyOf(server.Name, h.config.principal(a))
		if _, listed := h.catalogs[key]; listed || !strings.HasPrefix(name, call.QualifiedName(server.Name, "")) {
			continue
		}
		catalog, _ := h.config.pool.Catalog(ctx, key) // a failure is an event already
		for _, entry := range catalog.Entries {
			if entry.Kind != call.Prompt && entry.ModelName() == name {
				return Offer{Name: name, Entry: entry}, true
			}
		}
	}
	return Offer{}, false
}

func example(box toolbox) string {
	if len(box.Offered) == 0 {
		return "server__tool"
	}
	return box.Offered[0].Name
}
