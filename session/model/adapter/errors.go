package adapter

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"syscall"
	"time"

	"github.com/parallax/parallax/session/model/price"
)

var errCut = errors.New("the stream ended early")

// brokenOff is the error for a reply that the provider ended before the model had finished.
func brokenOff(stop string) error {
	switch stop {
	case "length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded":
		return fmt.Errorf("the reply was cut short for lack of room (%s), so no tool was run; ask for less at once, or start a new session", stop)
	case "refusal", "content_filter":
		return fmt.Errorf("the provider withheld the reply (%s), so no tool was run; reword the message", stop)
	case "error", "abort", "incomplete", "max_messages", "insufficient_system_resource":
		return fmt.Errorf("the provider broke the reply off (%s), so no tool was run; send the message again", stop)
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
	if _, endless := errors.AsType[*http.MaxBytesError](err); endless || errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("%s: the reply was too long to take in, so no tool was run; ask for less at once, or choose another model", spec)
	}
	if errors.Is(err, errCut) || errors.Is(err, io.ErrUnexpectedEOF) {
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
	case tooManyTools:
		return fail(host+" takes fewer tools than were offered", refusal, "narrow the agent's `tools` in the workspace, or choose another provider")
	}
	return fail(host+" refused the request", refusal, "mend what it names, or choose another model")
}
