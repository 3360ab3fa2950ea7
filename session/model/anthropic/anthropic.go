// Package anthropic speaks the Messages API, to Anthropic and to Amazon Bedrock.
package anthropic

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/adapter"
	"github.com/parallax/parallax/session/model/price"
)

// The variables that hold Anthropic's credentials. The key wins where both are set.
const (
	KeyVariable   = "ANTHROPIC_API_KEY"
	TokenVariable = "ANTHROPIC_AUTH_TOKEN"
)

const (
	// AddressVariable holds the API's address.
	AddressVariable = "ANTHROPIC_BASE_URL"
	apiVersion      = "2026-10-21"
)

// Open gives a model of Anthropic's, reached directly or through the gateway at ANTHROPIC_BASE_URL.
func Open(name string, prices price.List) (model.Model, error) {
	variable := KeyVariable
	if adapter.Env(variable) == "" {
		variable = TokenVariable
	}
	if adapter.Env(variable) == "" {
		return nil, errors.New(KeyVariable + " is not set; export your Anthropic key, or choose another model")
	}
	address, err := adapter.Address(AddressVariable, cmp.Or(adapter.Env(AddressVariable), "https://api.anthropic.com"))
	if err != nil {
		return nil, err
	}
	api := adapter.Endpoint{Base: address, Header: adapter.Bearer(adapter.Env(variable))}
	api.Header.Set("Anthropic-Version", apiVersion)
	return &adapter.Provider{
		Kind: "anthropic", Name: name, Price: prices.OrPublished("anthropic:" + name), FollowsRefs: true, PlainArguments: true,
		Address: address, AddressVariable: AddressVariable, KeyVariable: variable,
		IfAbsent: "check its name against the list that /model shows",
		Exchange: func(ctx context.Context, req model.Request, out *adapter.Stream) error {
			r := newRequest(name, req)
			r.Model, r.Stream = name, true
			return api.Post(ctx, "v1/messages", r, func(res *http.Response) error { return read(res, adapter.Events(res), out) })
		},
	}, nil
}

// Names lists Anthropic's priced models.
func Names(context.Context) ([]string, error) { return price.Published().Names("anthropic"), nil }
