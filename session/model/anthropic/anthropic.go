// Package anthropic speaks the Messages API, to Anthropic and to Amazon Bedrock.
//
// The official SDK signs, sends and frames. The bodies are this package's own small structs: the SDK's
// accumulator turns arguments that were cut off into {}, which must never be run.
package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/adapter"
	"github.com/parallax/parallax/session/model/price"
)

// The variables that hold Anthropic's credentials. The key wins where both are set.
const (
	KeyVariable   = "ANTHROPIC_API_KEY"
	TokenVariable = "ANTHROPIC_AUTH_TOKEN"
)

const addressVariable = "ANTHROPIC_BASE_URL"

type client struct {
	sdk  sdk.Client
	name string
}

// newClient leaves out [sdk.NewClient], which would load credentials and headers from the environment and from files.
func newClient(name string, options ...option.RequestOption) *client {
	base := []option.RequestOption{option.WithHTTPClient(adapter.Client()), option.WithMaxRetries(0), option.WithoutOpenTelemetry()}
	return &client{sdk.Client{Options: append(base, options...)}, name}
}

// Open gives a model of Anthropic's, reached directly or through the gateway at ANTHROPIC_BASE_URL.
func Open(name string, prices price.List) (model.Model, error) {
	variable, credential := KeyVariable, option.WithAPIKey
	if adapter.Env(KeyVariable) == "" {
		variable, credential = TokenVariable, option.WithAuthToken
	}
	if adapter.Env(variable) == "" {
		return nil, errors.New(KeyVariable + " is not set; export your Anthropic key, or choose another model")
	}
	address, err := adapter.Address(addressVariable, cmp.Or(adapter.Env(addressVariable), "https://api.anthropic.com"))
	if err != nil {
		return nil, err
	}
	c := newClient(name, option.WithBaseURL(address.String()), credential(adapter.Env(variable)))
	return &adapter.Provider{
		Kind: "anthropic", Name: name, Price: prices.OrPublished("anthropic:" + name), Exchange: c.exchange,
		FollowsRefs: true, PlainArguments: true,
		Address: address, AddressVariable: addressVariable, KeyVariable: variable,
		IfAbsent: "check its name against the list that /model shows",
	}, nil
}

// Names lists Anthropic's priced models.
func Names(context.Context) ([]string, error) { return price.Published().Names("anthropic"), nil }

func (c *client) exchange(ctx context.Context, req model.Request, out *adapter.Stream) error {
	body, err := json.Marshal(c.request(req))
	if err != nil {
		return err
	}
	var res *http.Response
	err = c.sdk.Post(ctx, "v1/messages", body, &res)
	return adapter.Receive(res, err, func(res *http.Response) error { return read(res, out) })
}
