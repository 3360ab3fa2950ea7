package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// offlineScope is how OpenID Connect asks for a refresh token.
const offlineScope = "offline_access"

// Login signs a person in with the authorization code grant and PKCE, and stores the result as the role's login.
//
// The SDK's own flow is not used: it asks the server again for its issuer, and takes the first that is named.
func (c Client) Login(ctx context.Context, store Store, browser Browser) (Claims, error) {
	a, err := c.discover(ctx)
	if err != nil {
		return Claims{}, err
	}
	if !slices.Contains(a.CodeChallengeMethodsSupported, "S256") {
		return Claims{}, fmt.Errorf("issuer %s offers no browser login with PKCE; give the role an oauth.client_id and client_secret instead", a.Issuer)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", browser.Port))
	if err != nil {
		return Claims{}, fmt.Errorf("cannot wait for the browser: %w; choose another port", err)
	}
	defer listener.Close()
	g, err := c.authorize(ctx, a, browser, listener)
	if err != nil {
		return Claims{}, fmt.Errorf("cannot sign in at %s: %w", a.Issuer, err)
	}
	return g.claims(), store.put(ctx, c, g)
}

func (c Client) authorize(ctx context.Context, a authority, browser Browser, listener net.Listener) (grant, error) {
	g, redirect := c.grant(a), "http://"+listener.Addr().String()+"/callback"
	if c.ID == "" {
		if err := c.register(ctx, a, redirect, &g); err != nil {
			return g, err
		}
	}
	if slices.Contains(a.ScopesSupported, offlineScope) && !slices.Contains(g.Scopes, offlineScope) {
		g.Scopes = append(slices.Clip(g.Scopes), offlineScope)
	}
	request := oauth2.Config{ClientID: g.ClientID, Endpoint: oauth2.Endpoint{AuthURL: a.AuthorizationEndpoint}, RedirectURL: redirect, Scopes: g.Scopes}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	page := request.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("resource", g.Resource))
	answer, err := browser.visit(ctx, listener, page, state)
	if err != nil {
		return g, err
	}
	code, err := a.code(answer)
	if err != nil {
		return g, err
	}
	err = c.exchange(ctx, &g, url.Values{
		"grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {verifier}, "redirect_uri": {redirect},
	})
	return g, err
}

// register makes a new client at the issuer (RFC 7591), and puts it in g.
func (c Client) register(ctx context.Context, a authority, redirect string, g *grant) error {
	if a.RegistrationEndpoint == "" {
		return errors.New("it registers no client by itself; register one there, and give the role its oauth.client_id")
	}
	made, err := oauthex.RegisterClient(ctx, a.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName:              "Parallax (" + c.Role + ")",
		ApplicationType:         "native",
		RedirectURIs:            []string{redirect},
		GrantTypes:              []string{"authorization_code", "refresh_token"},
		TokenEndpointAuthMethod: "none",
	}, c.http())
	if err != nil {
		return fmt.Errorf("%w; register a client there, and give the role its oauth.client_id", err)
	}
	g.ClientID, g.Secret = made.ClientID, made.ClientSecret
	g.Style = authStyle(g.Secret, strings.Fields(made.TokenEndpointAuthMethod))
	return nil
}

// code reads the issuer's redirect. Nothing in it is believed, not even an error, if it may come from another (RFC 9207).
func (a authority) code(answer url.Values) (string, error) {
	if (answer.Has("iss") || a.AuthorizationResponseIssParameterSupported) && answer.Get("iss") != a.Issuer {
		return "", errors.New("the browser's answer does not name this issuer as its iss; check oauth.issuer")
	}
	if answer.Get("code") == "" {
		return "", fmt.Errorf("the issuer refused: %s", cmp.Or(answer.Get("error_description"), answer.Get("error"), "it sent no code"))
	}
	return answer.Get("code"), nil
}
