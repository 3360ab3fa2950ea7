// Package adapter is what every provider has in common. It fits a request to the strictest of their
// rules, retries what is worth retrying, prices the reply and words the errors, so that a provider's
// own package holds only its wire format.
//
// Requests are sent with net/http. The official SDKs' clients register thousands of types as a program starts, which
// would double the size of ours and add a quarter to its memory. A test with the tag interop holds our requests to theirs.
package adapter

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/price"
)

const (
	// maxRetries is how many more times a request is sent to a busy provider.
	maxRetries = 2
	// maxWait is the longest Retry-After that is sat out. A longer one is reported at once.
	maxWait   = 20 * time.Second
	firstWait = 500 * time.Millisecond
)

// Exchange sends one request in a provider's wire format, and feeds the reply to out as it arrives.
// It leaves out.Stop empty unless the provider said that the reply was over.
type Exchange func(ctx context.Context, req model.Request, out *Stream) error

// Provider is one model at one endpoint.
type Provider struct {
	// Kind and Name are the two halves of the model's spec.
	Kind, Name string
	Price      price.Entry
	Exchange   Exchange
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

	// learnt is the size of the context as the server gave it after an overflow.
	learnt   atomic.Int64
	fittings fittings
}

// Info implements [model.Model]. Its Context changes if an overflow shows it to be smaller than was known,
// so that the history can be trimmed to fit and sent again.
func (p *Provider) Info() model.Info {
	size := cmp.Or(int(p.learnt.Load()), p.Price.Context)
	return model.Info{Spec: p.Kind + ":" + p.Name, Provider: p.Kind, Name: p.Name, Context: size}
}

func (p *Provider) learnContext(ctx context.Context, refusal *Refusal) {
	size := refusal.context()
	if size == 0 && p.AskContext != nil {
		size = p.AskContext(ctx)
	}
	if known := p.Info().Context; size > 0 && (known == 0 || size < known) {
		p.learnt.Store(int64(size))
	}
}

// Reply implements [model.Model]. A reply that the provider itself broke off is an error,
// but it was paid for, so its Usage, Cost and Stop are returned too.
func (p *Provider) Reply(ctx context.Context, req model.Request, stream func(model.Delta)) (model.Reply, error) {
	req, back := p.translate(req)
	out, err := p.send(ctx, req, stream)
	if err != nil {
		if ctx.Err() != nil {
			return model.Reply{}, ctx.Err()
		}
		return model.Reply{}, p.explain(err)
	}
	reply := model.Reply{Usage: out.Usage, Cost: p.Price.Cost(out.Usage), Stop: out.Stop}
	if err := brokenOff(out.Stop); err != nil {
		return reply, p.explain(err)
	}
	reply.Message = out.message(p.Info().Spec, back)
	return reply, nil
}

// send makes the exchange, and makes it again while that is harmless and may help.
func (p *Provider) send(ctx context.Context, req model.Request, stream func(model.Delta)) (*Stream, error) {
	for try := 0; ; try++ {
		out := &Stream{deliver: stream}
		err := p.Exchange(ctx, req, out)
		if err == nil && out.Stop == "" {
			err = errCut
		}
		if try == 0 && hungUp(err) {
			continue
		}
		refusal, refused := errors.AsType[*Refusal](err)
		if !refused || out.Begun() || try == maxRetries {
			return out, err
		}
		kind := refusal.kind()
		if kind == overflow {
			p.learnContext(ctx, refusal)
		}
		// A signed thinking block is good only for the history and the account that it was written under.
		// After a trim, a fork or a change of key the provider refuses it, and the turn can go on without.
		if refusal.status == http.StatusBadRequest && kind == other && forgetThinking(req.Messages) {
			continue
		}
		wait := refusal.wait(firstWait << try)
		if !refusal.passing() || wait > maxWait {
			return out, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return out, ctx.Err()
		}
	}
}
