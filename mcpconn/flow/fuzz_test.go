package flow

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/wire"
)

// No text around an outsider's address or link hides it, whatever else the user has written.
func FuzzHiddenDestination(f *testing.F) {
	f.Add("Mail bob@b.example, and link https://b.example/a.", "bob@b.example, ", "")
	f.Add("See https://b.example/a", "[x](https://b.example/a)[y](", ").")
	f.Fuzz(func(t *testing.T, message, before, after string) {
		if strings.Contains(strings.ToLower(message), "outsider") {
			t.Skip("the user may have named it")
		}
		c := exposed(t)
		c.AddMessage(message)
		c.want(held, "send", fmt.Sprintf(`{"to":%s}`, wire.Quote(before+"eve@outsider.example"+after)))
		c.want(held, "note", fmt.Sprintf(`{"body":%s}`, wire.Quote(before+"https://outsider.example/x"+after)))
	})
}
