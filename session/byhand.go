package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/event"
)

// CallOptions says how a call by hand is sent and watched.
type CallOptions struct {
	// Meta holds further members of the request's _meta.
	Meta map[string]string
	// WitnessRead has the witnesses watch the call even if it is a read.
	WitnessRead bool
	// NoWait skips the wait for a late write. The caller must look for one itself, with [Lane.CheckLateWrites].
	NoWait bool
	// Extra marks a further role of a call that is made as several. Its write to a live server is held.
	Extra bool
}

// Call makes one call by hand, as a turn of its own, and returns its result as views may show it.
// A denial or a failure is a result, and not an error.
//
// Only the operation's Tool is required, which may also be server__tool. Its Kind defaults to a tool, its Server to the one
// that has it, its User to the lane's, and its Role to the agent's, the lane's, or else the first agent's. Its ID is made here.
func (l *Lane) Call(ctx context.Context, op event.Operation) (*event.ToolResult, error) {
	return l.CallWith(ctx, op, CallOptions{})
}

// CallWith is [Lane.Call] with options.
func (l *Lane) CallWith(ctx context.Context, op event.Operation, options CallOptions) (result *event.ToolResult, err error) {
	err = l.occupy(ctx, func(ctx context.Context, c *config) (err error) {
		op.Tool, op.Arguments = c.expand(op.Tool), redact.Strings(op.Arguments, c.expand)
		result, err = l.callByHand(ctx, c, op, origin{CallOptions: options})
		return err
	})
	return result, err
}

func (l *Lane) callByHand(ctx context.Context, c *config, manual event.Operation, from origin) (result *event.ToolResult, err error) {
	s := l.session
	if len(manual.Arguments) > 0 && !json.Valid(manual.Arguments) {
		return nil, errors.New(`the arguments are not JSON; give an object such as {"name": "value"}`)
	}
	stop := s.operator.checkHalt()
	if stop != nil && s.options.Bulk { // Its gates write to a ledger of their own, which holds no halt.
		return nil, stop
	}
	who, err := c.identity(manual.Principal())
	if err != nil {
		return nil, err
	}
	if err := l.readyState(ctx, c); err != nil {
		return nil, err
	}
	op := event.Operation{ID: mcpconn.NewID(), Agent: who.Agent, Role: who.Role, User: who.User, Kind: cmp.Or(manual.Kind, call.Tool), Arguments: manual.Arguments}
	if op.Server, op.Tool, err = c.locate(ctx, op, manual, s.options.Patience); err != nil {
		return nil, s.masked(err)
	}
	if err := l.abandon(); err != nil {
		return nil, err
	}
	if _, err := s.journal.log.CountTurn(callTitle(op)); err != nil {
		return nil, err
	}
	err = l.asOneTurn(func() (err error) {
		from.byHand = true
		result, err = l.call(ctx, c, op, from)
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.journal.view(event.Event{Body: result}).Body.(*event.ToolResult), nil
}

// callTitle is the title of a session that begins with a call.
func callTitle(op event.Operation) string {
	return "call " + op.Tool + " as " + op.Principal().Identity().Label()
}

// locate finds the server of a call, and the server's own name for its tool.
// A name that the only possible server does not list is still sent, for its gate to refuse and record.
func (c *config) locate(ctx context.Context, op, manual event.Operation, patience time.Duration) (server, tool string, err error) {
	servers := c.workspace.ServerNames()
	if err := checkName("server", manual.Server, servers); err != nil {
		return "", "", err
	}
	var keys []mcpconn.Key
	for _, name := range servers {
		if name == manual.Server || manual.Server == "" && strings.HasPrefix(manual.Tool, call.QualifiedName(name, "")) {
			keys = append(keys, mcpconn.KeyOf(name, op.Principal()))
		}
	}
	if keys == nil {
		for _, name := range servers {
			keys = append(keys, mcpconn.KeyOf(name, op.Principal()))
		}
	}
	catalogs, unreachable := c.pool.Catalogs(ctx, keys, patience)
	var holders []string
	for _, key := range keys {
		switch names := named(catalogs[key], op.Kind, manual.Tool); len(names) {
		case 0:
		case 1:
			server, tool, holders = key.Server, names[0], append(holders, key.Server)
		default:
			return "", "", fmt.Errorf("%w single %s %q; give the server's own name for it, one of: %s", ErrUnknown, op.Kind, manual.Tool, strings.Join(names, ", "))
		}
	}
	switch {
	case len(holders) == 1:
		return server, tool, nil
	case len(holders) > 1:
		return "", "", fmt.Errorf("%w single %s %q; name its server, one of: %s", ErrUnknown, op.Kind, manual.Tool, strings.Join(holders, ", "))
	case unreachable != nil && patience > 0 && len(catalogs) > 0:
		return c.locate(ctx, op, manual, 0) // it may be on a server that is still starting
	case unreachable != nil:
		return "", "", unreachable
	case len(keys) == 1:
		return keys[0].Server, manual.Tool, nil
	default:
		return "", "", fmt.Errorf("%w %s %q; `parallax tools` lists what there is", ErrUnknown, op.Kind, manual.Tool)
	}
}

// named returns the server's own names that a name can stand for. A model's name, which has no hyphens, may fit several.
func named(catalog mcpconn.Catalog, kind call.Kind, name string) (own []string) {
	if slices.ContainsFunc(catalog.Entries, func(e mcpconn.Entry) bool { return e.Kind == kind && e.Name == name }) {
		return []string{name}
	}
	for _, entry := range catalog.Entries {
		if entry.Kind == kind && kind != call.Resource && entry.ModelName() == name {
			own = append(own, entry.Name)
		}
	}
	return own
}
