package adapter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
)

const (
	// maxErrorBytes is how much of a refusal's body is read.
	maxErrorBytes = 64 << 10
	// maxReplyBytes bounds the stream of one reply. It is room for 128,000 tokens, each in an event of its own.
	maxReplyBytes = 64 << 20
	// drainTimeout is how long a response may take to end after its last event.
	drainTimeout = 50 * time.Millisecond
)

// Client follows no redirect, since a key in a header of the provider's own would be carried along to the new host.
func Client() *http.Client {
	return &http.Client{
		Transport:     oneWrite{},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// oneWrite sends a request's headers and body together. The SDKs wrap the body in a type that net/http
// cannot tell is in memory, so that it would send the headers on ahead, at the cost of a system call and a packet.
type oneWrite struct{}

func (oneWrite) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body == nil || req.GetBody == nil {
		return http.DefaultTransport.RoundTrip(req)
	}
	defer req.Body.Close()
	plain := *req
	var err error
	if plain.Body, err = req.GetBody(); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(&plain)
}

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

// Receive takes what a request returned. It gives a success to read, turns any other response into a [Refusal],
// and closes the body. The SDKs return a refusal's response beside their own error for it.
func Receive(res *http.Response, err error, read func(*http.Response) error) error {
	if res == nil {
		return err
	}
	body := res.Body
	defer body.Close()
	if res.StatusCode != http.StatusOK || strings.HasPrefix(res.Header.Get("Content-Type"), "text/html") {
		said, _ := io.ReadAll(io.LimitReader(body, maxErrorBytes)) // the status says enough by itself
		refusal := Refused(said)
		refusal.status, refusal.header = res.StatusCode, res.Header
		return refusal
	}
	if err != nil {
		return err
	}
	res.Body = http.MaxBytesReader(nil, body, maxReplyBytes)
	if err := read(res); err != nil {
		return err
	}
	// Only a response that was read to its end leaves its connection fit for the next request.
	giveUp := time.AfterFunc(drainTimeout, func() { body.Close() })
	defer giveUp.Stop()
	_, _ = io.Copy(io.Discard, res.Body)
	return nil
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

// Decode reads the JSON body of a response that is not streamed.
func Decode[T any](res *http.Response, err error) (T, error) {
	var body T
	err = Receive(res, err, func(res *http.Response) error { return json.NewDecoder(res.Body).Decode(&body) })
	return body, err
}
