package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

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

// grant is the client's grant at an authority, with no token yet.
func (c Client) grant(a authority) grant {
	return grant{
		Issuer: a.Issuer, Resource: a.resource, TokenURL: a.TokenEndpoint, ClientID: c.ID, Scopes: a.scopes,
		Style: authStyle(c.Secret, a.TokenEndpointAuthMethodsSupported),
	}
}

// authStyle is how a client names itself, given the methods that are open to it. RFC 8414 makes client_secret_basic the default.
func authStyle(secret string, methods []string) oauth2.AuthStyle {
	if secret != "" && (len(methods) == 0 || slices.Contains(methods, "client_secret_basic")) {
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleInParams
}

func (g grant) claims() Claims {
	var p payload
	if token, err := parse(g.Token.AccessToken); err == nil && token.UnsafeClaimsWithoutVerification(&p) == nil {
		return p.claims()
	}
	return Claims{Issuer: g.Issuer, Client: g.ClientID, Scopes: g.Scopes, Expiry: g.Token.Expiry}
}

// refusalError is an issuer's no to a token request, as opposed to an outage.
type refusalError struct{ why string }

func (e refusalError) Error() string { return e.why }

// exchange makes one token request, and keeps the token in g. Package clientcredentials serves for every grant type,
// since oauth2.Config cannot add the resource parameter to a refresh.
func (c Client) exchange(ctx context.Context, g *grant, params url.Values) error {
	params.Set("resource", g.Resource)
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: cmp.Or(g.Secret, c.Secret),
		TokenURL: g.TokenURL, AuthStyle: g.Style, EndpointParams: params,
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, c.http()))
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The body is left out: it may echo the request.
		why := strings.TrimSuffix(cmp.Or(answer.ErrorCode, answer.Response.Status)+": "+answer.ErrorDescription, ": ")
		if status := answer.Response.StatusCode; status < 500 && status != http.StatusTooManyRequests {
			return refusalError{why}
		}
		return fmt.Errorf("cannot get a token from %s (%s); try again later", g.Issuer, why)
	}
	if err != nil {
		return fmt.Errorf("cannot get a token from %s: %w", g.Issuer, err)
	}
	g.Token = token
	if granted, _ := token.Extra("scope").(string); granted != "" {
		g.Scopes = strings.Fields(granted)
	}
	return nil
}
