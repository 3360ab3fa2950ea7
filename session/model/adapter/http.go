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
)

// maxErrorBytes is how much of a refusal's body is read.
const maxErrorBytes = 64 << 10

// Client follows no redirect, since a key in a header of the provider's own would be carried along to the new host.
func Client() *http.Client {
	return &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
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

// Check takes what a request returned, and gives nil only for a response whose body the caller is to read and close.
// The SDKs return a refusal's response beside their own error for it.
func Check(res *http.Response, err error) error {
	if res == nil {
		return err
	}
	if res.StatusCode == http.StatusOK && !strings.HasPrefix(res.Header.Get("Content-Type"), "text/html") {
		return err
	}
	defer res.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBytes)) // the status says enough by itself
	refusal := Refused(body)
	refusal.Status, refusal.RetryAfter = res.StatusCode, res.Header.Get("Retry-After")
	return refusal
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
	if err := Check(res, err); err != nil {
		return body, err
	}
	defer res.Body.Close()
	err = json.NewDecoder(res.Body).Decode(&body)
	return body, err
}
