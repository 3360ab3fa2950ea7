package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/parallax/parallax/mcpconn/gate"
	"github.com/parallax/parallax/mcpconn/oauth"
	"github.com/parallax/parallax/mcpconn/remote"
)

// drainTime is how long calls in flight may take after SIGTERM. Kubernetes kills a process after 30 seconds, by default.
const drainTime = 25 * time.Second

// httpFlags make `serve` or `gate` an OAuth resource server. It is one if addr is set.
type httpFlags struct {
	addr, issuer, audience, url string
}

func (h *httpFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&h.addr, "http", "", "serve HTTP at /mcp on `ADDR`, such as 8080 or :8080 (both loopback); every request needs a token")
	flags.StringVar(&h.issuer, "issuer", "", "take the tokens of the authorization server at `URL` (default a development issuer)")
	flags.StringVar(&h.url, "url", "", "the https `URL` by which clients reach /mcp, behind a proxy that ends TLS")
	flags.StringVar(&h.audience, "audience", "", "the `NAME` that a token's audience must hold (default the endpoint's URL)")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if h.addr == "" && (flags.Changed("http") || *h != httpFlags{}) {
			return usagef("HTTP needs an address; add one, such as --http 8080")
		}
		return nil
	}
}

// listen binds the address, and returns a server that lacks only its way to the one behind it.
func (h *httpFlags) listen(ctx context.Context, cfg gate.Config) (*remote.Server, net.Listener, error) {
	addr := h.addr
	if !strings.Contains(addr, ":") {
		addr = ":" + addr
	}
	host, port, err := net.SplitHostPort(addr)
	host = cmp.Or(host, "127.0.0.1")
	switch {
	case err != nil:
		return nil, nil, usagef("--http: %w; give PORT or HOST:PORT", err)
	case h.issuer == "" && (h.url != "" || h.audience != ""):
		return nil, nil, usagef("--url and --audience are for a real authorization server; name it with --issuer")
	case !oauth.Loopback(host) && h.url == "":
		return nil, nil, usagef("other machines can reach %s, so it needs --issuer, and the https --url of a proxy that ends TLS", host)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, nil, fmt.Errorf("%w; choose another address with --http", err)
	}
	_, port, _ = net.SplitHostPort(listener.Addr().String()) // 0 has become a real one
	server := &remote.Server{Gate: cfg, Drain: drainTime}
	if err := h.protect(ctx, server, "http://"+net.JoinHostPort(host, port)); err != nil {
		listener.Close()
		return nil, nil, err
	}
	return server, listener, nil
}

func (h *httpFlags) protect(ctx context.Context, server *remote.Server, origin string) (err error) {
	var verifier *oauth.Verifier
	if h.issuer != "" {
		verifier, err = oauth.Trust(ctx, h.issuer)
	} else if server.Issuer, err = oauth.NewDevIssuer(origin, roleScopes(server.Gate), servedUsers(server.Gate)...); err == nil {
		verifier = server.Issuer.Verifier()
	}
	if err == nil {
		server.Resource, err = oauth.NewResource(cmp.Or(h.url, origin+remote.Path), h.audience, verifier)
	}
	return err
}

// roleScopes gives each role that the gate can take its tiers as scopes.
func roleScopes(cfg gate.Config) map[string][]string {
	scopes := map[string][]string{}
	for name, role := range cfg.Policy.Spec().Roles {
		if cfg.Role != "" && cfg.Role != name {
			continue
		}
		scopes[name] = []string{}
		for _, tier := range role.Tiers {
			scopes[name] = append(scopes[name], string(tier))
		}
	}
	return scopes
}

// servedUsers lists the users whose tokens the gate admits, if its policy lists any.
func servedUsers(cfg gate.Config) []string {
	if cfg.User != "" {
		return []string{cfg.User}
	}
	return slices.Collect(maps.Keys(cfg.Policy.Spec().Users))
}

// serveHTTP serves cfg's gate until the command is interrupted.
func (a *app) serveHTTP(ctx context.Context, h *httpFlags, cfg gate.Config, open opener, byUser map[string]remote.Backend) error {
	server, listener, err := h.listen(ctx, cfg)
	if err != nil {
		return err
	}
	defer listener.Close()
	server.Open, server.ByUser = open, byUser
	url := server.Resource.URL()
	serving := struct {
		URL     string `json:"url"`
		Issuer  string `json:"issuer"`
		Clients string `json:"clients,omitempty"`
	}{URL: url.String(), Issuer: cmp.Or(h.issuer, url.Scheme+"://"+url.Host)}

	if server.Issuer != nil {
		serving.Clients = filepath.Join(a.home(), "dev-issuer", url.Port()+".json")
		if err := server.Issuer.SaveClients(serving.Clients); err != nil {
			return fmt.Errorf("cannot keep the development issuer's secrets: %w", err)
		}
		defer os.Remove(serving.Clients)
	}
	switch {
	case a.json:
		err = printJSON(serving)
	case server.Issuer != nil:
		_, err = fmt.Printf("serving %s\nthe development issuer has a client for each role; their secrets are in %s\n", serving.URL, serving.Clients)
	default:
		_, err = fmt.Printf("serving %s to the tokens of %s\n", serving.URL, serving.Issuer)
	}
	if err != nil {
		return err
	}
	return server.Serve(ctx, listener)
}
