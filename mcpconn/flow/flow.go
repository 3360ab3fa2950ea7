// Package flow holds the calls that injected text could have aimed. No model takes part in the decision.
//
// Once an untrusted result has entered a [Conversation], each destination and link in a call must be vouched for:
// it must appear, whole, in the user's own messages or in a trusted result. That is an allow-list. Looking for a value
// in the untrusted text would be a deny-list, which any other spelling defeats, so that is done only to explain a hold.
//
// The check sees calls, and not answers. It does not judge what is sent to a destination that is vouched for.
package flow

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
)

const (
	// maxTerms bounds the words and pairs of words that are kept of the user's messages, and again of trusted results.
	maxTerms = 250_000
	// usualTerm is a low guess at how many bytes of text there are for each term.
	usualTerm = 2
	// maxEcho is the size of the longest arguments whose result can vouch. The result is searched for echoes of them.
	maxEcho = 4 << 10
)

// Conversation is what has entered one conversation, across all of its servers. It is safe for concurrent use.
// Its memory is bounded, and past a bound less is vouched for, never more.
type Conversation struct {
	labels policy.Spec

	mu sync.Mutex
	// said holds the terms of the user's messages, and results those of trusted results.
	said    *localStore
	results store
	// exposed is set once results is known to hold an untrusted source.
	exposed bool
	recent  recent
}

// New returns an empty conversation under a policy's labels.
func New(labels policy.Spec) *Conversation {
	return &Conversation{labels: labels, said: newLocalStore(), results: newLocalStore()}
}

// Shrink frees the memory of a conversation from [New]. Nothing that was vouched for still is, and it stays exposed if it was.
func (c *Conversation) Shrink() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if results, ok := c.results.(*localStore); ok {
		c.said, c.recent = newLocalStore(), recent{}
		results.terms, results.sources = map[uint64]int{}, nil
	}
}

// AddMessage takes in the user's own words. No text of a model's or a server's may be passed to it.
func (c *Conversation) AddMessage(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for term := range sourceTerms(text) {
		c.said.put(term, Source{})
	}
}

// Expose notes that the conversation is about to hear from a capability. From then on, if that is untrusted, calls are checked.
func (c *Conversation) Expose(ctx context.Context, id string, from call.Capability) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.exposed || c.labels.Trusts(from) {
		return nil
	}
	err := c.results.expose(ctx, sourceOf(id, from))
	c.exposed = err == nil
	return err
}

// AddWrite notes a call that is about to be sent. What an exposed agent writes may come back in a trusted result,
// so no word of it that is unknown now can be vouched for by one later.
func (c *Conversation) AddWrite(ctx context.Context, op call.Operation, tier call.Tier) error {
	if tier == call.Read {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	untrusted, _, err := c.results.lookup(ctx, nil)
	if err != nil || untrusted == (Source{}) {
		return err
	}
	var words []string
	for term := range sourceTerms(string(op.Arguments)) {
		if !isPair(term) {
			words = append(words, term)
		}
	}
	return c.results.add(ctx, words, Source{})
}

// AddResult takes in the text of a call's result, or of its error. Only a trusted call that succeeded vouches for anything,
// and never for what its own arguments hold.
func (c *Conversation) AddResult(ctx context.Context, id string, op call.Operation, text string, succeeded bool) error {
	if err := c.Expose(ctx, id, op.Capability); err != nil {
		return err
	}
	source := sourceOf(id, op.Capability)
	if !c.labels.Trusts(op.Capability) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.recent.add(source, text)
		return nil
	}
	if !succeeded || len(op.Name)+len(op.Arguments) > maxEcho {
		return nil
	}
	asked := op.Name + "\n" + plainText(string(op.Arguments))
	c.mu.Lock()
	index := func() error {
		defer c.mu.Unlock()
		return c.results.add(ctx, vouchingTerms(text, asked), source)
	}
	if _, local := c.results.(*localStore); !local { // Another process may check its next call as soon as this one returns.
		return index()
	}
	// The result need not wait to be indexed. Whatever next uses the conversation waits instead, for the lock.
	go index() //nolint:errcheck // Adding to memory cannot fail.
	return nil
}

// vouchingTerms lists the terms of a trusted result, without the words that it may only echo from what was asked.
func vouchingTerms(text, asked string) []string {
	asked = strings.ToLower(asked)
	terms := make([]string, 0, min(len(text)/usualTerm, maxTerms))
	for term := range sourceTerms(text) {
		if len(terms) == maxTerms {
			break
		}
		if isPair(term) || !strings.Contains(asked, strings.ToLower(term)) {
			terms = append(terms, term)
		}
	}
	return terms
}

// Check judges a call of the given tier. It returns nil where there is nothing to judge:
// the call has no destination or link, or nothing untrusted has entered the conversation.
func (c *Conversation) Check(ctx context.Context, op call.Operation, tier call.Tier) (*Report, error) {
	values := valuesOf(c.labels, op, tier)
	if len(values) == 0 {
		return nil, nil
	}
	var terms []string
	for _, v := range values {
		terms = append(terms, valueTerms(v.Text)...)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	untrusted, vouchers, err := c.results.lookup(ctx, terms)
	if err != nil || untrusted == (Source{}) {
		return nil, err
	}
	var held, passed []Value
	for _, v := range values {
		v.Source, v.Vouched = c.voucher(v, vouchers)
		if v.Vouched {
			passed = append(passed, v)
		} else {
			held = append(held, v)
		}
	}
	values = slices.Concat(held, passed)
	values = values[:min(len(values), maxReported)]
	for i := range min(len(held), maxReported) {
		values[i].Source = c.recent.find(values[i].Text)
	}
	return &Report{Untrusted: untrusted, Values: values}, nil
}

// voucher reports whether every term of v is vouched for. The source is a trusted result that it needs, if it needs one.
func (c *Conversation) voucher(v Value, vouchers map[string]Source) (source Source, ok bool) {
	for _, term := range valueTerms(v.Text) {
		switch {
		case c.said.has(term):
		case v.Kind == FromUser || vouchers[term] == Source{}:
			return Source{}, false
		default:
			source = cmp.Or(source, vouchers[term])
		}
	}
	return source, true
}
