package gate

import (
	"encoding/json"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/mcpconn/wire"
)

// tracked reports whether a request that the ledger let through may write, so that the ledger must hear what became of it.
func tracked(r *Request, entry ledger.Record) bool {
	return clientRequest(r.Method) == operating && entry.Tier != call.Read
}

// conclude tells the ledger what became of a call, before its client hears.
func (p *pipe) conclude(x *exchange, f *wire.Frame, reply json.RawMessage, asked bool) {
	switch {
	case asked && x.Stamp == nil && (tracked(x.Request, x.entry) || x.entry.Approved):
		p.warnIfUnstored(p.cfg.Ledger.AskedWithoutKey(p.ctx, p.cfg.Scope, x.entry.ID))
	case asked && (tracked(x.Request, x.entry) || x.entry.Approved):
		p.warnIfUnstored(p.cfg.Ledger.Asked(p.ctx, p.cfg.Scope, x.entry.ID))
	case !tracked(x.Request, x.entry):
	case f.Code() == CodeNotSent:
		p.warnIfUnstored(p.cfg.Ledger.Unsent(p.ctx, p.cfg.Scope, x.entry.ID))
	case p.outcome(x, f) == call.Unknown:
		p.markLost(x)
	case x.Stamp == nil: // No repeat can be recognised, so the reply is not kept.
		p.warnIfUnstored(p.cfg.Ledger.Answer(p.ctx, p.cfg.Scope, x.entry.ID, nil))
	default:
		member := "result"
		if f.Error != nil {
			member = "error"
		}
		p.warnIfUnstored(p.cfg.Ledger.Answer(p.ctx, p.cfg.Scope, x.entry.ID, wire.Response(x.ID, member, p.masked(x.Request, wire.Get(reply, member)))))
	}
}

func (p *pipe) outcome(x *exchange, response *wire.Frame) call.Outcome {
	op := call.Operation{Capability: p.capability(x.Kind, x.Name), Arguments: x.Arguments}
	outcome, _ := call.ReadReply(response).Outcome(op, x.entry.Tier, p.cfg.Denials)
	return outcome
}

// markLost marks a tracked call's outcome as unknown.
func (p *pipe) markLost(x *exchange) {
	if x.sent && tracked(x.Request, x.entry) {
		p.warnIfUnstored(p.cfg.Ledger.MarkLost(p.ctx, p.cfg.Scope, x.entry.Server, x.entry.Tool, x.entry.ID))
	}
}

// warnIfUnstored reports that the ledger could not store what became of a call.
func (p *pipe) warnIfUnstored(err error) {
	if err != nil {
		p.warn("the ledger could not note what became of a call: %v", err)
	}
}
