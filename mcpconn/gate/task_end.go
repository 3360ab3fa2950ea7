package gate

import (
	"encoding/json"

	"github.com/parallax/parallax/mcpconn/wire"
)

// openTask is a keyed call that its server answered with a task. The ledger counts the call as in flight until the
// task's end passes through the gate. So the call holds its tool if the gate ends first, like any that has no reply.
type openTask struct {
	call *exchange
	// Under 2025-11-25, an error from tasks/result is the call's own only if the task has failed. Either may be learnt first.
	failed  bool
	failure json.RawMessage
}

// beginTask notes that the server has answered x with a task, which the client may now ask about.
func (p *pipe) beginTask(id string, x *exchange) {
	p.tasks.add(id)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.openTasks != nil && tracked(x.Request, x.entry) {
		p.openTasks[id] = &openTask{call: x}
	}
}

// noteTask reads the response to a request about a task, and concludes the task's call if it shows the end.
func (p *pipe) noteTask(x *exchange, response *wire.Frame) {
	var end json.RawMessage
	p.mu.Lock()
	task := p.openTasks[x.task]
	if task != nil {
		end = task.end(x.Method, response)
	}
	if end != nil {
		delete(p.openTasks, x.task)
	}
	p.mu.Unlock()
	if end != nil {
		f, _ := wire.Parse(end) // its parts come from a frame that has parsed
		p.conclude(task.call, f, withoutVerdict(f, wire.Get(f.Result, "_meta")), false)
	}
}

// end returns the response that the call would have had without a task, or nil while that is not known.
func (t *openTask) end(method string, response *wire.Frame) json.RawMessage {
	var result json.RawMessage
	switch status := wire.Text(wire.Get(response.Result, "status")); {
	case method == "tasks/result":
		result = response.Result
		// The gate's own transport says this of the request for the result, and not of the call.
		if response.Code() != CodeNotSent {
			t.failure = response.Error
		}
	case status == "completed":
		result = wire.Get(response.Result, "result")
	case status == "failed":
		t.failed = true
		if inline := wire.Get(response.Result, "error"); inline != nil {
			t.failure = inline
		}
	}
	switch {
	case result != nil:
		return wire.Response(t.call.ID, "result", result)
	case t.failed && t.failure != nil:
		return wire.Response(t.call.ID, "error", t.failure)
	}
	return nil
}
