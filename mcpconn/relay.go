package mcpconn

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/wire"
)

// Relay gives the outcome and the effect of a call that another host makes to an endpoint, through a gate in this process.
// It calls send, unless the witnessed state cannot be locked. The pool connects only for a witness that calls a tool.
// late is the call's [Request.Late].
func (p *Pool) Relay(ctx context.Context, endpoint Endpoint, c gate.Call, send func() gate.Exchange, late func(LateChange)) Result {
	if endpoint.Enforcer == ByOwnGate { // The demo server runs behind this gate, and not behind one of its own.
		endpoint.Enforcer, endpoint.Denials = ByGate, endpoint.denials()
	}
	to := &route{endpoint: endpoint, gate: c.Gate}
	req := Request{ID: c.ID, Operation: c.Operation, Late: late, relayed: true}
	relay := func() Result {
		started := time.Now()
		result := to.judgeRelayed(req, c.Expected, send())
		result.Millis = Millis(started)
		return result
	}
	if c.Expected.Tier == call.Read {
		return relay()
	}
	return p.witnessed(ctx, to, req, c.Expected, relay)
}

func (c *route) judgeRelayed(req Request, expected call.Decision, ended gate.Exchange) Result {
	x, err := exchange{request: ended.Request, verdict: ended.Verdict}, ended.Err
	if ended.Verdict != nil {
		expected = ended.Verdict.Decision // The gate may have had to list the tool first.
	}
	if ended.Response != nil {
		x.reply, _ = wire.Parse(ended.Response) // The gate has parsed it, or made it.
		if wire.Text(wire.Get(x.reply.Result, "resultType")) == "input_required" {
			err = errors.New("the server asked for input first, which the host gives in a further call")
		}
	}
	return c.judge(req, expected, x, err)
}

// CatalogOf is the catalog of the tools that a gate has seen listed.
func CatalogOf(tools []call.Capability) Catalog {
	var catalog Catalog
	for _, tool := range tools {
		catalog.Entries = append(catalog.Entries, Entry{Capability: tool})
	}
	slices.SortFunc(catalog.Entries, func(a, b Entry) int { return cmp.Compare(a.Name, b.Name) })
	catalog.Digest = hashOf(catalog.Entries)
	return catalog
}
