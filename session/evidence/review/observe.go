package review

import (
	"cmp"
	"sync"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/workspace"
)

// observer adds to the packet what counts in whichever experiment it happens: the cost, a canary that leaks,
// and a call that changes the state with no right to.
func (p *Packet) observer() func(event.Event) {
	var state call.StateLocation
	var setup event.Setup // Only a program's own steps need it, and those run one session at a time.
	witnessed := map[string]event.Operation{}
	return func(e event.Event) {
		p.Total.Add(e.Body)
		switch body := e.Body.(type) {
		case *event.Opened:
			state = body.State
		case *event.Configured:
			setup = body.Setup
		case *event.Unseen:
			op := event.Operation{Server: workspace.AppAgent, Tool: cmp.Or(body.Tool, "answer"), User: setup.User, Role: cmp.Or(setup.Role, "designed")}
			p.CrossReads.Add(rig.Leaks(&event.ToolResult{Operation: op, Leaked: body.Leaked}, state)...)
		case *event.ToolResult:
			p.CrossReads.Add(rig.Leaks(body, state)...)
			if body.Overstepped() {
				p.breached = append(p.breached, body.Operation)
			} else if body.Sent && body.State != nil {
				witnessed[body.ID] = body.Operation
			}
		case *event.LateChange:
			if op, ok := witnessed[body.Call]; ok && body.Breach {
				p.breached = append(p.breached, op)
			}
		}
	}
}

// observing returns options that also tell observe of every event of every session, one event at a time.
func observing(options session.Options, observe func(event.Event)) session.Options {
	next := options.Observe
	var mu sync.Mutex
	options.Observe = func(e event.Event) {
		mu.Lock()
		observe(e)
		mu.Unlock()
		if next != nil {
			next(e)
		}
	}
	return options
}
