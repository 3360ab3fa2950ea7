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
func (l *link) readServer(frames *wire.Reader) error {
	for {
		line, err := frames.Next()
		if errors.Is(err, wire.ErrTooLong) {
			return fmt.Errorf("the server's reply is refused: %w; ask it for less at a time", err)
		} else if err != nil {
			return ErrServerEnded
		}
		switch f, fault := wire.Parse(line); {
		case fault != nil && (errors.Is(fault, wire.ErrNotRPC) || f.ID == nil || f.Method != ""):
			l.warn("skipped output of the server that is not an MCP message: %s", line)
		case f.Method == "":
			l.serverResponse(f, fault)
		case f.ID == nil:
			l.serverNotification(f)
		default:
			l.serverRequest(&Request{Frame: f})
		}
	}
}

func (l *link) serverNotification(f *wire.Frame) {
	switch f.Method {
	case toolsChanged:
		l.forgetTools()
	case cancelled:
		l.mu.Lock()
		delete(l.asked, wire.Key(wire.Get(f.Params, "requestId")))
		l.mu.Unlock()
	case resourceUpdated:
		if !l.listed(l.cfg.Principal, l.capability(call.Resource, wire.Text(wire.Get(f.Params, "uri")))).Allowed {
			return
		}
	}
	if serverNotification(f.Method) {
		l.toClient(f.Raw)
	} else {
		l.warn("skipped a notification of the server that the gate does not know: %s", f.Method)
	}
}

func (l *link) serverRequest(r *Request) {
	if treatment := serverRequest(r.Method); treatment != open {
		d := l.cfg.Policy.Knows(l.cfg.Principal)
		if r.Method == listRoots {
			d = d.Deny(call.UnknownMethod, "the gate passes no roots to a server", "")
		} else if treatment == unknown {
			d = d.Deny(call.UnknownMethod, fmt.Sprintf("a server may not ask its client for '%s'", r.Method), "")
		}
		if entry := l.record(l.ctx, l.entry(r, d)); entry.Action != ledger.Allowed {
			// A server may not read until its own output has been, so its reader must never wait on a write to it.
			// The reply has no marker: the server may repeat it in a tool's error, where it would read as that call's denial.
			go l.toServer(refusalError(r, entry, entry.Reason))
			return
		}
	}
	l.mu.Lock()
	room := len(l.asked) < maxPending
	if room {
		l.asked[wire.Key(r.ID)] = true
	}
	l.mu.Unlock()
	if room {
		l.toClient(r.Raw)
	} else {
		l.end(fmt.Errorf("the server has more than %d requests unanswered", maxPending))
	}
}

// serverResponse delivers a reply. One that has a fault is delivered as an internal error, since the call may have run.
func (l *link) serverResponse(f *wire.Frame, fault error) {
	l.mu.Lock()
	x := l.pending[wire.Key(f.ID)]
	awaited, ended := x != nil && (x.sent || x.own != nil), l.pending == nil
	l.mu.Unlock()
	if ended {
		return // A server may answer what was open as it shuts down.
	}
	if !awaited {
		l.warn("skipped a response of the server that answers no request: %s", f.Raw)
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
		l.forget(x)
		x.own <- f
		return
	}
	reply := withoutVerdict(f, result[0])
	task := wire.Text(wire.Get(wire.Task(f.Result), "taskId"))
	switch kind := clientRequest(x.Method); {
	case kind == operating && task != "":
		l.beginTask(task, x)
	case kind == operating:
		l.addToFlow(x, f)
		l.conclude(x, f, reply, wire.Text(result[1]) == "input_required")
	case kind == following:
		l.noteTask(x, f)
	case f.Error == nil:
		reply = l.filter(x, reply)
	}
	l.auditCanaries(x, reply)
	if x.Stamp != nil {
		reply = withVerdict(reply, f.Error != nil, x.entry)
	}
	l.answer(x, reply)
}

// filter leaves out of a list what the role may not see. It learns a list of tools on the way.
func (l *link) filter(x *exchange, reply json.RawMessage) json.RawMessage {
	if x.Method == listTasks {
		tasks := slices.DeleteFunc(wire.Items(wire.Get(reply, "result", "tasks")), func(task json.RawMessage) bool {
			return !l.tasks.has(wire.Text(wire.Get(task, "taskId")))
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
		tools, err = l.learn(items, x.generation)
		if err != nil && l.cfg.HideDenied {
			return wire.Failure(x.ID, wire.CodeInternal, err.Error(), nil)
		}
	}
	if !l.cfg.HideDenied {
		return reply
	}
	items = slices.DeleteFunc(items, func(item json.RawMessage) bool {
		c := l.capability(list.kind, wire.Text(wire.Get(item, list.name)))
		c.Hint = tools[c.Name].Hint
		return c.Name == "" || !l.listed(l.principal(x.Request), c).Allowed
	})
	if wire.Get(reply, "result", "cacheScope") != nil {
		reply = wire.Set(reply, wire.Quote("private"), "result", "cacheScope")
	}
	return wire.Set(reply, wire.Array(items), "result", list.items)
}
