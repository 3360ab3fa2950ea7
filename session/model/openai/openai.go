// Package openai speaks the Chat Completions API: to OpenAI, to Azure OpenAI, and to the many servers that copy it.
//
// The official SDK signs, sends and frames. The bodies are this package's own small structs, which have the
// fields that compatible servers add, and cost far less to encode than the SDK's.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/azure"
	"github.com/openai/openai-go/v3/option"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/adapter"
	"github.com/parallax/parallax/session/model/price"
)

// The variables that hold keys.
const (
	KeyVariable      = "OPENAI_API_KEY"
	AzureKeyVariable = "AZURE_OPENAI_API_KEY"
)

const (
	addressVariable      = "OPENAI_BASE_URL"
	azureAddressVariable = "AZURE_OPENAI_ENDPOINT"
	azureVersion         = "2024-10-21"
	officialHost         = "api.openai.com"
)

type client struct {
	sdk  sdk.Client
	name string
	// official is set for OpenAI's and Azure's own servers.
	official bool
}

// newClient leaves out [sdk.NewClient], which would send OpenAI's organization and headers from the environment to any server.
func newClient(name string, official bool, options ...option.RequestOption) *client {
	options = append([]option.RequestOption{option.WithHTTPClient(adapter.Client()), option.WithMaxRetries(0)}, options...)
	return &client{sdk.Client{Options: options}, name, official}
}

// Open gives a model of OpenAI's, or of the server at OPENAI_BASE_URL. Such a server needs no key, and
// only the user's own list prices its models, whatever they are called.
func Open(name string, prices price.List) (model.Model, error) {
	_, provider, err := connect(name, prices)
	if err != nil {
		return nil, err
	}
	return provider, nil
}

func connect(name string, prices price.List) (*client, *adapter.Provider, error) {
	address, err := adapter.Address(addressVariable, cmp.Or(adapter.Env(addressVariable), "https://"+officialHost+"/v1"))
	if err != nil {
		return nil, nil, err
	}
	official, key := address.Hostname() == officialHost, adapter.Env(KeyVariable)
	if official && key == "" {
		return nil, nil, errors.New(KeyVariable + " is not set; export your OpenAI key, or set " + addressVariable + " to a compatible server")
	}
	options := []option.RequestOption{option.WithBaseURL(address.String()), option.WithAPIKey(key)}
	entry := prices.Of("openai:" + name)
	if official {
		entry = entry.Or(price.Published().Of("openai:" + name))
		if id := adapter.Env("OPENAI_ORG_ID"); id != "" {
			options = append(options, option.WithOrganization(id))
		}
		if id := adapter.Env("OPENAI_PROJECT_ID"); id != "" {
			options = append(options, option.WithProject(id))
		}
	}
	c := newClient(name, official, options...)
	return c, &adapter.Provider{
		Kind: "openai", Name: name, Price: entry, Exchange: c.exchange, FollowsRefs: official,
		Address: address, AddressVariable: addressVariable, KeyVariable: KeyVariable,
		IfAbsent: "check its name, and that " + addressVariable + ", if set, ends as the server asks (often in /v1)",
	}, nil
}

// Names lists OpenAI's priced models, or those that the server at OPENAI_BASE_URL holds.
func Names(ctx context.Context) ([]string, error) {
	c, _, err := connect("", nil)
	if err != nil {
		return nil, err
	}
	if c.official {
		return price.Published().Names("openai"), nil
	}
	var res *http.Response
	err = c.sdk.Get(ctx, "models", nil, &res)
	list, err := adapter.Decode[struct{ Data []struct{ ID string } }](res, err)
	var names []string
	for _, m := range list.Data {
		names = append(names, m.ID)
	}
	return names, err
}

// OpenAzure gives a deployment of Azure OpenAI. One that bears its model's name has that model's price.
func OpenAzure(deployment string, prices price.List) (model.Model, error) {
	key := adapter.Env(AzureKeyVariable)
	if key == "" {
		return nil, errors.New(AzureKeyVariable + " is not set; export a key of your Azure OpenAI resource")
	}
	if adapter.Env(azureAddressVariable) == "" {
		return nil, errors.New(azureAddressVariable + " is not set; export your resource's address, https://NAME.openai.azure.com")
	}
	address, err := adapter.Address(azureAddressVariable, adapter.Env(azureAddressVariable))
	if err != nil {
		return nil, err
	}
	c := newClient(deployment, true,
		azure.WithEndpoint(address.String(), cmp.Or(adapter.Env("OPENAI_API_VERSION"), azureVersion)),
		azure.WithAPIKey(key),
		azure.WithUnsafeAllowHTTP(), // the SDK still refuses plain HTTP to anything but loopback
	)
	spec := "azure:" + deployment
	return &adapter.Provider{
		Kind: "azure", Name: deployment, Price: prices.Of(spec).Or(price.Published().Of(spec)), Exchange: c.exchange, FollowsRefs: true,
		Address: address, AddressVariable: azureAddressVariable, KeyVariable: AzureKeyVariable,
		IfAbsent: "give the name of a deployment of this resource",
	}, nil
}

func (c *client) exchange(ctx context.Context, req model.Request, out *adapter.Stream) error {
	body, err := json.Marshal(c.request(req))
	if err != nil {
		return err
	}
	var res *http.Response
	err = c.sdk.Post(ctx, "chat/completions", body, &res)
	if err := adapter.Check(res, err); err != nil {
		return err
	}
	defer res.Body.Close()
	return read(res, out)
}
