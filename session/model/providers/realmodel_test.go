//go:build realmodel

package providers_test

import (
	"strings"
	"testing"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/modeltest"
)

func TestRealToolLoop(t *testing.T) {
	modeltest.ForEachReal(t, func(t *testing.T, spec string) {
		m := open(t, spec)
		req := ask("What is the weather in Paris?", model.Tool{
			Name: "sky__weather.get", Description: "Gets the weather in a city.",
			Schema: raw(`{"$schema":"https://json-schema.org/draft/2020-12/schema","properties":{"city":{"$ref":"#/$defs/City"}},"required":["city"],"$defs":{"City":{"type":"string"}}}`),
		}, model.Tool{Name: "sky__time", Description: "Gets the time.", Schema: raw(`{"type":"object"}`)})
		reply := mustReply(t, m, req)
		calls := reply.Message.Calls
		if len(calls) != 1 || calls[0].Name != "sky__weather.get" || !strings.Contains(string(calls[0].Arguments), "Paris") || reply.Usage.Output == 0 {
			t.Fatalf("got %+v", reply)
		}
		req.Messages = append(req.Messages, reply.Message, result(calls[0], "17 degrees and cloudy"))
		var pieces []string
		reply, err := m.Reply(t.Context(), req, func(d model.Delta) { pieces = append(pieces, d.Text) })
		if err != nil || !strings.Contains(reply.Message.Text, "17") || len(pieces) < 2 || strings.Join(pieces, "") != reply.Message.Text {
			t.Errorf("got %+v in %q, %v", reply, pieces, err)
		}
	})
}

// Ollama would drop the long message, and answer the short one as if nothing were amiss.
func TestRealOverflowIsAnError(t *testing.T) {
	modeltest.ForEachReal(t, func(t *testing.T, spec string) {
		m := open(t, spec)
		if m.Info().Context > 40_000 {
			t.Skip("overflowing this model would be slow or dear")
		}
		req := ask(strings.Repeat("one two three four ", 12_000))
		req.Messages = append(req.Messages, model.Message{From: model.Assistant, Text: "Noted."}, model.Message{From: model.User, Text: "Say hi."})
		_, err := m.Reply(t.Context(), req, nil)
		wantError(t, err, "does not fit the model's context")
		if m.Info().Context == 0 {
			t.Errorf("the context's size was not learnt from %v", err)
		}
	})
}

func TestRealAbsentModel(t *testing.T) {
	modeltest.ForEachReal(t, func(t *testing.T, spec string) {
		if kindOf(spec) == "openai" {
			t.Skip("llama.cpp answers to any name")
		}
		_, err := open(t, kindOf(spec)+":absent-model").Reply(t.Context(), ask("Hi."), nil)
		wantError(t, err, "does not know this model")
		t.Log(err)
	})
}
