package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/mcpconn/wire"
)

// listTime is how long the gate's own listing of a server's tools may take.
const listTime = time.Minute

// catalog is what a pipe knows of its server's tools. The pipe's mutex guards it.
type catalog struct {
	tools map[string]call.Capability
	// generation counts the server's notices of a change. A list that was asked for before one is not kept.
	generation int
	// waiting holds, in order, the calls that came while listing.
	waiting []*exchange
	listing bool
}

func (p *pipe) forgetTools() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.catalog.tools = nil
	p.catalog.generation++
}

// learn reads tool definitions, and keeps them if they are still current.
func (p *pipe) learn(definitions []json.RawMessage, generation int) (map[string]call.Capability, error) {
	list, err := Tools(p.ctx, p.cfg, definitions)
	if err != nil {
		return nil, err
	}
	tools := make(map[string]call.Capability, len(list))
	for _, tool := range list {
		tools[tool.Name] = tool
	}
	p.mu.Lock()
	if generation == p.catalog.generation {
		if p.catalog.tools == nil {
			p.catalog.tools = map[string]call.Capability{}
		}
		maps.Copy(p.catalog.tools, tools)
	}
	known := slices.Collect(maps.Values(p.catalog.tools))
	p.mu.Unlock()
	if p.cfg.Recorder != nil && known != nil {
		p.cfg.Recorder.Listed(p.cfg.Principal, known)
	}
	return tools, nil
}

// callTool decides a call at once if its tool is known. Otherwise the call waits for the gate to list the tools,
// and so do the calls after it, while the client's other frames, such as a cancellation, go on.
func (p *pipe) callTool(x *exchange) {
	p.mu.Lock()
	tool, known := p.catalog.tools[x.Name]
	if known && !p.catalog.listing {
		p.mu.Unlock()
		p.act(x, p.admitOperation(p.ctx, x.Request, tool))
		return
	}
	defer p.mu.Unlock()
	p.catalog.waiting = append(p.catalog.waiting, x)
	if !p.catalog.listing {
		p.catalog.listing = true
		go p.serveWaiting()
	}
}

func (p *pipe) serveWaiting() {
	for {
		p.mu.Lock()
		calls, tools := p.catalog.waiting, maps.Clone(p.catalog.tools)
		p.catalog.waiting, p.catalog.listing = nil, len(calls) > 0
		p.mu.Unlock()
		if len(calls) == 0 {
			return
		}
		listed := false
		for _, x := range calls {
			if _, known := tools[x.Name]; !known && !listed {
				tools, listed = p.relist(x)
				if !listed {
					continue
				}
			}
			if tool, known := tools[x.Name]; known {
				p.act(x, p.admitOperation(p.ctx, x.Request, tool))
			} else {
				p.act(x, p.refuseUnlistedTool(x))
			}
		}
	}
}

// refuseUnlistedTool refuses a call of a tool that is not on the server's list. Many servers list a tool only to the roles that
// may call it, so if it is known to exist, from the workspace or from another list, the policy's refusal comes first.
func (p *pipe) refuseUnlistedTool(x *exchange) ledger.Record {
	tool := p.capability(call.Tool, x.Name)
	if p.cfg.Ledger != nil {
		tool.Hint, _ = p.cfg.Ledger.Pinned(p.ctx, p.cfg.Scope, p.cfg.Server, x.Name) // the call is refused either way
	}
	reason := fmt.Sprintf("server '%s' offers no tool '%s' to role '%s'", p.cfg.Server, x.Name, p.cfg.Role)
	if d := p.listed(p.principal(x.Request), tool); !d.Allowed && (p.cfg.Policy.Names(p.cfg.Server, x.Name) || tool.Hint != "") {
		return p.record(p.ctx, p.entry(x.Request, unapprovable(d, reason)))
	}
	return p.noTool(x, reason)
}

func (p *pipe) noTool(x *exchange, reason string) ledger.Record {
	return p.record(p.ctx, p.entry(x.Request, call.Decision{Cause: call.UnknownTool, Reason: reason}))
}

// relist lists every page of tools on behalf of x. If it cannot, it answers x and reports false.
func (p *pipe) relist(x *exchange) (map[string]call.Capability, bool) {
	p.mu.Lock()
	generation := p.catalog.generation
	p.mu.Unlock()
	definitions, failure := p.fetchTools(x)
	if failure != nil {
		p.answerListingError(x, failure)
		return nil, false
	}
	tools, err := p.learn(definitions, generation)
	if err != nil {
		p.act(x, unrecorded(p.entry(x.Request, call.Decision{}), err))
	}
	return tools, err == nil
}

// answerListingError answers a call with the error that listing its server's tools gave. The same error, such as an unsupported
// revision or an expired token, would have met the call itself; but it must not suggest that the call may have run.
func (p *pipe) answerListingError(x *exchange, failure *wire.Frame) {
	entry := p.noTool(x, "the server did not list its tools: "+wire.Text(wire.Get(failure.Error, "message")))
	reply := wire.Set(withoutVerdict(failure, nil), x.ID, "id")
	switch {
	case entry.Cause != call.UnknownTool:
		reply = refusal(x.Request, entry)
	case x.Stamp != nil || failure.Code() == wire.CodeInternal:
		reply = wire.Failure(x.ID, CodeNotSent, entry.Reason, wire.Get(reply, "error", "data"))
	}
	p.answer(x, reply)
}

// fetchTools asks for each page in the revision that x speaks. It returns the definitions, or an error response.
func (p *pipe) fetchTools(x *exchange) (definitions []json.RawMessage, failure *wire.Frame) {
	params := json.RawMessage("{}")
	for _, key := range []string{revisionKey, capabilitiesKey, clientKey} {
		params = wire.Set(params, wire.Get(x.meta, key), "_meta", key)
	}
	deadline := time.After(listTime)
	definitions, failure, err := wire.List("tools", func(cursor json.RawMessage) (*wire.Frame, error) {
		return p.ask(listTools, wire.Set(params, cursor, "cursor"), deadline)
	})
	if err != nil {
		failure, _ = wire.Parse(wire.Failure(nil, wire.CodeInternal, err.Error(), nil))
	}
	return definitions, failure
}

// ask makes a request of the gate's own, and waits for the response.
func (p *pipe) ask(method string, params json.RawMessage, deadline <-chan time.Time) (*wire.Frame, error) {
	r, _ := ReadRequest(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":"parallax-%s","method":"%s","params":%s}`, newID(), method, params))
	x := &exchange{Request: r, own: make(chan *wire.Frame, 1)}
	if err := p.expect(x); err != nil {
		return nil, err
	}
	p.toServer(r.outbound())
	select {
	case response := <-x.own:
		return response, nil
	case <-deadline:
		p.forget(x)
		return nil, errors.New("it gave no answer in time")
	case <-p.ctx.Done():
		return nil, errors.New("the connection ended")
	}
}
