// Package adapter is what every provider has in common. It fits a request to the strictest of their
// rules, prices the reply and explains the errors, so that a provider's own package only calls its SDK.
//
// The SDKs send, sign, retry and decode. This package imports none of them.
package adapter

import (
	"cmp"
	"context"
	"net/url"
	"sync/atomic"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/internal/price"
)

// Request is a request as it is to be sent.
type Request struct {
	model.Request
	// Workarounds are those that this server is known or thought to need.
	Workarounds Workaround
}

// Exchange makes one call through a provider's SDK, with [Stream.Observe] as its middleware, and feeds the
// reply to out as it arrives. It leaves out.Stop empty unless the provider said that the reply was over.
type Exchange func(ctx context.Context, req Request, out *Stream) error

// Provider is one model at one endpoint.
type Provider struct {
	// Kind and Name are the two halves of the model's spec.
	Kind, Name string
	Price      price.Entry
	Exchange   Exchange
	// Workarounds are those that Exchange implements, beside the ones that this package does.
	Workarounds Workaround
	// FollowsRefs is set where a tool's schema may keep its $defs. For others they are written out in place.
	FollowsRefs bool
	// PlainArguments is set where the names of a tool's arguments are held to much the same rule as its own.
	PlainArguments bool

	// Address, and the variables that set it and the key, are named in errors.
	Address                      *url.URL
	AddressVariable, KeyVariable string
	// IfAbsent is the next step where the provider does not know the model.
	IfAbsent string
	// IfDown, if set, is the first thing to try where nothing answers.
	IfDown string

	// AskContext, if set, asks the server for the size of the context, where its refusal does not say. Zero is unknown.
	AskContext func(context.Context) int

	// reportedContext is the size of the context as the server gave it after an overflow.
	reportedContext atomic.Int64
	// needed holds the workarounds that have got a request accepted.
	needed  atomic.Uint32
	schemas schemaCache
}

// Info implements [model.Model]. Its Context changes if an overflow shows it to be smaller than was known,
// so that the history can be trimmed to fit and sent again.
func (p *Provider) Info() model.Info {
	size := cmp.Or(int(p.reportedContext.Load()), p.Price.Context)
	return model.Info{Spec: p.Kind + ":" + p.Name, Provider: p.Kind, Name: p.Name, Context: size}
}

func (p *Provider) learnContext(ctx context.Context, refusal *Refusal) {
	size := refusal.contextSize()
	if size == 0 && p.AskContext != nil {
		size = p.AskContext(ctx)
	}
	if known := p.Info().Context; size > 0 && (known == 0 || size < known) {
		p.reportedContext.Store(int64(size))
	}
}

// Reply implements [model.Model]. A reply that the provider itself ended early is an error,
// but it was paid for, so its Usage, Cost and Stop are returned too.
func (p *Provider) Reply(ctx context.Context, req model.Request, stream func(model.Delta)) (model.Reply, error) {
	out, err := p.send(ctx, req, stream)
	if err != nil {
		if ctx.Err() != nil {
			return model.Reply{}, ctx.Err()
		}
		return model.Reply{}, p.explain(err)
	}
	reply := model.Reply{Usage: out.counted(), Cost: p.Price.Cost(out.counted()), Stop: out.Stop}
	if err := endedEarly(out.Stop, out.StopDetail); err != nil {
		return reply, p.explain(err)
	}
	reply.Message = out.message(p.Info().Spec)
	return reply, nil
}
