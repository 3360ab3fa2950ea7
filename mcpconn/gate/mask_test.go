package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/wire"
)

func TestRepliesAreMaskedButForTheProtocolsOwnParts(t *testing.T) {
	r := rig(t)
	r.Config.Masker.Add("hunter22")
	r.Config.MaskReplies = true
	e := connect(t, r, "reader")
	e.list(readTool)
	// In each frame SECRET must be masked, and KEPT must not.
	sent := strings.NewReplacer("SECRET", `hunter\u00322`, "KEPT", "hunter22").Replace
	shown := strings.NewReplacer("SECRET", "[redacted]", "KEPT", "hunter22").Replace
	for _, body := range []string{
		`"result":{"content":[{"type":"text","text":"a SECRET"}],"structuredContent":{"SECRET":{"data":"SECRET","n":9007199254740993}}}`,
		`"result":{"content":[{"type":"image","mimeType":"KEPT","data":"KEPT"},{"resource":{"uri":"SECRET","mimeType":"KEPT","blob":"KEPT"}},["SECRET"]]}`,
		`"result":{"resultType":"input_required","requestState":"KEPT","inputRequests":{"a":"SECRET"}}`,
		`"result":{"tools":[{"name":"KEPT","description":"SECRET"}],"nextCursor":"KEPT","cacheScope":"KEPT"}`,
		`"error":{"code":1,"message":"SECRET","data":"SECRET"}`,
		`"result":{ "content" : "no secret, so not a byte changes" }`,
	} {
		e.client.Send(request("1", "tools/call", `{"name":"look"}`))
		reply := fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`, wire.Get(e.server.Next(), "id"), body)
		e.server.Send(sent(reply))
		e.same(e.client.Next(), shown(reply))
	}
	for _, frame := range []string{
		notification("notifications/message", `{"level":"KEPT","data":"SECRET"}`),
		request("KEPT", "sampling/createMessage", `{"messages":[{"role":"KEPT","content":{"type":"text","text":"SECRET"}}]}`),
	} {
		e.server.Send(sent(frame))
		e.same(e.client.Next(), shown(frame))
	}
}
