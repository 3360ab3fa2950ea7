package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
)

// ErrLoginNeeded means that a role has no login, or one that can no longer be renewed.
var ErrLoginNeeded = errors.New("not signed in")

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
	s := &Source{client: c, mask: mask, grant: c.grant(a)}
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
		err := renew(ctx)
		// A token that was got but could not be stored is still used by the next request.
		if token := s.grant.Token; token != nil {
			s.mask(token.AccessToken, token.RefreshToken, s.grant.Secret)
		}
		if err != nil {
			return "", err
		}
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

func (s *Source) usable() bool {
	return s.grant.Token.Valid() && s.grant.Token.AccessToken != s.rejected
}

func (s *Source) regrant(ctx context.Context) error {
	params := url.Values{}
	if len(s.grant.Scopes) > 0 {
		params.Set("scope", strings.Join(s.grant.Scopes, " "))
	}
	err := s.client.exchange(ctx, &s.grant, params)
	if _, refused := errors.AsType[refusalError](err); refused {
		return fmt.Errorf("%s gave client %q no token (%w); check the role's client_id, client_secret and scopes", s.grant.Issuer, s.grant.ClientID, err)
	}
	return err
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
		err := s.client.exchange(context.WithoutCancel(ctx), &s.grant,
			url.Values{"grant_type": {"refresh_token"}, "refresh_token": {stored.Token.RefreshToken}})
		if _, refused := errors.AsType[refusalError](err); refused {
			return nil, fmt.Errorf("%w: %s will not renew the token (%w)", ErrLoginNeeded, stored.Issuer, err)
		}
		return &s.grant, err
	})
}
