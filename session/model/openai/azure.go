package openai

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/openai/openai-go/v3/azure"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/adapter"
	"github.com/parallax/parallax/session/model/price"
)

// The variables that hold Azure's credentials: a key, or a Microsoft Entra access token. The key wins where both are set.
const (
	AzureKeyVariable   = "AZURE_OPENAI_API_KEY"
	AzureTokenVariable = "AZURE_OPENAI_AD_TOKEN"
)

const azureAddressVariable = "AZURE_OPENAI_ENDPOINT"

// OpenAzure gives a deployment of Azure OpenAI. One that bears its model's name has that model's price.
func OpenAzure(deployment string, prices price.List) (model.Model, error) {
	variable, credential := AzureKeyVariable, azure.WithAPIKey(adapter.Env(AzureKeyVariable))
	if adapter.Env(variable) == "" {
		variable, credential = AzureTokenVariable, azure.WithTokenCredential(accessToken(adapter.Env(AzureTokenVariable)))
	}
	if adapter.Env(variable) == "" {
		return nil, errors.New(AzureKeyVariable + " is not set; export a key of your Azure OpenAI resource, or an Entra token as " + AzureTokenVariable)
	}
	endpoint := adapter.Env(azureAddressVariable)
	if endpoint == "" {
		return nil, errors.New(azureAddressVariable + " is not set; export your resource's address, https://NAME.openai.azure.com")
	}
	// Azure's portal shows the address with this path, which is added again below.
	address, err := adapter.Address(azureAddressVariable, strings.TrimSuffix(strings.TrimSuffix(endpoint, "/"), "/openai/v1"))
	if err != nil {
		return nil, err
	}
	// The v1 API serves every model. Each dated version refuses the models that came after it.
	version := cmp.Or(adapter.Env("OPENAI_API_VERSION"), "v1")
	c := newClient(deployment, azure.WithEndpoint(address.String(), version), credential,
		azure.WithUnsafeAllowHTTP()) // the SDK still refuses plain HTTP to anything but loopback
	if version == "v1" || version == "preview" {
		c.root = "v1/"
	}
	return &adapter.Provider{
		Kind: "azure", Name: deployment, Price: prices.OrPublished("azure:" + deployment), Exchange: c.exchange, FollowsRefs: true,
		Address: address, AddressVariable: azureAddressVariable, KeyVariable: variable,
		IfAbsent: "give the name of a deployment of this resource",
	}, nil
}

// accessToken is a token that the user fetched. It cannot be renewed here, so only Azure says when it has expired.
type accessToken string

func (t accessToken) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: string(t), ExpiresOn: time.Now().Add(time.Hour)}, nil
}
