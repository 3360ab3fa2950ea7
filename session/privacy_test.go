package session_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

const discreet = `
servers:
  s: {command: "${self}", args: [awkward], private: {echo: [who, pin]}}
`

func TestAPrivateArgumentIsStoredAndNeverShown(t *testing.T) {
	t.Parallel()
	r := open(t, discreet, calling("s__echo", `{"who":"C-1042","pin":7}`))
	r.send("Greet C-1042.")
	contains(t, asJSON(r.requests[1]), "C-1042")
	exact, err := r.Operator().Arguments(last[*event.ToolCall](r).ID)
	check(t, err)
	equal(t, json.RawMessage(`{"who":"C-1042","pin":7}`), exact)

	exported, err := session.Load(r.options.Home, r.ID())
	check(t, err)
	listed, err := session.List(r.options.Home, 1)
	check(t, err)
	if views := asJSON(exported) + asJSON(listed); strings.Contains(views, "C-1042") || strings.Contains(views, `"pin":7`) {
		t.Errorf("a private value is shown in %s", views)
	}
}

func TestAPrivateValueIsMaskedInEverySessionOfItsWorkspace(t *testing.T) {
	t.Parallel()
	first := open(t, "storeops")
	alongside := first.again()
	reserve := func(r *rig, customer string) {
		arguments := `{"sku":"CABLE-USBC","quantity":1,"customer":"` + customer + `"}`
		result, err := r.Lane(1).Call(t.Context(), event.Operation{Tool: "reserve", Role: "writer", Arguments: json.RawMessage(arguments)})
		check(t, err)
		exported, err := session.Load(r.options.Home, r.ID())
		check(t, err)
		views := asJSON(result) + asJSON(exported)
		contains(t, views, `\"customer\": \"[private]\"`) // the witness's diff, which also shows the record before
		if strings.Contains(views, "C-104") {
			t.Errorf("a private value is shown in %s", views)
		}
	}
	reserve(first, "C-1041")
	reserve(alongside, "C-1042 & C-1043")
	reserve(first.again(), "C-1044")
}

func TestAPrivateArgumentIsMaskedWhereAModelMisnamesItsTool(t *testing.T) {
	t.Parallel()
	r := open(t, discreet, calling("echo", `{"who":"C-1042"}`))
	r.send("Greet them.")
	contains(t, last[*event.ToolResult](r).Reason, "there is no tool")
	if views := asJSON(r.events); strings.Contains(views, "C-1042") {
		t.Errorf("a private value is shown in %s", views)
	}
}

func TestAPrivateValueIsNotShownInPartWhereATextIsCut(t *testing.T) {
	t.Parallel()
	value := "C-1042" + strings.Repeat(" and so on", 50)
	workspace := strings.Replace(awkward, "    witness:", "    private: {raw: [who]}\n    witness:", 1)
	r := open(t, workspace, calling("s__raw", `{"who":"`+value+`","error":{"code":1,"message":"no such person: `+value+`"}}`))
	r.send("Greet " + value)
	equal(t, "no such person: …", last[*event.ToolResult](r).Reason)
	listed, err := session.List(r.options.Home, 1)
	check(t, err)
	equal(t, "Greet ", listed[0].Title)
}

func TestASecretIsNotShownInPartWhereAReasonIsCut(t *testing.T) {
	t.Parallel()
	padding := strings.Repeat(".", 280)
	workspace := strings.Replace(awkward, "env: {", `env: {API_KEY: "s3cret! with #signs, and spaces", `, 1)
	r := open(t, workspace, calling("s__raw", `{"error":{"code":1,"message":"`+padding+`$API_KEY"}}`))
	r.send("Fail.")
	equal(t, padding+"[redacted]", last[*event.ToolResult](r).Reason)
}

func TestAPrivateValueIsNotStreamedInPieces(t *testing.T) {
	t.Parallel()
	r := open(t, discreet, func(r *rig) {
		r.llm = func(_ context.Context, req model.Request, stream func(model.Delta)) (model.Reply, error) {
			for _, piece := range []string{"For C-1", "042."} {
				before := len(seen[*event.Delta](r))
				stream(model.Delta{Text: piece})
				r.until(func() bool { return len(seen[*event.Delta](r)) > before })
			}
			if len(req.Messages) == 1 {
				return calls("s__echo", `{"who":"C-1042"}`), nil
			}
			return says("For C-1042."), nil
		}
	})
	r.send("Greet them.")
	streamed := func(events []event.Event) (text string) {
		for _, e := range events {
			if delta, ok := e.Body.(*event.Delta); ok {
				text += delta.Text
			}
		}
		return text
	}
	// Nothing is known to be private until a call holds it.
	equal(t, "For C-1042.For [private].", streamed(r.events))
	exported, err := session.Load(r.options.Home, r.ID())
	check(t, err)
	equal(t, "For [private].For [private].", streamed(exported))
}
