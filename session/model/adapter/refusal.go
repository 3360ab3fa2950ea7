package adapter

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/mcpconn/wire"
)

// maxQuoted is how many characters of a provider's own words an error repeats.
const maxQuoted = 400

// Refusal is an error that a provider reported, in a response or in the middle of a stream.
type Refusal struct {
	// Code holds the provider's type and code for the error.
	Code    string
	Message string
	// status and header are the response's, and are zero within a stream.
	status int
	header http.Header
	// sent knows the secrets of the request, which Message may repeat.
	sent *redact.Masker
}

// Refused reads the body of an error, in any of the providers' shapes.
func Refused(body []byte) *Refusal {
	fields := parseObject(body)
	if inner := parseObject(fields.get("error")); inner != nil {
		fields = inner
	}
	text := func(name string) string { return wire.Text(fields.get(name)) }
	message := cmp.Or(text("message"), text("Message"), text("error"), text("detail"), parseAs[string](body), string(body))
	return &Refusal{Code: text("type") + " " + text("code"), Message: strings.Join(strings.Fields(message), " ")}
}

func (r *Refusal) Error() string {
	var said []string
	if r.status != 0 {
		said = append(said, "HTTP "+strconv.Itoa(r.status))
	}
	if r.Message != "" && r.Message[0] != '<' { // a page of HTML says nothing more than its status
		said = append(said, r.sent.Shorten(r.Message, maxQuoted))
	}
	return strings.Join(said, ": ")
}

// passing reports whether the same request may succeed a little later.
func (r *Refusal) passing() bool {
	if advice, err := strconv.ParseBool(r.header.Get("X-Should-Retry")); err == nil {
		return advice
	}
	return r.kind() == limited || r.kind() == overloaded
}

// wait is how long the provider asked to be left alone.
func (r *Refusal) wait(otherwise time.Duration) time.Duration {
	if wait, err := time.ParseDuration(r.header.Get("Retry-After-Ms") + "ms"); err == nil {
		return wait
	}
	after := r.header.Get("Retry-After")
	if wait, err := time.ParseDuration(after + "s"); err == nil {
		return wait
	}
	if until, err := http.ParseTime(after); err == nil {
		return time.Until(until).Round(time.Second)
	}
	return otherwise
}

// context is the size that an overflow's message names, in the words of llama.cpp, of OpenAI and vLLM, or of Anthropic.
func (r *Refusal) context() (size int) {
	for _, lead := range []string{"context size (", "maximum context length is ", " tokens > "} {
		if _, rest, ok := strings.Cut(r.Message, lead); ok {
			_, _ = fmt.Sscanf(rest, "%d", &size) // it stays zero if no number follows
		}
	}
	return size
}

// refusalKind sorts refusals by what the user can do about them.
type refusalKind int

const (
	other refusalKind = iota
	badKey
	absent
	misdirected
	unpaid
	limited
	overloaded
	overflow
	tooManyTools
)

func (r *Refusal) kind() refusalKind {
	said := strings.ToLower(r.Code + " " + r.Message)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	// Where there is a status, it tells whether the provider is busy. The words may only quote a tool's name.
	streamed := r.status == 0
	switch {
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden:
		return badKey
	case r.status == http.StatusNotFound, says("model identifier is invalid"):
		return absent
	case !streamed && r.status < http.StatusBadRequest:
		return misdirected
	case r.status == http.StatusPaymentRequired, says("insufficient_quota", "credit balance", "billing_error"):
		return unpaid
	case r.status == http.StatusTooManyRequests, streamed && says("rate_limit", "throttling"):
		return limited
	case r.status == http.StatusRequestEntityTooLarge,
		says("context length", "context_length", "context size", "context window", "context limit", "prompt is too long", "input is too long"):
		return overflow
	case says("'tools': array too long"):
		return tooManyTools
	case r.status >= http.StatusInternalServerError, r.status == http.StatusRequestTimeout, r.status == http.StatusConflict,
		streamed && says("overloaded", "server_error", "api_error", "timeout", "serviceunavailable", "internalserver", "modelstreamerror"):
		return overloaded
	}
	return other
}
