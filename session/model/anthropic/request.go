package anthropic

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/adapter"
)

// maxTokens bounds a reply, thinking included. The API needs a bound, and every current model takes this one.
const maxTokens = 32000

type request struct {
	// Bedrock takes the version here, and the model and the wish for a stream in the path.
	Model   string `json:"model,omitempty"`
	Stream  bool   `json:"stream,omitempty"`
	Version string `json:"anthropic_version,omitempty"`

	MaxTokens int       `json:"max_tokens"`
	Thinking  *thinking `json:"thinking,omitempty"`
	System    []block   `json:"system,omitempty"`
	Tools     []tool    `json:"tools,omitempty"`
	Messages  []message `json:"messages"`
}

type thinking struct {
	Type    string `json:"type"`
	Display string `json:"display"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema"`
}

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

// block is any kind of content block.
type block struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`

	// Thinking is a pointer because a signed block with no text must still have the field.
	Thinking  *string `json:"thinking,omitempty"`
	Signature string  `json:"signature,omitempty"`
	Data      string  `json:"data,omitempty"`

	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`

	ToolUseID string `json:"tool_use_id,omitempty"`
	Content   string `json:"content,omitempty"`
	IsError   bool   `json:"is_error,omitempty"`

	CacheControl *cacheControl `json:"cache_control,omitempty"`
}

func (b block) isThinking() bool { return b.Type == "thinking" || b.Type == "redacted_thinking" }

type cacheControl struct {
	Type string `json:"type"`
}

// beforeAdaptive matches the models before 4.6, which refuse adaptive thinking.
var beforeAdaptive = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`claude-(3|[a-z]+-4(-[015])?($|-\d{8}|-v\d))`)
})

func newRequest(name string, req model.Request) request {
	r := request{MaxTokens: maxTokens}
	if strings.Contains(name, "claude") && !beforeAdaptive().MatchString(name) {
		r.Thinking = &thinking{Type: "adaptive", Display: "summarized"}
	}
	for _, t := range req.Tools {
		r.Tools = append(r.Tools, tool(t))
	}
	for _, m := range req.Messages {
		role, content := encode(m)
		if last := len(r.Messages) - 1; last >= 0 && r.Messages[last].Role == role {
			r.Messages[last].Content = append(r.Messages[last].Content, content...)
		} else {
			r.Messages = append(r.Messages, message{role, content})
		}
	}
	// Two cache marks: after the tools and the prompt, which every turn shares, and at the end, for the loop's next step.
	mark := &cacheControl{Type: "ephemeral"}
	if strings.TrimSpace(req.System) != "" {
		r.System = []block{{Type: "text", Text: req.System, CacheControl: mark}}
	}
	if last := len(r.Messages) - 1; last >= 0 && r.Messages[last].Role == "user" {
		content := r.Messages[last].Content
		content[len(content)-1].CacheControl = mark
	}
	return r
}

func encode(m model.Message) (role string, content []block) {
	switch m.From {
	case model.User:
		return "user", []block{{Type: "text", Text: m.Text}}
	case model.ToolResult:
		return "user", []block{{Type: "tool_result", ToolUseID: m.CallID, Content: m.Text, IsError: m.IsError}}
	}
	if m.Text != "" {
		content = append(content, block{Type: "text", Text: m.Text})
	}
	for _, call := range m.Calls {
		content = append(content, block{Type: "tool_use", ID: call.ID, Name: call.Name, Input: call.Arguments})
	}
	for _, thought := range adapter.Kept[[]placed](m) {
		content = slices.Insert(content, min(thought.At, len(content)), thought.Block)
	}
	return "assistant", content
}

// placed is a thinking block with its position in the message. Only these are kept as they came;
// text and calls are rebuilt from the message, so that nothing that was masked there is stored beside it.
type placed struct {
	At    int   `json:"at"`
	Block block `json:"block"`
}
