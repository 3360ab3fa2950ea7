package openai

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/parallax/parallax/mcpconn/oauth"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/adapter"
	"github.com/parallax/parallax/session/model/price"
)

// The variables that hold Azure's credentials: a key, or a Microsoft Entra access token. The key wins where both are set.
const (
	AzureKeyVariable   = "AZURE_OPENAI_API_KEY"
	AzureTokenVariable = "AZURE_OPENAI_AD_TOKEN"
)

// AzureAddressVariable holds the API's address.
const AzureAddressVariable = "AZURE_OPENAI_ENDPOINT"

// OpenAzure gives a deployment of Azure OpenAI. One that bears its model's name has that model's price.
func OpenAzure(deployment string, prices price.List) (model.Model, error) {
	variable, header := AzureKeyVariable, http.Header{"Api-Key": {adapter.Env(AzureKeyVariable)}}
	if adapter.Env(variable) == "" {
		variable, header = AzureTokenVariable, adapter.Bearer(adapter.Env(AzureTokenVariable))
	}
	if adapter.Env(variable) == "" {
		return nil, errors.New(AzureKeyVariable + " is not set; export a key of your Azure OpenAI resource, or an Entra token as " + AzureTokenVariable)
	}
	address, err := azureAddress()
	if err != nil {
		return nil, err
	}
	c := &client{name: deployment, api: adapter.Endpoint{Base: address.JoinPath("openai/v1"), Header: header}}
	// The v1 API serves every model. A dated version refuses the models that came after it, so it is used only if asked for.
	if version := cmp.Or(adapter.Env("OPENAI_API_VERSION"), "v1"); version != "v1" {
		c.api.Base, c.chatRoot = address.JoinPath("openai"), "deployments/"+url.PathEscape(deployment)+"/"
		c.api.Base.RawQuery = "api-version=" + url.QueryEscape(version)
	}
	return &adapter.Provider{
		Kind: "azure", Name: deployment, Price: prices.OrPublished("azure:" + deployment), Exchange: c.exchange, FollowsRefs: true,
		Address: address, AddressVariable: AzureAddressVariable, KeyVariable: variable,
		IfAbsent: "give the name of a deployment of this resource",
	}, nil
}

// azureAddress is the resource's address, without the API's path that Azure's portal shows with it.
func azureAddress() (*url.URL, error) {
	value := strings.TrimSuffix(strings.TrimSuffix(adapter.Env(AzureAddressVariable), "/"), "/openai/v1")
	if value == "" {
		return nil, errors.New(AzureAddressVariable + " is not set; export your resource's address, https://NAME.openai.azure.com")
	}
	address, err := adapter.Address(AzureAddressVariable, value)
	if err == nil && address.Scheme != "https" && !oauth.Loopback(address.Hostname()) {
		return nil, errors.New(AzureAddressVariable + " would have the key sent unencrypted; begin it with https://")
	}
	return address, err
}
