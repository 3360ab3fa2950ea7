package remote

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/parallax/parallax/mcpconn/wire"
)

const (
	// maxResumes is how often in a row a stream of events is asked for again without bringing a new one.
	maxResumes   = 3
	defaultRetry = time.Second
	// listenWait is how long later frames wait for the server to open its own stream.
	listenWait = time.Second
)

// follow reads a request's events up to its answer. If the stream breaks after an event with an id, it asks for
// the rest with a GET, which sends nothing again. Only the revisions with a handshake have that.
func (s *Stream) follow(ctx context.Context, f *wire.Frame, events io.Reader, deliver func([]byte)) (*wire.Frame, *Failure) {
	var at cursor
	answer, err := relay(&at, events, f, deliver)
	resumable := at.lastID != "" && revision(f) == ""
	for fruitless := 0; resumable && answer == nil && fruitless < maxResumes && !errors.Is(err, wire.ErrTooLong); {
		from := at.lastID
		rest, failure := s.reopen(ctx, at)
		if failure != nil {
			break
		}
		answer, err = relay(&at, rest, f, deliver)
		rest.Close()
		if fruitless++; at.lastID != from {
			fruitless = 0
		}
	}
	if answer == nil {
		return nil, lost("the server's stream ended before its answer: %v", cmp.Or(err, io.EOF))
	}
	return answer, nil
}

// listen opens the stream on which a server with a handshake says what belongs to no request.
// It returns once the server has agreed or declined, so that nothing said on it is missed.
func (s *Stream) listen(ctx context.Context) {
	opened := make(chan struct{})
	s.workers.Go(func() {
		events, declined := s.open(ctx, cursor{})
		close(opened)
		if declined == nil {
			s.keepListening(ctx, events)
		}
	})
	select {
	case <-opened:
	case <-time.After(listenWait):
	}
}

// keepListening opens that stream again each time it ends, through any outage, until the server refuses.
func (s *Stream) keepListening(ctx context.Context, events io.ReadCloser) {
	var at cursor
	for {
		_, err := relay(&at, events, nil, s.deliver)
		events.Close()
		if errors.Is(err, wire.ErrTooLong) {
			return
		}
		var failure *Failure
		for backoff := at; ; backoff.retry = min(2*cmp.Or(backoff.retry, defaultRetry), maxRelisten) {
			if events, failure = s.reopen(ctx, backoff); failure == nil {
				break
			}
			if ctx.Err() != nil || !failure.passing() {
				return
			}
		}
	}
}

// relay delivers events until the answer to f, which it returns. A nil f has no answer.
func relay(at *cursor, events io.Reader, f *wire.Frame, deliver func([]byte)) (*wire.Frame, error) {
	for e, err := range at.events(events) {
		if err != nil {
			return nil, err
		}
		if e.name != messageEvent {
			continue
		}
		message, err := wire.Parse(e.data)
		if err == nil && f != nil && answers(message, f) {
			return message, nil
		}
		deliver(message.Raw) // one that does not parse is the gate's to report
	}
	return nil, nil
}

// reopen waits as long as the server asked, then opens.
func (s *Stream) reopen(ctx context.Context, at cursor) (io.ReadCloser, *Failure) {
	select {
	case <-ctx.Done():
		return nil, notRun("%v", context.Cause(ctx))
	case <-time.After(cmp.Or(at.retry, defaultRetry)):
		return s.open(ctx, at)
	}
}

// open returns the server's events after the cursor.
func (s *Stream) open(ctx context.Context, at cursor) (io.ReadCloser, *Failure) {
	header := http.Header{"Accept": {eventsType}}
	if at.lastID != "" {
		header.Set("Last-Event-ID", at.lastID)
	}
	resp, failure := s.send(ctx, http.MethodGet, header, nil)
	if failure != nil {
		return nil, failure
	}
	if resp.StatusCode == http.StatusOK && mediaType(resp.Header) == eventsType {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 == 2 {
		return nil, &Failure{Reason: "the server offers no stream of events", Status: resp.StatusCode}
	}
	_, failure = s.rejection(new(wire.Frame), resp)
	return nil, failure
}
