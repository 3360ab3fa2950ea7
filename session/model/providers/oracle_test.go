//go:build interop

package providers_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/google/go-cmp/cmp"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/azure"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/modeltest"
)

// No provider can be reached from a test, so their official SDKs stand witness. Each reads the body that we sent into its
// own types and sends that itself: a field that it does not know is lost, and the two requests differ. Each also reads
// the stand-in's stream, so that the stand-in is not only our own belief.

const profile = "arn:aws:bedrock:us-east-1:000000000000:inference-profile/us.anthropic.claude-opus-4-6-v1"

// official sends body through an SDK, and sums up the reply as that SDK reads it.
type official func(ctx context.Context, body []byte) (string, error)

func summary(text, name, arguments string, output int64) string {
	return fmt.Sprint(text, " ", name, arguments, " ", output)
}

func viaMessages(name string, options ...anthropicoption.RequestOption) official {
	return func(ctx context.Context, body []byte) (string, error) {
		var params anthropic.MessageNewParams
		if err := json.Unmarshal(body, &params); err != nil {
			return "", err
		}
		params.Model = name
		client := anthropic.NewClient(options...)
		// The SDK spells a result as a list of blocks, for which the API also takes one string.
		result := params.Messages[2].OfUser.Content[0].OfToolResult.Content[0].OfText.Text
		stream := client.Messages.NewStreaming(ctx, params, anthropicoption.WithJSONSet("messages.2.content.0.content", result))
		var m anthropic.Message
		for stream.Next() {
			if err := m.Accumulate(stream.Current()); err != nil {
				return "", err
			}
		}
		if len(m.Content) != 3 {
			return "", fmt.Errorf("%d blocks (%w)", len(m.Content), stream.Err())
		}
		return summary(m.Content[1].Text, m.Content[2].Name, string(m.Content[2].Input), m.Usage.OutputTokens), stream.Err()
	}
}

func viaChat(options ...option.RequestOption) official {
	return func(ctx context.Context, body []byte) (string, error) {
		var params openai.ChatCompletionNewParams
		if err := json.Unmarshal(body, &params); err != nil {
			return "", err
		}
		client := openai.NewClient(options...)
		stream := client.Chat.Completions.NewStreaming(ctx, params)
		var all openai.ChatCompletionAccumulator
		for stream.Next() {
			all.AddChunk(stream.Current())
		}
		if stream.Err() != nil {
			return "", stream.Err()
		}
		m := all.Choices[0].Message
		return summary(m.Content, m.ToolCalls[0].Function.Name, m.ToolCalls[0].Function.Arguments, all.Usage.CompletionTokens), nil
	}
}

func viaResponses(options ...option.RequestOption) official {
	return func(ctx context.Context, body []byte) (string, error) {
		var params responses.ResponseNewParams
		if err := json.Unmarshal(body, &params); err != nil {
			return "", err
		}
		client := openai.NewClient(options...)
		stream := client.Responses.NewStreaming(ctx, params)
		var text strings.Builder
		var call responses.ResponseFunctionToolCall
		var output int64
		for stream.Next() {
			switch e := stream.Current().AsAny().(type) {
			case responses.ResponseTextDeltaEvent:
				text.WriteString(e.Delta)
			case responses.ResponseOutputItemDoneEvent:
				call = e.Item.AsFunctionCall()
			case responses.ResponseCompletedEvent:
				output = e.Response.Usage.OutputTokens
			}
		}
		return summary(text.String(), call.Name, call.Arguments, output), stream.Err()
	}
}

// essence is what must be the same in two requests.
type essence struct {
	URL, Authorization, Key, Version, Type string
	Body                                   any
}

func essenceOf(t *testing.T, req modeltest.Request) essence {
	e := essence{URL: req.URL.String(), Key: req.Header.Get("Api-Key"), Version: req.Header.Get("Anthropic-Version"), Type: req.Header.Get("Content-Type")}
	e.Authorization, _, _ = strings.Cut(req.Header.Get("Authorization"), ", SignedHeaders")
	if err := json.Unmarshal(req.Body, &e.Body); err != nil {
		t.Fatal(err)
	}
	return e
}

