package session

import (
	"context"
	"fmt"
	"slices"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

// Request returns what was sent in the model call at seq, as views may show it. The same code that built it builds it
// again, from the events before it. For a reused reply, it is what would have been sent.
func (s *Session) Request(seq int) (model.Request, error) {
	at, err := s.journal.log.Range(seq, seq)
	if err != nil {
		return model.Request{}, err
	}
	if !has[*event.ModelCall](at) || at[0].Lane == 0 {
		return model.Request{}, fmt.Errorf("event %d is not a model call of a turn", seq)
	}
	if sent := s.journal.view(at[0]).Body.(*event.ModelCall).Request; sent != nil {
		return *sent, nil
	}
	l := s.Lane(at[0].Lane)
	history, err := l.readHistory(at[0].Turn)
	if err != nil {
		return model.Request{}, err
	}
	events, err := s.journal.log.Turn(l.id, at[0].Turn)
	if err != nil {
		return model.Request{}, err
	}
	turn := agent.NewTurn(s.Workspace().Team, history)
	var brief *event.Briefed
	for _, e := range events[:slices.IndexFunc(events, func(e event.Event) bool { return e.Seq == seq })] {
		turn.Apply(e.Body)
		if b, ok := e.Body.(*event.Briefed); ok {
			brief = b
		}
	}
	asked, names := at[0].Body.(*event.ModelCall), brief.Tools
	if asked.Tools != nil {
		names = asked.Tools
	}
	tools, err := s.offeredAt(at[0], brief.Role, names)
	return s.journal.viewRequest(turn.Request(asked.Model, tools)), err
}

// offeredAt finds the named tools in the catalogs of a role and the lane's user, as those stood at an event.
func (s *Session) offeredAt(at event.Event, role string, names []string) ([]model.Tool, error) {
	events, err := s.journal.log.All(&event.Cataloged{}, &event.Configured{})
	events = slices.DeleteFunc(events, func(e event.Event) bool { return e.Seq >= at.Seq })
	who := call.Principal{Role: role}
	for _, e := range events {
		if configured, ok := e.Body.(*event.Configured); ok && e.Lane == at.Lane {
			who.User = configured.Setup.User
		}
	}
	catalogs := map[string]mcpconn.Catalog{}
	for _, e := range events {
		if listed, ok := e.Body.(*event.Cataloged); ok && listed.Principal() == who {
			catalogs[listed.Server] = listed.Listed()
		}
	}
	var offers []Offer
	for _, catalog := range catalogs {
		for _, entry := range catalog.Entries {
			offers = append(offers, Offer{Name: entry.ModelName(), Entry: entry, Visible: true})
		}
	}
	all := map[string]model.Tool{}
	for _, tool := range newToolbox(offers).Offered {
		all[tool.Name] = tool
	}
	var tools []model.Tool
	for _, name := range names {
		tools = append(tools, all[name])
	}
	return tools, err
}

// Route asks a lane's supervisor where a request would go. It runs no tool and is no turn, but its cost is recorded.
func (l *Lane) Route(ctx context.Context, text string) (routes []event.Routed, err error) {
	s := l.session
	err = l.use(ctx, func(ctx context.Context, c *config) error {
		if c.workspace.App != nil {
			return fmt.Errorf("%w, whose routing cannot be run without its tools; use `parallax eval --repeat`", ErrProgram)
		}
		if stop := s.operator.checkHalt(); stop != nil {
			return stop
		}
		history, err := l.readHistory(int(l.turn.Load()))
		if err != nil {
			return err
		}
		turn := agent.NewTurn(c.team, history)
		turn.Apply(&event.Message{Text: s.secrets.Text(text)})
		routes, err = turn.Route(ctx, dryHost{&host{session: s, lane: l, config: c}})
		return s.masked(err)
	})
	return routes, err
}

// dryHost stores only model calls, and those outside any lane.
type dryHost struct{ *host }

func (h dryHost) Record(body event.Body) (event.Body, error) {
	if _, spent := body.(*event.ModelCall); !spent {
		return body, nil
	}
	e, err := h.session.journal.record(0, 0, body)
	return e.Body, err
}
