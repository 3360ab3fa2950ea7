package gate

import (
	"context"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/flow"
	"github.com/parallax/parallax/mcpconn/wire"
)

// conversation returns the data-flow state that a gate keeps for another host: its named session's, the one that it was given, or its own.
// It is nil where the check is off, and for our own client, whose conversation spans many gates.
func (cfg Config) conversation() *flow.Conversation {
	labels := cfg.Policy.Spec()
	switch {
	case !labels.ChecksFlow() || cfg.OwnClient || cfg.Ledger == nil:
		return nil
	case cfg.Session != "":
		return flow.Shared(labels, cfg.Ledger, cfg.Scope, cfg.Session, cfg.User)
	case cfg.Conversation != nil:
		return cfg.Conversation
	default:
		return flow.New(labels)
	}
}

// checkFlow says why a call must wait for a person because of where its values came from, or returns "".
// A call that passes enters the conversation before it is sent, since a server can speak before it replies.
func (g *Gate) checkFlow(ctx context.Context, r *Request, id string, op call.Operation, d call.Decision) (hold string, err error) {
	if r.Stamp != nil && r.Stamp.Flow != "" {
		return r.Stamp.Flow, nil
	}
	if g.flow == nil {
		return "", nil
	}
	report, err := g.flow.Check(ctx, op, d.Tier)
	r.flow.Store(report)
	if err != nil || report.Hold() != "" {
		return report.Hold(), err
	}
	if err := g.flow.AddWrite(ctx, op, d.Tier); err != nil {
		return "", err
	}
	return "", g.flow.Expose(ctx, id, op.Capability)
}

// addToFlow takes in the response to a call, before its client hears. If that fails, less is vouched for.
func (p *pipe) addToFlow(x *exchange, response *wire.Frame) {
	if p.flow == nil {
		return
	}
	reply := call.ReadReply(response)
	op := call.Operation{Capability: p.capability(x.Kind, x.Name), Arguments: x.Arguments}
	outcome, _ := reply.Outcome(op, x.entry.Tier, p.cfg.Denials)
	texts := []string{reply.Text}
	for _, content := range wire.Items(wire.Get(response.Result, "contents")) {
		texts = append(texts, wire.Text(wire.Get(content, "text")))
	}
	if structured := wire.Get(response.Result, "structuredContent"); structured != nil {
		texts = append(texts, string(structured))
	}
	if err := p.flow.AddResult(p.ctx, x.entry.ID, op, strings.Join(texts, "\n"), outcome == call.Allowed); err != nil {
		p.warn("the ledger could not note a trusted result, so its values will be held: %v", err)
	}
}