func TestRequestsAreThoseOfTheOfficialSDKs(t *testing.T) {
	const dated = "2025-04-01-preview"
	onAzure := func(url string) []option.RequestOption {
		return []option.RequestOption{azure.WithEndpoint(url, dated), azure.WithAPIKey("key-for-azure"), azure.WithUnsafeAllowHTTP()}
	}
	plain := func(url string) []option.RequestOption {
		return []option.RequestOption{option.WithBaseURL(url + "/v1"), option.WithAPIKey("key-for-openai"), option.WithUnsafeAllowHTTP()}
	}
	for spec, sdk := range map[string]func(url string) official{
		"anthropic:claude-opus-4-8": func(string) official { return viaMessages("claude-opus-4-8") },
		"bedrock:" + profile: func(string) official {
			return viaMessages(profile, bedrock.WithLoadDefaultConfig(t.Context()), anthropicoption.WithJSONSet("anthropic_version", "bedrock-2023-05-31"))
		},
		"openai:gpt-4o":                func(url string) official { return viaChat(plain(url)...) },
		"openai:" + modeltest.Reasoner: func(url string) official { return viaResponses(plain(url)...) },
		"azure:my model":               func(url string) official { return viaChat(onAzure(url)...) },
		"azure:" + modeltest.Reasoner:  func(url string) official { return viaResponses(onAzure(url)...) },
	} {
		t.Run(kindOf(spec), func(t *testing.T) {
			call := model.Call{ID: "a", Name: "t", Arguments: raw(`{"q":1}`)}
			server := serve(t, modeltest.Answer{Signature: "sealed", Text: "Looking.", Calls: []model.Call{call}, Usage: model.Usage{Input: 9, Output: 7}})
			t.Setenv("OPENAI_API_VERSION", dated)
			m := open(t, spec)
			req := ask("Go.", model.Tool{Name: "t", Description: "Looks.", Schema: raw(`{"properties":{"q":{"type":"number"}},"required":["q"]}`)})
			failure := result(call, "FAILED: no")
			failure.IsError = true
			req.Messages = append(req.Messages, mustReply(t, m, req).Message, failure)
			mustReply(t, m, req)
			ours := server.last()

			read, err := sdk(server.URL)(t.Context(), ours.Body)
			if want := summary("Looking.", "t", `{"q":1}`, 7); err != nil || read != want {
				t.Fatalf("the SDK read %q (%v), want %q", read, err, want)
			}
			if diff := cmp.Diff(essenceOf(t, server.last()), essenceOf(t, ours)); diff != "" {
				t.Errorf("(-the SDK's +ours):\n%s", diff)
			}
		})
	}
}

// The signature is made again from the request as it arrived, which is what Bedrock does.
func TestBedrocksSignatureHoldsOnArrival(t *testing.T) {
	serveAround(t, func(w http.ResponseWriter, r *http.Request, standIn http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		again, _ := http.NewRequest(r.Method, "http://"+r.Host+r.RequestURI, strings.NewReader(string(body)))
		for _, name := range []string{"Accept", "Content-Type"} {
			again.Header.Set(name, r.Header.Get(name))
		}
		at, _ := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
		credentials := aws.Credentials{AccessKeyID: "key-for-bedrock", SecretAccessKey: "secret-for-bedrock"}
		err := signer.NewSigner().SignHTTP(r.Context(), credentials, again, fmt.Sprintf("%x", sha256.Sum256(body)), "bedrock", "us-east-1", at)
		if got, want := r.Header.Get("Authorization"), again.Header.Get("Authorization"); err != nil || got != want {
			t.Errorf("signed %q, want %q (%v)", got, want, err)
		}
		standIn.ServeHTTP(w, r)
	})
	mustReply(t, open(t, "bedrock:"+profile), ask("Go."))
}
