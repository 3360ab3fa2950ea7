package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/parallax/parallax/session/model/price"
)

// maxQuoted is how many characters of a provider's own words an error repeats.
const maxQuoted = 400

var errCut = errors.New("the stream ended early")

// Refusal is an error that a provider reported, in a response or in the middle of a stream.
type Refusal struct {
	// Status is the HTTP status, and zero within a stream.
	Status     int
	RetryAfter string
	// Code holds the provider's type and code for the error.
	Code    string
	Message string
}

// Refused reads the body of an error, in any of the providers' shapes.
func Refused(body []byte) *Refusal {
	fields := parseObject(body)
	if inner := parseObject(fields.get("error")); inner != nil {
		fields = inner
	}
	text := func(name string) string { return parseAs[string](fields.get(name)) }
	message := cmp.Or(text("message"), text("Message"), text("error"), text("detail"), parseAs[string](body), string(body))
	return &Refusal{Code: text("type") + " " + text("code"), Message: strings.Join(strings.Fields(message), " ")}
}

func (r *Refusal) Error() string {
	var said []string
	if r.Status != 0 {
		said = append(said, "HTTP "+strconv.Itoa(r.Status))
	}
	if r.Message != "" && r.Message[0] != '<' { // a page of HTML says nothing more than its status
		said = append(said, fmt.Sprintf("%.*s", maxQuoted, r.Message))
	}
	return strings.Join(said, ": ")
}

// wait is how long the provider asked to be left alone.
func (r *Refusal) wait(otherwise time.Duration) time.Duration {
	if wait, err := time.ParseDuration(r.RetryAfter + "s"); err == nil {
		return wait
	}
	if until, err := http.ParseTime(r.RetryAfter); err == nil {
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
)

func (r *Refusal) kind() refusalKind {
	said := strings.ToLower(r.Code + " " + r.Message)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	switch {
	case r.Status == http.StatusUnauthorized, r.Status == http.StatusForbidden:
		return badKey
	case r.Status == http.StatusNotFound:
		return absent
	case r.Status != 0 && r.Status < http.StatusBadRequest:
		return misdirected
	case r.Status == http.StatusPaymentRequired, says("insufficient_quota", "credit balance"):
		return unpaid
	case r.Status == http.StatusTooManyRequests, says("rate_limit", "throttling"):
		return limited
	case r.Status == http.StatusRequestEntityTooLarge, says("context length", "context_length", "context size", "context window", "prompt is too long", "input is too long"):
		return overflow
	case r.Status >= http.StatusInternalServerError, says("overloaded", "server_error", "api_error", "serviceunavailable"):
		return overloaded
	}
	return other
}

// brokenOff is the error for a reply that the provider ended before the model had finished.
func brokenOff(stop string) error {
	switch stop {
	case "length", "max_tokens", "model_context_window_exceeded":
		return fmt.Errorf("the reply was cut short for lack of room (%s), so no tool was run; ask for less at once, or start a new session", stop)
	case "refusal", "content_filter":
		return fmt.Errorf("the provider withheld the reply (%s), so no tool was run; reword the message", stop)
	}
	return nil
}

// hungUp reports whether the server closed the connection before it began to answer.
// One that drops idle connections, as llama.cpp does, can do so just as a request is written.
func hungUp(err error) bool {
	_, unanswered := errors.AsType[*url.Error](err)
	return unanswered && (errors.Is(err, io.EOF) || errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET))
}

// explain names the model, the cause and the next step.
func (p *Provider) explain(err error) error {
	spec, host := p.Info().Spec, p.Address.Host
	fail := func(cause string, detail error, next string) error {
		return fmt.Errorf("%s: %s (%w); %s", spec, cause, detail, next)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		next := "check " + p.AddressVariable + " and your network"
		if p.IfDown != "" {
			next = p.IfDown + ", or check " + p.AddressVariable
		}
		return fail("cannot reach "+host, request.Err, next)
	}
	if _, broken := errors.AsType[net.Error](err); broken || errors.Is(err, errCut) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fail("the reply was cut short, so no tool was run", err, "send the message again")
	}
	_, malformed := errors.AsType[*json.SyntaxError](err)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); malformed || mistyped {
		return fail("the reply cannot be read, so no tool was run", err, "check that "+p.AddressVariable+" names this kind of API")
	}
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		return fmt.Errorf("%s: %w", spec, err)
	}
	switch refusal.kind() {
	case badKey:
		return fail(host+" refused the key", refusal, "check "+p.KeyVariable+", and that it may use this model")
	case absent:
		return fail(host+" does not know this model", refusal, p.IfAbsent)
	case misdirected:
		return fail(host+" answered with a redirect or a web page", refusal, "set "+p.AddressVariable+" to the API's own address")
	case unpaid:
		return fail("the account is out of credit", refusal, "add credit, or choose another model")
	case limited:
		return fail("the rate limit was reached", refusal, fmt.Sprintf("wait %s and send the message again", max(refusal.wait(time.Minute), time.Second)))
	case overloaded:
		return fail(host+" is overloaded or failing", refusal, "send the message again shortly, or choose another model")
	case overflow:
		return fail("the request does not fit the model's context", refusal,
			"offer the agent fewer tools, ask for less at once, or give the model a larger context and state it in "+price.File)
	}
	return fail(host+" refused the request", refusal, "mend what it names, or choose another model")
}
