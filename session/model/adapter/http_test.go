package adapter

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAnyFailureToReadIsAReplyCutShort(t *testing.T) {
	res := &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(iotest.ErrReader(errors.New("stream error: INTERNAL_ERROR")))}
	err := receive(res, func(res *http.Response) error {
		_, err := io.ReadAll(res.Body)
		return err
	})
	if said := (&Provider{Address: &url.URL{}}).explain(err).Error(); !strings.Contains(said, "cut short") || !strings.HasSuffix(said, "send the message again") {
		t.Error(said)
	}
}

func TestARefusalThatIsCutHoldsNoPartOfTheKey(t *testing.T) {
	const key = "k3y!with#all$its:signs"
	padding := strings.Repeat(".", maxQuoted-len("Bearer k3y!with#all$"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, padding+r.Header.Get("Authorization"), http.StatusUnauthorized)
	}))
	defer server.Close()
	err := Endpoint{Base: &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}, Header: Bearer(key)}.Get(t.Context(), "models", nil)
	if want := "HTTP 401: " + padding + "Bearer [redacted]"; err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}
