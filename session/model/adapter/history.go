package adapter

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/parallax/parallax/session/model"
)

// adaptHistory copies a conversation, which other models may have had a part in, into a form that every
// provider takes: speakers take turns, no message is blank, call IDs are unique and arguments are objects.
func adaptHistory(history []model.Message, spec string, names *aliases, ids callIDs) []model.Message {
	adapted := make([]model.Message, 0, len(history))
	// awaited maps a call's ID to the IDs under which it was sent: several, if a model repeated it.
	awaited := map[string][]string{}
	for _, m := range history {
		if m.From == model.ToolResult {
			if sent := awaited[m.CallID]; len(sent) > 0 {
				awaited[m.CallID], m.CallID = sent[1:], sent[0]
			}
			m.Tool = names.alias(m.Tool)
			adapted = append(adapted, m)
			continue
		}
		if strings.TrimSpace(m.Text) == "" {
			if m.Text = ""; len(m.Calls) == 0 {
				continue
			}
		}
		if m.Native == nil || m.Native.Model != spec {
			m.Thinking, m.Native = "", nil
		}
		m.Calls = slices.Clone(m.Calls)
		for i, call := range m.Calls {
			m.Calls[i] = model.Call{ID: ids.claim(call.ID), Name: names.alias(call.Name), Arguments: asObject(call.Arguments)}
			awaited[call.ID] = append(awaited[call.ID], m.Calls[i].ID)
		}
		if last := len(adapted) - 1; last >= 0 && adapted[last].From == m.From && len(adapted[last].Calls) == 0 {
			m.Text = strings.TrimSuffix(adapted[last].Text+"\n\n"+m.Text, "\n\n")
			adapted = adapted[:last]
		}
		adapted = append(adapted, m)
	}
	return adapted
}

// asObject wraps arguments that are no object, so that the model sees its mistake and the provider does not refuse it.
func asObject(arguments json.RawMessage) json.RawMessage {
	switch arguments = bytes.TrimSpace(arguments); {
	case len(arguments) == 0:
		return json.RawMessage("{}")
	case arguments[0] == '{':
		return arguments
	}
	return object{{"invalid_arguments", arguments}}.encode()
}

// forgetThinking drops what is kept for the provider from every message, and reports whether there was any.
func forgetThinking(history []model.Message) (found bool) {
	for i := range history {
		found = found || history[i].Native != nil
		history[i].Thinking, history[i].Native = "", nil
	}
	return found
}
