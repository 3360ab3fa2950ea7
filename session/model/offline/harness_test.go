package offline_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/offline"
)

// catalog returns a server's tools as an agent is offered them.
func catalog(t testing.TB, server *mcp.Server) []model.Tool {
	t.Helper()
	near, far := mcp.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	return listTools(t, near)
}

func listTools(t testing.TB, transport mcp.Transport) []model.Tool {
	t.Helper()
	cs, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer cs.Close()
	var tools []model.Tool
	for tool, err := range cs.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		schema, _ := json.Marshal(tool.InputSchema)
		tools = append(tools, model.Tool{Name: "s__" + tool.Name, Description: tool.Description, Schema: schema})
	}
	return tools
}

// said makes a conversation of texts, the last of them the user's.
func said(texts ...string) []model.Message {
	var messages []model.Message
	for i, text := range texts {
		from := model.User
		if (len(texts)-i)%2 == 0 {
			from = model.Assistant
		}
		messages = append(messages, model.Message{From: from, Text: text})
	}
	return messages
}

func reply(t testing.TB, tools []model.Tool, messages []model.Message) model.Message {
	t.Helper()
	r, err := offline.New().Reply(t.Context(), model.Request{Messages: messages, Tools: tools}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r.Message
}

// move is a reply in short: each call with its arguments, or else the text.
func move(m model.Message) string {
	var calls []string
	for _, c := range m.Calls {
		calls = append(calls, strings.TrimPrefix(c.Name, "s__")+" "+string(c.Arguments))
	}
	return m.Text + strings.Join(calls, "\n")
}

// expect checks the start of the first move for each request.
func expect(t *testing.T, tools []model.Tool, earlier []string, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got := move(reply(t, tools, said(append(earlier, c[0])...))); !strings.HasPrefix(got, c[1]) {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}
