//go:build interop

package main_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/oauth"
)

func revisions() []string { return []string{"2025-11-25", "2026-07-28"} }

// conform runs the official suite, which fails on any scenario that is not listed as an exception, and on a listed one that passes.
func (s *site) conform(prefix []string, revision string, args ...string) {
	s.t.Helper()
	args = slices.Concat(prefix, []string{s.installed("node_modules", ".bin", "conformance")}, args,
		[]string{"--requirements", revision, "--expected-failures", s.fixture("exceptions.yaml")})
	output, err := s.command(args[0], args[1:]...).CombinedOutput()
	progress, summary, _ := strings.Cut(string(output), "SUMMARY ===")
	s.t.Log(summary)
	if err != nil {
		s.t.Fatalf("%v\n%s", err, progress)
	}
}

func TestGateConformance(t *testing.T) {
	everything := filepath.Join(t.TempDir(), "everything")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", everything, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, revision := range revisions() {
		for _, upstream := range []string{"stdio", "http"} {
			t.Run(revision+" to "+upstream, func(t *testing.T) {
				s := newSite(t)
				reach := "command: " + everything
				if upstream == "http" {
					reach = "url: " + s.listening(everything, fmt.Sprintf("-stateless=%t", revision != "2025-11-25"), "-http")
				}
				s.workspace(`servers: {everything: {` + reach + `, tiers: {write: ["*"]}}}`)
				at := s.start("parallax", "gate", "--role", "writer", "--http", "0", "--json")
				s.conform(nil, revision, "server", "--url", s.withToken(at, "writer"))
			})
		}
	}
}

// withToken returns the URL of a proxy that adds a role's token and changes nothing else, since the suite cannot send one.
func (s *site) withToken(at started, role string) string {
	source, err := oauth.Client{URL: at.URL, ID: role, Secret: s.secret(at, role)}.Credentials(s.t.Context(), func(...string) {})
	s.must(err)
	target, err := url.Parse(at.URL)
	s.must(err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		token, _ := source.Token(r.In.Context()) // without one, the scenario fails
		r.Out.URL.Scheme, r.Out.URL.Host = target.Scheme, target.Host
		r.Out.Header.Set("Authorization", "Bearer "+token)
		// net/http closes a request's body when the reply starts, and a transport that still reads it drops the reply's stream.
		if r.Out.Body != nil {
			body, _ := io.ReadAll(r.Out.Body) // a short one fails the scenario too
			r.Out.Body = io.NopCloser(bytes.NewReader(body))
		}
	}})
	s.t.Cleanup(proxy.Close)
	return proxy.URL + target.Path
}
