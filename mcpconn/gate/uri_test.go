package gate_test

import (
	"fmt"
	"testing"

	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/wire"
)

func TestAURIThatServersWouldTidyIsRefused(t *testing.T) {
	t.Parallel()
	for uri, sound := range map[string]bool{
		"demo://docs/secret.md": true, "demo://Docs:8080/a b/%41?q#f": true, "memo:secret": true, "note://my note": true, "plain name": true,
		"postgres://host:db/table": true, "file:///my dir/é": true, "file://C:/x": true, "https://example.com:8443/A": true,

		" demo://docs/secret.md": false, "demo://docs/sec\tret.md": false, "demo://docs/secret.md\n": false, "demo://docs/%zz/../secret.md": false,
		"demo://docs:/secret.md": false, "demo://docs:08080/secret.md": false, "MEMO:secret": false,
		"file:etc/secret": false, `file:///etc\secret`: false, "file:///etc/secret#%zz": false,
		"https:example.com/a": false, "https:///example.com/a": false, "https://EXAMPLE.com/a": false, "https://ｅxample.com/a": false,
		"https://example.com:443/a": false,
	} {
		for method, params := range map[string]string{
			"resources/read": `{"uri":%s}`, "resources/subscribe": `{"uri":%s}`, "subscriptions/listen": `{"notifications":{"resourceSubscriptions":[%s]}}`,
		} {
			frame := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":%q,"params":`+params+`}`, method, wire.Quote(uri))
			if _, err := gate.ReadRequest(frame); (err == nil) != sound {
				t.Errorf("%s of %q: got %v", method, uri, err)
			}
		}
	}
}
