package oauth

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
)

// Browser is how a login reaches its person.
type Browser struct {
	// Open shows the issuer's page.
	Open func(url string) error
	// Port is the loopback port that the issuer redirects to. Zero takes any that is free (RFC 8252).
	Port int
}

// visit sends the person to the issuer's page, and returns the query of the redirect that bears this login's state.
func (b Browser) visit(ctx context.Context, listener net.Listener, page, state string) (url.Values, error) {
	if _, err := private(page); err != nil {
		return nil, err
	}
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
	case answer := <-answers:
		return answer, nil
	}
}
