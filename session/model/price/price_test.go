package price_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/price"
)

func load(t *testing.T, text string) (price.List, error) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, price.File), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return price.Load(home)
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	list, err := load(t, "\ufeff# ours\r\ndate: 2027-01-01\r\nmodels:\r\n  OpenAI:Mine: {input: 1, output: 2.5,}\r\n")
	if diff := cmp.Diff(price.Entry{Input: new(1.0), Output: new(2.5)}, list.Of("openai:MINE")); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if list, err := load(t, "# nothing yet\n"); err != nil || len(list) != 0 {
		t.Error(list, err)
	}
}

func TestAFaultyFileIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`models: {openai:a: {input: 1}}`:               "give both input and output",
		`models: {openai:a: {input: -1, output: 1}}`:   "0 or more",
		`models: {openai:a: {input: .nan, output: 1}}`: "0 or more",
		`models: {openai:a: {input: $1, output: 1}}`:   "prices.yaml:1: ",
		`models: {openai:a: {inptu: 1}}`:               "unknown key 'inptu'",
		`models: {openai:a: {context: -1}}`:            "number of tokens",
		`models: {gpt-4o: {context: 1}}`:               "such as openai:gpt-4o",
		`models: {openai:a: {}, openai:A: {}}`:         "twice",
		`version: 2`:                                   "upgrade",
		"models: {" + strings.Repeat("a,", 1001) + "}": "over 1000 keys",
		"models: {}\n---\nmodels: {}":                  "a second YAML document",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), price.File) {
			t.Errorf("%.50s: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestAnOverrideOfTheContextKeepsThePrice(t *testing.T) {
	want := price.Published().Of("anthropic:claude-opus-4-8")
	got := price.Entry{Context: 1000}.Or(want)
	if want.Context = 1000; want.Input == nil || got != want {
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
