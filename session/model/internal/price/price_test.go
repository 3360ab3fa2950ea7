package price_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/internal/price"
)

func load(t *testing.T, text string) (price.List, error) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, model.PriceFile), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return price.Load(home)
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	list, err := load(t, "\ufeff# ours\r\ndate: 2027-01-01\r\nmodels:\r\n  OpenAI:Mine: {input: 1, output: 2.5,}\r\n")
	if diff := cmp.Diff(price.Entry{Rates: price.Rates{Input: new(1.0), Output: new(2.5)}}, list.Of("openai:MINE")); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if list, err := load(t, "# nothing yet\n"); err != nil || len(list) != 0 {
		t.Error(list, err)
	}
}

// The file in testdata is never regenerated.
func TestAFileOfFormat1OpensWhole(t *testing.T) {
	got, err := price.Load("testdata/format1")
	want := price.List{
		"anthropic:claude-opus-4-8": {Rates: price.Rates{Input: new(4.0), Output: new(20.0), CacheRead: new(0.4), CacheWrite: new(5.0)}},
		"openai:local":              {Rates: price.Free().Rates, Context: 8192},
		"ollama:qwen3:8b":           {Context: 32768},
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestAFaultyFileIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`models: {openai:a: {input: 1}}`:                                                           "give both input and output",
		`models: {openai:a: {input: -1, output: 1}}`:                                               "0 or more",
		`models: {openai:a: {input: .nan, output: 1}}`:                                             "0 or more",
		`models: {openai:a: {input: $1, output: 1}}`:                                               "prices.yaml:1: ",
		`models: {openai:a: {inptu: 1}}`:                                                           "unknown key 'inptu'",
		`models: {openai:a: {context: -1}}`:                                                        "number of tokens",
		`models: {gpt-4o: {context: 1}}`:                                                           "such as openai:gpt-4o",
		`models: {openai:a: {}, openai:A: {}}`:                                                     "twice",
		`models: {openai:a: {long_prompt: {above: 9, input: 2, output: 2}}}`:                       "beside the usual price",
		`models: {openai:a: {input: 1, output: 1, long_prompt: {input: 2, output: 2}}}`:            "above, input and output",
		`models: {openai:a: {input: 1, output: 1, long_prompt: {above: 9, input: -2, output: 2}}}`: "0 or more",
		`version: 2`: "upgrade",
		"models: {" + strings.Repeat("a,", 1001) + "}": "over 1000 keys",
		"models: {}\n---\nmodels: {}":                  "a second YAML document",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), model.PriceFile) {
			t.Errorf("%.50s: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestAnOverrideOfTheContextKeepsThePrice(t *testing.T) {
	want := price.Published().Of("anthropic:claude-opus-4-8")
	got := price.Entry{Context: 1000}.Or(want)
	want.Context = 1000
	if want.Input == nil || got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestACallWithNoUsageHasNoCostUnlessItIsFree(t *testing.T) {
	if cost := price.Published().Of("openai:gpt-4o").Cost(model.Usage{}); cost != nil {
		t.Errorf("got %v, want nil", *cost)
	}
	if cost := price.Free().Cost(model.Usage{}); cost == nil || *cost != 0 {
		t.Errorf("got %v, want 0", cost)
	}
}

func TestALongPromptCostsMoreInEveryToken(t *testing.T) {
	list, err := load(t, `models: {openai:a: {input: 1, output: 2, long_prompt: {above: 1000000, input: 10, output: 20, cache_read: 5}}}`)
	if err != nil {
		t.Fatal(err)
	}
	for usage, want := range map[model.Usage]float64{
		{Input: 1e6, Output: 1e6}:                 3,
		{Input: 1e6, CacheRead: 1e6, Output: 1e6}: 35,
	} {
		if got := *list.Of("openai:a").Cost(usage); got != want {
			t.Errorf("%+v cost %v, want %v", usage, got, want)
		}
	}
}

func TestAUsersPriceReplacesTheLongPromptsToo(t *testing.T) {
	const spec = "anthropic:claude-haiku-5-5"
	list, err := load(t, `models: {`+spec+`: {input: 1, output: 1}}`)
	if err != nil || price.Published().Of(spec).LongPrompt == nil {
		t.Fatalf("%s has no price for a long prompt to replace (%v)", spec, err)
	}
	if got := *list.OrPublished(spec).Cost(model.Usage{Input: 1e6}); got != 1 {
		t.Errorf("got %v, want 1", got)
	}
}

func TestCurrentModelsAreListedAndOldOnesStillPriced(t *testing.T) {
	for spec, listed := range map[string]bool{
		"anthropic:claude-fable-5-2": true, "anthropic:claude-haiku-5-5": true, "bedrock:eu.anthropic.claude-haiku-5-5": true,
		"openai:gpt-6.2-sol": true, "azure:gpt-6.2-astra": true,
		"openai:o3": false, "anthropic:claude-haiku-4-5-20251001": false,
	} {
		provider, name, _ := strings.Cut(spec, ":")
		entry := price.Published().Of(spec)
		if entry.Input == nil || entry.Context == 0 || slices.Contains(price.Published().Names(provider), name) != listed {
			t.Errorf("%s: got %+v, want it priced and listed = %t", spec, entry, listed)
		}
	}
}

func BenchmarkLoadAListAsLongAsTheBuiltInOne(b *testing.B) {
	for b.Loop() {
		if _, err := price.Load("."); err != nil {
			b.Fatal(err)
		}
	}
}
