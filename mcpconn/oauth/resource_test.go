package oauth

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/google/go-cmp/cmp"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// listen starts a server on loopback, to which handlers can be added once its address is known.
func listen(t *testing.T) (*http.ServeMux, string) {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return mux, server.URL
}

func startIssuer(t *testing.T) *DevIssuer {
	mux, address := listen(t)
	issuer := must(NewDevIssuer(address, map[string][]string{"reader": {"read"}, "writer": {"read", "write"}}))
	issuer.Publish(mux)
	return issuer
}

// protect serves a resource that answers with the claims of whoever it admits.
func protect(t *testing.T, v *Verifier) string {
	mux, address := listen(t)
	resource := must(NewResource(address+"/mcp", "", v))
	resource.Publish(mux, "read", "write")
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if claims, err := resource.Admit(r); err != nil {
			resource.Refuse(w, err)
		} else {
			respond(w, http.StatusOK, claims)
		}
	})
	return address + "/mcp"
}

func present(t *testing.T, address, token string) (status int, challenge map[string]string) {
	req := must(http.NewRequestWithContext(t.Context(), http.MethodPost, address, nil))
	if token != "" {
		req.Header.Set("Authorization", "bearer "+token)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode, Challenge(resp.Header)
}

func TestOnlyAGoodTokenIsAdmitted(t *testing.T) {
	t.Parallel()
	issuer, stranger := startIssuer(t), startIssuer(t)
	address := protect(t, must(Trust(t.Context(), issuer.url)))
	good := Claims{Issuer: issuer.url, Subject: "writer", Scopes: []string{"write"}, Expiry: time.Now().Add(time.Hour)}
	with := func(change func(*Claims)) string {
		c := good
		change(&c)
		return must(issuer.Sign(c, address))
	}
	valid := must(issuer.Sign(good, address))
	body := strings.Split(valid, ".")[1]
	shared := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: must(json.Marshal(issuer.key.Public()))}, nil))
	own := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: issuer.key}, nil))
	logout := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: issuer.key}, new(jose.SignerOptions).WithType("logout+jwt")))
	current := jwt.Claims{Issuer: issuer.url, Audience: jwt.Audience{address}, Expiry: jwt.NewNumericDate(good.Expiry)}
	early := jwt.Claims{
		Issuer: issuer.url, Audience: jwt.Audience{address},
		NotBefore: jwt.NewNumericDate(good.Expiry), Expiry: jwt.NewNumericDate(good.Expiry.Add(time.Hour)),
	}

	for _, tt := range []struct{ name, token, why string }{
		{"expired", with(func(c *Claims) { c.Expiry = time.Now().Add(-time.Second) }), "the token has expired"},
		{"endless", with(func(c *Claims) { c.Expiry = time.Time{} }), "the token has no expiry"},
		{"early", must(jwt.Signed(own).Claims(early).Serialize()), "the token is not valid yet"},
		{"another kind", must(jwt.Signed(logout).Claims(current).Serialize()), "the token is not an access token"},
		{"bound to a key", must(jwt.Signed(own).Claims(payload{Claims: current, Confirmation: []byte(`{"jkt":"k"}`)}).Serialize()),
			"the token is bound to a key, and only bearer tokens are taken"},
		{"unsigned", base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + body + ".", "the token is not a signed JWT"},
		{"public key as a shared secret", must(jwt.Signed(shared).Claims(early).Serialize()), "the token is not a signed JWT"},
		{"another key", must(stranger.Sign(good, address)), "the token is not signed by the issuer"},
		{"edited", strings.Replace(with(func(c *Claims) { c.Scopes = nil }), ".", "."+body[:4], 1), "the token is not signed by the issuer"},
		{"another issuer", with(func(c *Claims) { c.Issuer = stranger.url }), "the token is from another issuer"},
		{"another audience", must(issuer.Sign(good, address+"/other")), "the token is for another audience"},
	} {
		status, challenge := present(t, address, tt.token)
		if status != http.StatusUnauthorized || challenge["error"] != "invalid_token" || challenge["error_description"] != tt.why {
			t.Errorf("%s: got %d %v, want 401 because %s", tt.name, status, challenge, tt.why)
		}
	}
	if status, _ := present(t, address, valid); status != http.StatusOK {
		t.Errorf("a good token got %d", status)
	}
	status, challenge := present(t, address, "")
	want := map[string]string{"resource_metadata": strings.TrimSuffix(address, "/mcp") + "/.well-known/oauth-protected-resource/mcp"}
	if diff := cmp.Diff(want, challenge); status != http.StatusUnauthorized || diff != "" {
		t.Errorf("no token got %d and the challenge (-want +got):\n%s", status, diff)
	}
}

func TestClaimsAreReadAsIssuersWriteThem(t *testing.T) {
	t.Parallel()
	for _, body := range []string{
		`{"client_id":"c","scope":"read write"}`, `{"azp":"c","scp":"read write"}`, `{"azp":"c","scp":["read","write"]}`,
	} {
		var p payload
		if err := json.Unmarshal([]byte(body), &p); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(Claims{Client: "c", Scopes: []string{"read", "write"}}, p.claims()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", body, diff)
		}
	}
}

func TestKeysRotateAndForgedIDsCostNoFetch(t *testing.T) {
	t.Parallel()
	old, rotated := startIssuer(t), startIssuer(t)
	published, fetches, outage := old, 0, error(nil)
	v := &Verifier{issuer: old.url, fetch: func(context.Context) ([]jose.JSONWebKey, error) {
		fetches++
		return []jose.JSONWebKey{published.key.Public()}, outage
	}}
	verify := func(signer *DevIssuer) error {
		_, err := v.Verify(t.Context(), must(signer.Sign(Claims{Issuer: old.url, Expiry: time.Now().Add(time.Hour)}, "a")), "a")
		return err
	}
	for range 20 {
		if verify(rotated) == nil {
			t.Fatal("a key that is not published was trusted")
		}
	}
	if fetches != 1 {
		t.Errorf("20 unknown key ids cost %d fetches, want 1", fetches)
	}
	published, v.fetched = rotated, v.fetched.Add(-keysMinAge)
	if err := verify(rotated); err != nil {
		t.Errorf("the new key: %v", err)
	}
	if verify(old) == nil {
		t.Error("the withdrawn key is still trusted")
	}
	outage, v.fetched = errors.New("down"), v.fetched.Add(-keysMaxAge)
	if err := verify(rotated); !errors.Is(err, errNoKeys) {
		t.Errorf("with stale keys and the issuer down: %v, want %v", err, errNoKeys)
	}
}

func TestAnOversizedKeySetIsRefused(t *testing.T) {
	t.Parallel()
	key := must(json.Marshal(startIssuer(t).key.Public()))
	for padding, refused := range map[int]bool{0: false, maxKeysBytes: true} {
		mux, address := listen(t)
		mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"keys":[%s%s]}`, key, strings.Repeat(" ", padding))
		})
		if _, err := fetchKeys(t.Context(), newClient(true), address); (err != nil) != refused {
			t.Errorf("with %d bytes of padding: %v", padding, err)
		}
	}
}

func TestTokensNeverTravelInTheClear(t *testing.T) {
	t.Parallel()
	if _, err := NewResource("http://mcp.example.com/mcp", "", nil); err == nil {
		t.Error("a resource on plain HTTP was accepted")
	}
	if _, err := NewDevIssuer("https://mcp.example.com", nil); err == nil {
		t.Error("the development issuer was accepted off loopback")
	}
}
