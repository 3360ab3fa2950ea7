package gate

import (
	"errors"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/mcpconn/wire"
)

// readClient handles the client's frames until they end.
func (p *pipe) readClient(frames *wire.Reader) {
	for {
		line, err := frames.Next()
		if err != nil && !errors.Is(err, wire.ErrTooLong) {
			return
		}
		r, fault := ReadRequest(line)
		if err != nil {
			fault = err
		}
		switch {
		case fault != nil:
		case r.Method == "":
			p.clientResponse(r)
		case r.ID == nil:
			p.clientNotification(r)
		default:
			fault = p.clientRequest(&exchange{Request: r})
		}
		if fault != nil {
			p.toClient(p.malformed(p.ctx, r, fault))
		}
	}
}

// clientResponse passes on the answer to a request that the server made through this gate.
func (p *pipe) clientResponse(r *Request) {
	p.mu.Lock()
	asked := p.asked[wire.Key(r.ID)]
	delete(p.asked, wire.Key(r.ID))
	p.mu.Unlock()
	if asked {
		p.toServer(r.Raw)
	} else {
		p.warn("skipped a response from the client that answers no request")
	}
}

func (p *pipe) clientNotification(r *Request) {
	switch {
	case !clientNotification(r.Method):
		p.record(p.ctx, p.entry(r, call.Decision{Cause: call.UnknownMethod, Reason: "the gate does not know the notification '" + r.Method + "'"}))
		return
	case r.Method == rootsChanged:
		return
	case r.Method == cancelled:
		p.cancel(wire.Key(wire.Get(r.Params, "requestId")))
	}
	p.toServer(r.outbound())
}

// cancel notes that the client cancelled a request. It stays pending, so that a late reply is still filtered and stored.
func (p *pipe) cancel(key string) {
	p.mu.Lock()
	x := p.pending[key]
	sent := x != nil && x.sent
	if x != nil {
		x.cancelled = true
		if x.recording != nil {
			x.recording.giveUp(errCancelled)
		}
	}
	p.mu.Unlock()
	if sent {
		p.markLost(x)
	}
}

func (p *pipe) clientRequest(x *exchange) error {
	if err := p.expect(x); err != nil {
		return err
	}
	if p.cfg.Recorder != nil && clientRequest(x.Method) == operating {
		p.dispatchRecorded(x)
	} else {
		p.dispatch(x)
	}
	return nil
}

// dispatch decides a request, and then forwards or answers it.
func (p *pipe) dispatch(x *exchange) {
	switch {
	case clientRequest(x.Method) != operating || !p.cfg.Policy.Knows(p.cfg.Principal).Allowed:
		p.act(x, p.admitOther(p.ctx, x.Request))
	case x.Kind == call.Tool:
		p.callTool(x)
	default:
		p.act(x, p.admitOperation(p.ctx, x.Request, p.capability(x.Kind, x.Name)))
	}
}

// act carries out what was decided of x.
func (p *pipe) act(x *exchange, entry ledger.Record) {
	switch entry.Action {
	case ledger.Allowed, ledger.Delegated:
		p.forward(x, entry)
	case ledger.Repeated:
		go p.repeat(x, entry)
	default:
		p.answer(x, refusal(x.Request, entry))
	}
}

func (p *pipe) forward(x *exchange, entry ledger.Record) {
	p.mu.Lock()
	wanted := p.pending != nil && !x.cancelled
	if wanted {
		x.entry, x.sent = entry, true
	}
	p.mu.Unlock()
	if wanted {
		p.toServer(x.outbound())
		return
	}
	p.forget(x)
	if tracked(x.Request, entry) {
		p.warnIfUnstored(p.cfg.Ledger.Unsent(p.ctx, p.cfg.Scope, entry.ID))
	}
}

// repeat answers a known key with the first reply, and waits for that if a gate, in any process, still awaits it.
func (p *pipe) repeat(x *exchange, entry ledger.Record) {
	var first ledger.Request
	p.await(func() bool {
		var err error
		first, _, err = p.cfg.Ledger.Lookup(p.ctx, p.cfg.Scope, entry.ID)
		return err != nil || !first.InFlight
	})
	reply := wire.Failure(x.ID, wire.CodeInternal, "this call was sent before and its outcome is unknown; it was not sent again", nil)
	if first.Response != nil {
		reply = wire.Set(first.Response, x.ID, "id")
	}
	p.answer(x, withVerdict(reply, wire.Get(reply, "error") != nil, entry))
}
