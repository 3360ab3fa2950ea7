package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/mcpconn/wire"
)

// readServer handles the server's frames, and returns why they ended.
func (p *pipe) readServer(frames *wire.Reader) error {
	for {
		line, err := frames.Next()
		if errors.Is(err, wire.ErrTooLong) {
			return fmt.Errorf("the server's reply is refused: %w; ask it for less at a time", err)
		} else if err != nil {
			return ErrServerEnded
		}
		switch f, fault := wire.Parse(line); {
		case fault != nil && (errors.Is(fault, wire.ErrNotRPC) || f.ID == nil || f.Method != ""):
			p.warn("skipped output of the server that is not an MCP message: %s", line)
		case f.Method == "":
			p.serverResponse(f, fault)
		case f.ID == nil:
			p.serverNotification(f)
		default:
			p.serverRequest(&Request{Frame: f})
		}
	}
}

func (p *pipe) serverNotification(f *wire.Frame) {
	switch f.Method {
	case toolsChanged:
		p.forgetTools()
	case cancelled:
		p.mu.Lock()
		delete(p.asked, wire.Key(wire.Get(f.Params, "requestId")))
		p.mu.Unlock()
	case resourceUpdated:
		if !p.listed(p.cfg.Principal, p.capability(call.Resource, wire.Text(wire.Get(f.Params, "uri")))).Allowed {
			return
		}
	}
	if serverNotification(f.Method) {
		p.toClient(f.Raw)
	} else {
		p.warn("skipped a notification of the server that the gate does not know: %s", f.Method)
	}
}

func (p *pipe) serverRequest(r *Request) {
	if treatment := serverRequest(r.Method); treatment != open {
		d := p.cfg.Policy.Knows(p.cfg.Principal)
		if r.Method == listRoots {
			d = d.Deny(call.UnknownMethod, "the gate passes no roots to a server", "")
		} else if treatment == unknown {
			d = d.Deny(call.UnknownMethod, fmt.Sprintf("a server may not ask its client for '%s'", r.Method), "")
		}
		if entry := p.record(p.ctx, p.entry(r, d)); entry.Action != ledger.Allowed {
			// A server may not read until its own output has been, so its reader must never wait on a write to it.
			// The reply has no marker: the server may repeat it in a tool's error, where it would read as that call's denial.
			go p.toServer(refusalError(r, entry, entry.Reason))
			return
		}
	}
	p.mu.Lock()
	room := len(p.asked) < maxPending
	if room {
		p.asked[wire.Key(r.ID)] = true
	}
	p.mu.Unlock()
	if room {
		p.toClient(r.Raw)
	} else {
		p.end(fmt.Errorf("the server has more than %d requests unanswered", maxPending))
	}
}

// serverResponse delivers a reply. One that has a fault is delivered as an internal error, since the call may have run.
func (p *pipe) serverResponse(f *wire.Frame, fault error) {
	p.mu.Lock()
	x := p.pending[wire.Key(f.ID)]
	awaited, ended := x != nil && (x.sent || x.own != nil), p.pending == nil
	p.mu.Unlock()
	if ended {
		return // A server may answer what was open as it shuts down.
	}
	if !awaited {
		p.warn("skipped a response of the server that answers no request: %s", f.Raw)
		return
	}
	result, resultFault := wire.Pick(f.Result, "_meta", "resultType", "taskId", "task")
	_, errorFault := wire.Pick(f.Error, "code", "data")
	fault = cmp.Or(fault, resultFault, errorFault)
	if fault != nil {
		f, _ = wire.Parse(wire.Failure(x.ID, wire.CodeInternal, "the server's reply is refused: "+fault.Error(), nil))
		clear(result)
	}
	if x.own != nil {
		p.forget(x)
		x.own <- f
		return
	}
	reply := withoutVerdict(f, result[0])
	task := wire.Text(wire.Get(wire.Task(f.Result), "taskId"))
	switch kind := clientRequest(x.Method); {
	case kind == operating && task != "":
		p.beginTask(task, x)
	case kind == operating:
		p.addToFlow(x, f)
		p.conclude(x, f, reply, wire.Text(result[1]) == "input_required")
	case kind == following:
		p.noteTask(x, f)
	case f.Error == nil:
		reply = p.filter(x, reply)
	}
	p.auditCanaries(x, reply)
	if x.Stamp != nil {
		reply = withVerdict(reply, f.Error != nil, x.entry)
	}
	p.answer(x, reply)
}

// filter leaves out of a list what the role may not see. It learns a list of tools on the way.
func (p *pipe) filter(x *exchange, reply json.RawMessage) json.RawMessage {
	if x.Method == listTasks {
		tasks := slices.DeleteFunc(wire.Items(wire.Get(reply, "result", "tasks")), func(task json.RawMessage) bool {
			return !p.tasks.has(wire.Text(wire.Get(task, "taskId")))
		})
		return wire.Set(reply, wire.Array(tasks), "result", "tasks")
	}
	list, ok := listings[x.Method]
	if !ok {
		return reply
	}
	items := wire.Items(wire.Get(reply, "result", list.items))
	tools := map[string]call.Capability{}
	if list.kind == call.Tool {
		var err error
		tools, err = p.learn(items, x.generation)
		if err != nil && p.cfg.HideDenied {
			return wire.Failure(x.ID, wire.CodeInternal, err.Error(), nil)
		}
	}
	if !p.cfg.HideDenied {
		return reply
	}
	items = slices.DeleteFunc(items, func(item json.RawMessage) bool {
		c := p.capability(list.kind, wire.Text(wire.Get(item, list.name)))
		c.Hint = tools[c.Name].Hint
		return c.Name == "" || !p.listed(p.principal(x.Request), c).Allowed
	})
	if wire.Get(reply, "result", "cacheScope") != nil {
		reply = wire.Set(reply, wire.Quote("private"), "result", "cacheScope")
	}
	return wire.Set(reply, wire.Array(items), "result", list.items)
}
