package adapter

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"github.com/parallax/parallax/mcpconn/redact"
)

const (
	// maxErrorBytes is how much of a refusal's body is read.
	maxErrorBytes = 64 << 10
	// maxReplyBytes bounds the stream of one reply. It is room for 128,000 tokens, each in an event of its own.
	maxReplyBytes = 64 << 20
	// drainTimeout is how long a response may take to end after its last event.
	drainTimeout = 50 * time.Millisecond
)

// Env reads a variable without the white space that a paste or a CRLF file leaves around it.
func Env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// Address reads the value of the variable that holds a provider's address.
func Address(variable, value string) (*url.URL, error) {
	address, err := url.Parse(value)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		// The value is not repeated, since it may hold a password.
		return nil, fmt.Errorf("%s is not a URL; set it to one that begins with https:// or http://", variable)
	}
	return address, nil
}

// Endpoint is where a provider's requests go, and what each of them carries.
type Endpoint struct {
	// Base has each request's path joined to it, and keeps its query.
	Base   *url.URL
	Header http.Header
	// Sign, if set, is given each request last.
	Sign func(req *http.Request, body []byte) error
}

// Bearer is the header of a key or a token. It is empty if there is none.
func Bearer(key string) http.Header {
	if key == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {"Bearer " + key}}
}

// Post sends request as JSON. It gives a success to read, and turns any other response into a [Refusal].
func (e Endpoint) Post(ctx context.Context, path string, request any, read func(*http.Response) error) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return e.do(ctx, http.MethodPost, path, body, read)
}

// Get decodes the JSON at path.
func (e Endpoint) Get(ctx context.Context, path string, into any) error {
	return e.do(ctx, http.MethodGet, path, nil, func(res *http.Response) error { return json.NewDecoder(res.Body).Decode(into) })
}

func (e Endpoint) do(ctx context.Context, method, path string, body []byte, read func(*http.Response) error) error {
	req, err := http.NewRequestWithContext(ctx, method, e.Base.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"parallax"}}
	maps.Copy(req.Header, e.Header)
	if e.Sign != nil {
		if err := e.Sign(req, body); err != nil {
			return err
		}
	}
	// No redirect is followed, since a key in a header of the provider's own would be carried along to the new host.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	res, err := client.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	err = receive(res, read)
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		refusal.sent = secretsOf(req)
	}
	return err
}

func secretsOf(req *http.Request) *redact.Masker {
	headers := map[string]string{}
	for name := range req.Header {
		headers[name] = req.Header.Get(name)
	}
	return redact.New(redact.Secrets(nil, headers, nil, req.URL.String())...)
}

func receive(res *http.Response, read func(*http.Response) error) error {
	body := res.Body
	if res.StatusCode != http.StatusOK || strings.HasPrefix(res.Header.Get("Content-Type"), "text/html") {
		said, _ := io.ReadAll(io.LimitReader(body, maxErrorBytes)) // the status says enough by itself
		refusal := Refused(said)
		refusal.status, refusal.header = res.StatusCode, res.Header
		return refusal
	}
	res.Body = http.MaxBytesReader(nil, cutBody{body}, maxReplyBytes)
	if err := read(res); err != nil {
		return err
	}
	// Only a response that was read to its end leaves its connection fit for the next request.
	giveUp := time.AfterFunc(drainTimeout, func() { body.Close() })
	defer giveUp.Stop()
	_, _ = io.Copy(io.Discard, res.Body)
	return nil
}

// cutBody marks each failure to read as a reply that was cut short. Those of HTTP/2 have no type that would tell.
type cutBody struct{ io.ReadCloser }

func (b cutBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", errCut, err)
	}
	return n, err
}

// Events yields the data of each server-sent event that has any, and then the error that ended the stream, if one did.
func Events(res *http.Response) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		events := ssestream.NewDecoder(res)
		for events.Next() {
			if data := bytes.TrimSpace(events.Event().Data); len(data) > 0 && !yield(data, nil) {
				return
			}
		}
		if err := events.Err(); err != nil {
			yield(nil, err)
		}
	}
}

// Unfinished says why a response that was read to its end gave no reason for stopping. closed is set
// where its stream had a last event, and field is the name that the reason goes by.
func Unfinished(res *http.Response, closed bool, field string) error {
	switch {
	case closed:
		return fmt.Errorf("the stream gave no %s, so the reply may be cut short and no tool was run; "+
			"send the message again, and if this repeats, have the server send one", field)
	case strings.HasPrefix(res.Header.Get("Content-Type"), "application/json"):
		return errors.New(`the server answered with plain JSON, so no tool was run; have it stream its reply, as "stream": true asks`)
	}
	return errCut
}
