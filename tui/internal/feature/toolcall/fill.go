package toolcall

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/yosida95/uritemplate/v3"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/wire"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/widget/dialog"
	"github.com/parallax/parallax/tui/internal/widget/style"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// callForm is a form's schema, and the call that its values make.
type callForm struct {
	schema json.RawMessage
	call   func(values json.RawMessage) (event.Operation, error)
	// values turns a call's arguments back into the form's values.
	values func(arguments json.RawMessage) json.RawMessage
}

// fill opens the form of the offer under the cursor.
func (b *browser) fill(wb *workbench.Workbench) tea.Cmd {
	offer, ok := b.chosen()
	if !ok {
		return nil
	}
	form, err := formFor(offer)
	var f *dialog.Form
	if err == nil {
		f, err = dialog.NewForm(form.schema)
	}
	if err != nil {
		wb.Fail(fmt.Errorf("%s has no form: %w; `parallax call` needs none", offer.Entry.Name, err))
		return nil
	}
	roles := b.everyRole()
	f.Title, f.Intro, f.CancelHint = b.name(offer), b.intro(offer, wb.Board().Split()), "back"
	f.Submits = submits(roles, func(values json.RawMessage, roles []string) workbench.Action {
		call, err := form.call(values)
		if err != nil {
			return workbench.Failing(err)
		}
		b.filled[identify(offer)] = call.Arguments
		if offer.Template {
			b.filled[identify(offer)] = values
		}
		return b.run(call, roles)
	})
	if earlier := b.filled[identify(offer)]; earlier != nil {
		f.Fill(form.values(earlier))
	}
	wb.Open(f)
	return nil
}

// submits gives the keys that make a call as the first of the roles, or as each.
func submits(roles []string, call func(values json.RawMessage, roles []string) workbench.Action) []dialog.Submit {
	return []dialog.Submit{{
		Key: "enter", Help: "in the form, call as the chosen role", Hint: "call as " + style.Cut(sanitize.Line(roles[0]), 20),
		Run: func(values json.RawMessage) workbench.Action { return call(values, roles[:1]) },
	}, {
		Key: "ctrl+r", Help: "in the form, call as that role and then as every other", Hint: "as every role",
		Run: func(values json.RawMessage) workbench.Action { return call(values, roles) },
	}}[:min(2, len(roles))]
}

func (b *browser) intro(offer session.Offer, split bool) string {
	var notes []string
	if offer.Tier != call.Read && !b.ws.Disposable(offer.Server) {
		notes = append(notes, "This can change a live server. A write as any further role waits for your consent.")
	}
	if split {
		notes = append(notes, "It is called in both lanes.")
	}
	return strings.TrimSpace(strings.Join(notes, " ") + "\n\n" + trace.Excerpt(offer.Description))
}

func formFor(offer session.Offer) (callForm, error) {
	toolCall := event.Operation{Kind: offer.Kind, Server: offer.Server, Tool: offer.Entry.Name}
	same := func(arguments json.RawMessage) json.RawMessage { return arguments }
	if offer.Template {
		template, err := uritemplate.New(offer.Entry.Name)
		if err != nil {
			return callForm{}, err
		}
		return callForm{variables(template), func(values json.RawMessage) (event.Operation, error) { return expand(toolCall, template, values) }, same}, nil
	}
	if offer.Kind == call.Tool && freeForm(offer.Schema) {
		return jsonForm(toolCall), nil
	}
	return callForm{offer.Schema, func(values json.RawMessage) (event.Operation, error) {
		toolCall.Arguments = values
		return toolCall, nil
	}, same}, nil
}

// freeForm reports whether a schema takes arguments without listing them at its top.
func freeForm(schema json.RawMessage) bool {
	var top struct {
		Properties json.RawMessage `json:"properties"`
		Additional json.RawMessage `json:"additionalProperties"`
	}
	return json.Unmarshal(schema, &top) != nil || top.Properties == nil && string(top.Additional) != "false"
}

// jsonForm has one field, which takes all of the arguments as JSON.
func jsonForm(call event.Operation) callForm {
	type values struct {
		Arguments json.RawMessage `json:"arguments"`
	}
	return callForm{
		schema: []byte(`{"properties":{"arguments":{"type":"object","description":"The schema lists no fields. Give any arguments as one JSON object."}}}`),
		call: func(filled json.RawMessage) (event.Operation, error) {
			var v values
			err := json.Unmarshal(filled, &v)
			call.Arguments = v.Arguments
			return call, err
		},
		values: func(arguments json.RawMessage) json.RawMessage {
			return fmt.Appendf(nil, `{"arguments":%s}`, arguments)
		},
	}
}

func variables(template *uritemplate.Template) json.RawMessage {
	var properties []string
	for _, name := range template.Varnames() {
		properties = append(properties, string(wire.Quote(name))+`:{"type":"string"}`)
	}
	return []byte(`{"properties":{` + strings.Join(properties, ",") + `}}`)
}

func expand(call event.Operation, template *uritemplate.Template, values json.RawMessage) (event.Operation, error) {
	var texts map[string]string
	err := json.Unmarshal(values, &texts)
	variables := uritemplate.Values{}
	for name, text := range texts {
		variables.Set(name, uritemplate.String(text))
	}
	uri, expandErr := template.Expand(variables)
	call.Tool = uri
	return call, errors.Join(err, expandErr)
}
