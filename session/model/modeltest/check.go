package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/parallax/parallax/session/model"
)

var (
	toolName     = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	argumentName = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
	callID       = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,40}$`)
)

// check holds a request to every rule that at least one provider has.
func check(req model.Request) error {
	offered := map[string]bool{}
	for _, tool := range req.Tools {
		if !toolName.MatchString(tool.Name) || offered[tool.Name] {
			return fmt.Errorf("tool name %q is invalid or repeated", tool.Name)
		}
		offered[tool.Name] = true
		var top struct {
			Type                string
			Properties          *struct{}
			AnyOf, OneOf, AllOf json.RawMessage
			Schema              json.RawMessage `json:"$schema"`
		}
		if err := json.Unmarshal(tool.Schema, &top); err != nil || top.Type != "object" || top.Properties == nil ||
			top.AnyOf != nil || top.OneOf != nil || top.AllOf != nil || top.Schema != nil {
			return fmt.Errorf("invalid schema for tool %q", tool.Name)
		}
	}
	return checkMessages(req.Messages)
}

// checkArgumentNames is a rule of the Messages API alone.
func checkArgumentNames(schema json.RawMessage) error {
	var top struct{ Properties map[string]json.RawMessage }
	err := json.Unmarshal(schema, &top)
	for name := range top.Properties {
		if !argumentName.MatchString(name) {
			return fmt.Errorf("input_schema.properties: property keys should match pattern '%s'", argumentName)
		}
	}
	return err
}

func checkMessages(history []model.Message) error {
	seen, open := map[string]bool{}, map[string]bool{}
	for i, m := range history {
		if m.From == model.ToolResult {
			if !open[m.CallID] {
				return fmt.Errorf("message %d answers no call", i)
			}
			delete(open, m.CallID)
			continue
		}
		switch {
		case len(open) > 0:
			return fmt.Errorf("message %d comes before the result of a call", i)
		case strings.TrimSpace(m.Text) == "" && len(m.Calls) == 0:
			return fmt.Errorf("message %d is empty", i)
		case i > 0 && history[i-1].From == m.From:
			return fmt.Errorf("message %d: roles must alternate", i)
		}
		for _, call := range m.Calls {
			if !callID.MatchString(call.ID) || seen[call.ID] || !toolName.MatchString(call.Name) ||
				!json.Valid(call.Arguments) || call.Arguments[0] != '{' {
				return fmt.Errorf("message %d has an invalid call", i)
			}
			seen[call.ID], open[call.ID] = true, true
		}
	}
	if len(history) == 0 || len(open) > 0 {
		return errors.New("there is no message to answer")
	}
	return nil
}

// addResult appends a tool's result. Most formats leave out the tool's name, so it is looked up.
func (r *Request) addResult(id, text string, isError bool) {
	result := model.Message{From: model.ToolResult, CallID: id, Text: text, IsError: isError}
	for _, m := range r.Messages {
		for _, call := range m.Calls {
			if call.ID == id {
				result.Tool = call.Name
			}
		}
	}
	r.Messages = append(r.Messages, result)
}
