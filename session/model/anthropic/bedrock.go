package anthropic

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sigv4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/adapter"
	"github.com/parallax/parallax/session/model/price"
)

// BedrockKeyVariable holds a Bedrock API key. Without one, requests are signed with the usual AWS credentials.
const BedrockKeyVariable = "AWS_BEARER_TOKEN_BEDROCK"

const (
	// BedrockAddressVariable holds the API's address.
	BedrockAddressVariable = "ANTHROPIC_BEDROCK_BASE_URL"
	// bedrockVersion is the version of the API that every model on Bedrock takes. Those before 4.7 refuse Anthropic's own.
	bedrockVersion = "bedrock-2023-05-31"
)

// loadAWS reads only the environment and files. The defaults mode "auto" would ask the network for the region.
func loadAWS() (aws.Config, error) {
	cfg, err := config.LoadDefaultConfig(context.Background(), config.WithDefaultsMode(aws.DefaultsModeStandard))
	if err != nil {
		return cfg, fmt.Errorf("the AWS configuration cannot be read (%w); check AWS_PROFILE", err)
	}
	if cfg.Region == "" {
		return cfg, errors.New("AWS_REGION is not set; export the region in which you use Bedrock, such as us-east-1")
	}
	return cfg, nil
}

// OpenBedrock gives one of Anthropic's models on Amazon Bedrock, by its model or inference profile ID.
// Credentials may come from the network, so their lack is an error of the first reply.
func OpenBedrock(id string, prices price.List) (model.Model, error) {
	cfg, err := loadAWS()
	if err != nil {
		return nil, err
	}
	address, err := adapter.Address(BedrockAddressVariable,
		cmp.Or(adapter.Env(BedrockAddressVariable), "https://bedrock-runtime."+cfg.Region+".amazonaws.com"))
	if err != nil {
		return nil, err
	}
	api := adapter.Endpoint{Base: address, Header: adapter.Bearer(adapter.Env(BedrockKeyVariable))}
	if len(api.Header) == 0 {
		api.Sign = signWith(cfg)
	}
	return &adapter.Provider{
		Kind: "bedrock", Name: id, Price: prices.OrPublished("bedrock:" + id), FollowsRefs: true, PlainArguments: true,
		Address: address, AddressVariable: "AWS_REGION", KeyVariable: BedrockKeyVariable + " or your AWS credentials",
		IfAbsent: "check its ID, and that " + cfg.Region + " offers it",
		Exchange: func(ctx context.Context, req model.Request, out *adapter.Stream) error {
			r := newRequest(id, req)
			r.Version = bedrockVersion
			path := "model/" + url.PathEscape(id) + "/invoke-with-response-stream"
			return api.Post(ctx, path, r, func(res *http.Response) error { return read(res, frames(res.Body), out) })
		},
	}, nil
}

func signWith(cfg aws.Config) func(*http.Request, []byte) error {
	signer := sigv4.NewSigner()
	return func(req *http.Request, body []byte) error {
		credentials, err := cfg.Credentials.Retrieve(req.Context())
		if err != nil {
			//nolint:errorlint // A credential source that cannot be reached must not pass for Bedrock being down.
			return fmt.Errorf("no AWS credentials were found (%v); set AWS_PROFILE, AWS_ACCESS_KEY_ID or %s", err, BedrockKeyVariable)
		}
		return signer.SignHTTP(req.Context(), credentials, req, fmt.Sprintf("%x", sha256.Sum256(body)), "bedrock", cfg.Region, time.Now())
	}
}

// BedrockNames lists the priced inference profiles, the global ones and the region's, if the environment names any credential.
func BedrockNames(context.Context) ([]string, error) {
	if cmp.Or(adapter.Env(BedrockKeyVariable), adapter.Env("AWS_ACCESS_KEY_ID"), adapter.Env("AWS_PROFILE")) == "" {
		return nil, nil
	}
	cfg, err := loadAWS()
	if err != nil {
		return nil, err
	}
	area, _, _ := strings.Cut(cfg.Region, "-")
	return slices.DeleteFunc(price.Published().Names("bedrock"), func(id string) bool {
		return !strings.HasPrefix(id, area+".") && !strings.HasPrefix(id, "global.")
	}), nil
}
