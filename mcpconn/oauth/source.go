package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// ErrLoginNeeded means that a role has no login, or one that can no longer be renewed.
var ErrLoginNeeded = errors.New("not signed in")

// grant is a token, and all that is needed to get the next one.
type grant struct {
	Issuer   string           `json:"issuer"`
	Resource string           `json:"resource"`
	TokenURL string           `json:"token_url"`
	Style    oauth2.AuthStyle `json:"auth_style"`
	ClientID string           `json:"client_id"`
	// Secret is set only for a client that a login registered. A configured one stays in the workspace.
	Secret string        `json:"client_secret,omitempty"`
	Scopes []string      `json:"scopes"`
	Token  *oauth2.Token `json:"token"`
}

// Source hands out one role's access token, and renews it shortly before it expires.
type Source struct {
	client Client
	// store is nil for client credentials, whose tokens are never written down.
	store *Store
	// mask is told every secret before it is used.
	mask func(secrets ...string)

	mu       sync.Mutex
	grant    grant
	rejected string
}

// Credentials returns a source that uses the client credentials grant, once it has got a first token.
func (c Client) Credentials(ctx context.Context, mask func(secrets ...string)) (*Source, error) {
	a, err := c.discover(ctx)
	if err != nil {
		return nil, err
	}
	// RFC 8414 makes client_secret_basic the default.
	style := oauth2.AuthStyleInHeader
	if methods := a.TokenEndpointAuthMethodsSupported; len(methods) > 0 && !slices.Contains(methods, "client_secret_basic") {
		style = oauth2.AuthStyleInParams
	}
	s := &Source{client: c, mask: mask, grant: grant{
		Issuer: a.Issuer, Resource: a.resource, TokenURL: a.TokenEndpoint, Style: style, ClientID: c.ID, Scopes: a.scopes,
	}}
	_, err = s.Token(ctx)
	return s, err
}

// SignedIn returns a source that goes on from the role's stored login. It never opens a browser.
func (c Client) SignedIn(ctx context.Context, store Store, mask func(secrets ...string)) (*Source, error) {
	s := &Source{client: c, store: &store, mask: mask}
	_, err := s.Token(ctx)
	return s, err
}

// Token returns an access token that has not expired.
func (s *Source) Token(ctx context.Context) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.usable() {
		renew := s.resume
		if s.store == nil {
			renew = s.regrant
		}
		if err := renew(ctx); err != nil {
			return "", err
		}
		s.mask(s.grant.Token.AccessToken, s.grant.Token.RefreshToken, s.grant.Secret)
	}
	return s.grant.Token.AccessToken, nil
}

// Reject notes that the server answered 401 to a token, so that the next request goes with a new one.
func (s *Source) Reject(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rejected = token
}

// Claims describes the current token, for display: nothing is verified.
// Of an opaque token, only what was said when it was issued is known.
func (s *Source) Claims() Claims {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.grant.claims()
}

func (g grant) claims() Claims {
	var p payload
	if token, err := parse(g.Token.AccessToken); err == nil && token.UnsafeClaimsWithoutVerification(&p) == nil {
		return p.claims()
	}
	return Claims{Issuer: g.Issuer, Client: g.ClientID, Scopes: g.Scopes, Expiry: g.Token.Expiry}
}

func (s *Source) usable() bool {
	return s.grant.Token.Valid() && s.grant.Token.AccessToken != s.rejected
}

func (s *Source) regrant(ctx context.Context) error {
	params := url.Values{}
	if len(s.grant.Scopes) > 0 {
		params.Set("scope", strings.Join(s.grant.Scopes, " "))
	}
	return s.exchange(ctx, params)
}

// resume reads the stored login and refreshes it if need be. It holds the login's lock meanwhile,
// because an issuer that sees a refresh token twice revokes the whole login.
func (s *Source) resume(ctx context.Context) error {
	return s.store.update(ctx, s.client, func(stored grant) (*grant, error) {
		s.grant = stored
		if s.usable() {
			return nil, nil
		}
		if stored.Token.RefreshToken == "" {
			return nil, fmt.Errorf("%w: the token has expired", ErrLoginNeeded)
		}
		// Once sent, the old refresh token may be spent: wait for the new one even if the caller gives up.
		err := s.exchange(context.WithoutCancel(ctx), url.Values{"grant_type": {"refresh_token"}, "refresh_token": {stored.Token.RefreshToken}})
		return &s.grant, err
	})
}

// exchange makes one token request. Package clientcredentials serves for a refresh too,
// since oauth2.Config cannot add the resource parameter to one.
func (s *Source) exchange(ctx context.Context, params url.Values) error {
	g := &s.grant
	params.Set("resource", g.Resource)
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: cmp.Or(g.Secret, s.client.Secret),
		TokenURL: g.TokenURL, AuthStyle: g.Style, EndpointParams: params,
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, s.client.http()))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The body is left out: it may echo the request.
		why := strings.TrimSuffix(cmp.Or(refusal.ErrorCode, refusal.Response.Status)+": "+refusal.ErrorDescription, ": ")
		if s.store != nil && refusal.Response.StatusCode < 500 {
			return fmt.Errorf("%w: %s will not renew the token (%s)", ErrLoginNeeded, g.Issuer, why)
		}
		return fmt.Errorf("%s gave client %q no token (%s); check the role's client_id, client_secret and scopes", g.Issuer, g.ClientID, why)
	}
	if err != nil {
		return fmt.Errorf("cannot get a token from %s: %w", g.Issuer, err)
	}
	g.take(token)
	return nil
}

// take keeps a new token, and the scopes that came with it where they are not those asked for.
func (g *grant) take(token *oauth2.Token) {
	g.Token = token
	if granted, _ := token.Extra("scope").(string); granted != "" {
		g.Scopes = strings.Fields(granted)
	}
}
