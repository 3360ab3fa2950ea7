// Package openai speaks the Chat Completions and Responses APIs: to OpenAI, to Azure OpenAI, and to the servers that copy them.
package openai

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/adapter"
	"github.com/parallax/parallax/session/model/price"
)

// KeyVariable holds the key for OpenAI, or for the server at OPENAI_BASE_URL.
const KeyVariable = "OPENAI_API_KEY"

const (
	// AddressVariable holds the API's address.
	AddressVariable = "OPENAI_BASE_URL"
	officialHost    = "api.openai.com"
)

type client struct {
	api  adapter.Endpoint
	name string
	// chatRoot begins the path of Chat Completions.
	chatRoot       string
	needsResponses atomic.Bool
}

// Open gives a model of OpenAI's, or of the server at OPENAI_BASE_URL. Such a server needs no key, and
// only the user's own list prices its models, whatever they are called.
func Open(name string, prices price.List) (model.Model, error) {
	api, official, err := endpoint()
	if err != nil {
		return nil, err
	}
	entry := prices.Of("openai:" + name)
	if official {
		entry = prices.OrPublished("openai:" + name)
	}
	c := &client{name: name, api: api}
	return &adapter.Provider{
		Kind: "openai", Name: name, Price: entry, Exchange: c.exchange, FollowsRefs: official,
		Address: api.Base, AddressVariable: AddressVariable, KeyVariable: KeyVariable,
		IfAbsent: "check its name, and that " + AddressVariable + ", if set, ends as the server asks (often in /v1)",
	}, nil
}

// endpoint also reports whether it is OpenAI's own. No other is told the organization or the project.
func endpoint() (api adapter.Endpoint, official bool, err error) {
	address, err := adapter.Address(AddressVariable, cmp.Or(adapter.Env(AddressVariable), "https://"+officialHost+"/v1"))
	if err != nil {
		return api, false, err
	}
	api = adapter.Endpoint{Base: address, Header: adapter.Bearer(adapter.Env(KeyVariable))}
	if address.Hostname() != officialHost {
		return api, false, nil
	}
	if adapter.Env(KeyVariable) == "" {
		return api, true, errors.New(KeyVariable + " is not set; export your OpenAI key, or set " + AddressVariable + " to a compatible server")
	}
	for header, variable := range map[string]string{"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"} {
		if id := adapter.Env(variable); id != "" {
			api.Header.Set(header, id)
		}
	}
	return api, true, nil
}

// Names lists OpenAI's priced models, or those that the server at OPENAI_BASE_URL holds.
func Names(ctx context.Context) ([]string, error) {
	api, official, err := endpoint()
	if err != nil {
		return nil, err
	}
	if official {
		return price.Published().Names("openai"), nil
	}
	var list struct{ Data []struct{ ID string } }
	err = api.Get(ctx, "models", &list)
	var names []string
	for _, m := range list.Data {
		names = append(names, m.ID)
	}
	return names, err
}

// exchange uses Chat Completions, which every server has, until the server says that this model calls tools only
// through the Responses API. No list of such models could be kept, since a deployment or a gateway may give any name.
func (c *client) exchange(ctx context.Context, req model.Request, out *adapter.Stream) error {
	if !c.needsResponses.Load() {
		err := c.api.Post(ctx, c.chatRoot+"chat/completions", c.chatRequest(req), func(res *http.Response) error { return readChat(res, out) })
		if refusal, ok := errors.AsType[*adapter.Refusal](err); !ok || out.Begun() || !strings.Contains(refusal.Message, "v1/responses") {
			return err
		}
		c.needsResponses.Store(true)
	}
	return c.api.Post(ctx, "responses", c.responsesRequest(req), func(res *http.Response) error { return readResponse(res, out) })
}

// cached counts the part of a request that was read from the provider's cache, or written to it.
type cached struct {
	Read  int `json:"cached_tokens"`
	Write int `json:"cache_write_tokens"`
}

// usage takes the cached tokens out of the input's count, which includes them.
func (c cached) usage(input, output int) model.Usage {
	return model.Usage{Input: max(0, input-c.Read-c.Write), Output: output, CacheRead: c.Read, CacheWrite: c.Write}
}
