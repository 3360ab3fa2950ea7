package main_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/oauth2/clientcredentials"

	"github.com/parallax/parallax/mcpconn/sys/soak"
)

// namedServer answers whoami with the user whose credential it was started with.
const namedServer = `
servers:
  s:
    command: awkward
    args: [%s]
    env: {ROLE: "owner-${user}"}
    tiers: {read: [whoami, crash]}
users: {a: {tiers: [read]}, b: {tiers: [read]}, c: {tiers: [read]}}
`

// visitor is one user's host. All visitors draw on one pool of HTTP connections, as they would behind a proxy.
type visitor struct {
	client       *http.Client
	url, version string
	session      string
}

func (v *visitor) post(ctx context.Context, method, tool string) (reply, session string, err error) {
	params := fmt.Sprintf(`{"protocolVersion":%q,"capabilities":{},"name":%q}`, v.version, tool)
	if v.version == stateless {
		params = fmt.Sprintf(`{"name":%q,"_meta":{"io.modelcontextprotocol/protocolVersion":%q,"io.modelcontextprotocol/clientCapabilities":{}}}`, tool, v.version)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, v.url, strings.NewReader(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)))
	if err != nil {
		return "", "", err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Mcp-Protocol-Version": {v.version}, "Mcp-Method": {method}, "Mcp-Name": {tool}}
	if v.session != "" {
		request.Header.Set("Mcp-Session-Id", v.session)
	}
	response, err := v.client.Do(request)
	if err != nil {
		return "", "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), response.Header.Get("Mcp-Session-Id"), err
}

const stateless, withSessions = "2026-07-28", "2025-11-25"

var owner = regexp.MustCompile(`owner-(\w+) (\d+)`)

func TestNoUserOfAnHTTPGateIsGivenAnothersConnection(t *testing.T) {
	t.Parallel()
	for version, quirk := range map[string]string{stateless: "new-only", withSessions: ""} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.workspace(fmt.Sprintf(namedServer, quirk))
			at := s.start("parallax", "gate", "--role", "reader", "--http", "0", "--json")
			var crowd sync.WaitGroup
			var processes sync.Map
			var newest atomic.Value // the id of anyone's newest session
			newest.Store("")
			for i, user := range []string{"a", "b", "c", "a", "b", "c"} {
				credential := clientcredentials.Config{
					ClientID: user + "@reader", ClientSecret: s.secret(at, user+"@reader"),
					TokenURL: at.Issuer + "/token", EndpointParams: url.Values{"resource": {at.URL}},
				}
				v, random := &visitor{client: credential.Client(t.Context()), url: at.URL, version: version}, rand.New(rand.NewPCG(2027, uint64(i)))
				crowd.Go(func() {
					// A reply that names no owner is a crashed server's, or the refusal of a session that is gone or is another's.
					for answered, missed := 0, 0; answered < soak.Size(12, 1500); {
						var err error
						if missed > 0 && version == withSessions {
							v.session = ""
							_, v.session, err = v.post(t.Context(), "initialize", "")
							newest.Store(v.session)
						}
						tool := "whoami"
						switch random.IntN(soak.Size(10, 40)) {
						case 0:
							tool = "crash"
						case 1:
							v.session = newest.Load().(string)
						}
						reply, _, errCall := v.post(t.Context(), "tools/call", tool)
						named := owner.FindStringSubmatch(reply)
						if err != nil || errCall != nil || missed > 20 || named != nil && named[1] != user {
							t.Errorf("%s got %q: %v, %v", user, reply, err, errCall)
							return
						}
						missed++
						if named != nil {
							answered, missed = answered+1, 0
							processes.Store(named[2], true)
						}
					}
				})
			}
			crowd.Wait()
			count := 0
			for range processes.Range {
				count++
			}
			t.Log(count, "processes answered")
			if count <= 3 {
				t.Error("no connection was replaced")
			}
		})
	}
}
