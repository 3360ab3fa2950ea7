package adapter

import (
	"encoding/json"

	"github.com/parallax/parallax/session/model"
)

// Function is a tool in the form that OpenAI's API and Ollama's share.
type Function struct {
	Type     string    `json:"type"`
	Function Signature `json:"function"`
}

// Signature is what a model is told of a function.
type Signature struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
}

// Functions puts tools in that form.
func Functions(tools []model.Tool) []Function {
	functions := make([]Function, len(tools))
	for i, tool := range tools {
		functions[i] = Function{"function", Signature{tool.Name, tool.Description, tool.Schema}}
	}
	return functions
}
