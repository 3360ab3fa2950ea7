package mcpconn

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// block is a piece of content of any type, or the contents of a resource.
type block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	MIMEType string `json:"mimeType"`
	Data     string `json:"data"`
	Blob     string `json:"blob"`
	URI      string `json:"uri"`
	Resource *block `json:"resource"`
}

// readResult reads the result of a tool, a resource or a prompt. Names must match in case, as they did in the gate.
func readResult(raw []byte) reply {
	var result struct {
		ResultType string         `json:"resultType"`
		IsError    bool           `json:"isError"`
		Content    []block        `json:"content"`
		Structured jsontext.Value `json:"structuredContent"`
		Contents   []block        `json:"contents"`
		Messages   []struct {
			Content block `json:"content"`
		} `json:"messages"`
	}
	if err := json.Unmarshal(raw, &result, jsontext.AllowInvalidUTF8(true)); err != nil {
		return reply{unfinished: "the server's reply cannot be read: " + err.Error()}
	}
	blocks := append(result.Content, result.Contents...) //nolint:gocritic // a result has only one of the three
	for _, message := range result.Messages {
		blocks = append(blocks, message.Content)
	}
	lines := make([]string, len(blocks))
	for i, b := range blocks {
		lines[i] = b.String()
	}
	r := reply{text: cmp.Or(strings.Join(lines, "\n"), string(result.Structured)), isError: result.IsError}
	if result.ResultType != "" && result.ResultType != "complete" {
		r.unfinished = fmt.Sprintf("the server answered with a %q result, which is not the call's end", result.ResultType)
	}
	return r
}

// String is a block's text, or a description of one that has none.
func (b block) String() string {
	switch encoded := cmp.Or(b.Data, b.Blob); {
	case b.Resource != nil:
		return b.Resource.String()
	case b.Text != "" || b.Type == "text":
		return b.Text
	case encoded != "":
		size := base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(encoded, "=")))
		return fmt.Sprintf("[%s, %s, %d bytes]", cmp.Or(b.Type, b.URI), cmp.Or(b.MIMEType, "of unknown type"), size)
	default:
		return "[" + strings.TrimSpace(b.Type+" "+b.URI) + "]"
	}
}
