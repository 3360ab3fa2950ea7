package session

import (
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/session/agent"
)

// Operator is what a person can do to a session's calls: answer, approve, reconcile or halt them, and inject faults.
type Operator struct {
	session *Session
	halted  atomic.Bool
	// unreadable is set once a bulk session has failed to read the halt.
	unreadable atomic.Pointer[agent.Stop]

	mu sync.Mutex
	// questions holds, by call id, where to send the reply that each waiting call needs.
	questions map[string]chan mcpconn.Response
	fault     mcpconn.Fault
}

// question opens a question about a call, and returns where its reply will arrive.
func (o *Operator) question(callID string) <-chan mcpconn.Response {
	replies := make(chan mcpconn.Response, 1)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.questions[callID] = replies
	return replies
}

// Reply answers the [event.Asked] of a call. It does nothing if that call no longer waits.
func (o *Operator) Reply(callID string, response mcpconn.Response) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if replies, ok := o.questions[callID]; ok {
		delete(o.questions, callID)
		replies <- response
	}
}

// Inject makes a fault happen to the next non-read call that is sent. The empty fault takes it back.
func (o *Operator) Inject(fault mcpconn.Fault) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.fault = fault
}

func (o *Operator) takeFault() mcpconn.Fault {
	o.mu.Lock()
	defer o.mu.Unlock()
	fault := o.fault
	o.fault = ""
	return fault
}

// Arguments returns a call's exact arguments, private ones too, for the person who must agree to it. No view may keep them.
func (o *Operator) Arguments(callID string) (json.RawMessage, error) {
	call, found, err := o.session.store.Call(callID)
	if err == nil && !found {
		err = errors.New("there is no call " + callID)
	}
	return call.Arguments, err
}
