package oauth

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// Browser is how a login reaches its person.
type Browser struct {
	// Open shows the issuer's page.
	Open func(url string) error
	// Port is the loopback port that the issuer redirects to. Zero takes any that is free (RFC 8252).
	Port int
}

// Login signs a person in with the authorization code grant and PKCE, and stores the result as the role's login.
func (c Client) Login(ctx context.Context, store Store, browser Browser) (Claims, error) {
	a, err := c.discover(ctx)
	if err != nil {
		return Claims{}, err
	}
	if len(a.CodeChallengeMethodsSupported) == 0 {
		return Claims{}, fmt.Errorf("issuer %s offers no browser login with PKCE; give the role an oauth.client_id and client_secret instead", a.Issuer)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", browser.Port))
	if err != nil {
		return Claims{}, fmt.Errorf("cannot wait for the browser: %w; choose another port", err)
	}
	defer listener.Close()

	g := grant{Issuer: a.Issuer, Resource: a.resource}
	config := c.registration(a, "http://"+listener.Addr().String()+"/callback")
	config.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		return browser.visit(ctx, listener, args.URL)
	}
	config.NewTokenSource = func(_ context.Context, used *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		g.TokenURL, g.Style, g.ClientID, g.Scopes = used.Endpoint.TokenURL, used.Endpoint.AuthStyle, used.ClientID, used.Scopes
		if c.ID == "" {
			g.Secret = used.ClientSecret
		}
		g.take(token)
		return oauth2.StaticTokenSource(token), nil
	}
	if err := authorize(ctx, config, a); err != nil {
		return Claims{}, fmt.Errorf("cannot sign in at %s: %w", a.Issuer, err)
	}
	return g.claims(), store.put(ctx, c, g)
}

// registration says who the client is: a metadata document, a client that the issuer knows, or one to register now.
func (c Client) registration(a authority, redirect string) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL:           redirect,
		Client:                c.http(),
		ScopeFilter:           func([]string) []string { return a.scopes },
		RequestRefreshToken:   true,
		AcceptUnadvertisedIss: true,
	}
	switch {
	case c.ID == "":
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName:              "Parallax (" + c.Role + ")",
			RedirectURIs:            []string{redirect},
			GrantTypes:              []string{"authorization_code", "refresh_token"},
			TokenEndpointAuthMethod: "none",
		}}
	case strings.HasPrefix(c.ID, "https://") && a.ClientIDMetadataDocumentSupported:
		config.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: c.ID}
	default:
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: c.ID, Issuer: a.Issuer}
		if c.Secret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: c.Secret}
		}
	}
	return config
}

// authorize runs the SDK's flow, which starts from a refused request. It is given one that leads to what discovery found.
func authorize(ctx context.Context, config *auth.AuthorizationCodeHandlerConfig, a authority) error {
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	refused, err := http.NewRequestWithContext(ctx, http.MethodPost, a.resource, nil)
	if err != nil {
		return err
	}
	return handler.Authorize(ctx, refused, &http.Response{
		StatusCode: http.StatusUnauthorized,
		Header:     http.Header{"Www-Authenticate": {fmt.Sprintf("Bearer resource_metadata=%q", a.metadata)}},
		Body:       http.NoBody,
	})
}

// visit sends the person to the issuer's page, and waits for the redirect that belongs to this login.
func (b Browser) visit(ctx context.Context, listener net.Listener, page string) (*auth.AuthorizationResult, error) {
	asked, err := private(page)
	if err != nil {
		return nil, err
	}
	state := asked.Query().Get("state")
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: requestTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.Error(w, "this is not the login that Parallax is waiting for", http.StatusBadRequest)
			return
		}
		const done = "Parallax has the answer. Close this page and return to the terminal.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(done)))
		fmt.Fprint(w, done)
		_ = http.NewResponseController(w).Flush() // the server closes as soon as the answer is taken
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }() // ends with Close
	defer server.Close()

	if err := b.Open(page); err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
		return nil, fmt.Errorf("no answer came from the browser: %w", context.Cause(ctx))
	case q := <-answers:
		if q.Get("code") == "" {
			return nil, fmt.Errorf("the issuer refused: %s", cmp.Or(q.Get("error_description"), q.Get("error"), "it sent no code"))
		}
		return &auth.AuthorizationResult{Code: q.Get("code"), State: state, Iss: q.Get("iss")}, nil
	}
}
