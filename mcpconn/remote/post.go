package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/parallax/parallax/mcpconn/oauth"
	"github.com/parallax/parallax/mcpconn/wire"
)

const (
	// maxResumes is how often in a row a stream of events is asked for again without bringing a new one.
	maxResumes   = 3
	defaultRetry = time.Second
	// listenWait is how long later frames wait for the server to open its own stream.
	listenWait = time.Second
)

// post sends a frame, once. For a request it returns the answer, having given deliver whatever came before that.
func (s *Stream) post(ctx context.Context, f *wire.Frame, deliver func([]byte)) (*wire.Frame, *Failure) {
	header := http.Header{"Content-Type": {jsonType}, "Accept": {jsonType + ", " + eventsType}}
	if revision(f) != "" {
		for _, m := range s.tools.mirrors(f) {
			m.write(header)
		}
	}
	resp, failure := s.send(ctx, http.MethodPost, header, f.Raw)
	if failure != nil {
		return nil, failure
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return s.rejection(f, resp)
	}
	if f.Method == "initialize" {
		s.mu.Lock()
		s.session = resp.Header.Get(sessionHeader)
		s.mu.Unlock()
	}
	if !isRequest(f) {
		return nil, nil
	}
	if mediaType(resp.Header) == eventsType {
		return s.follow(ctx, f, resp.Body, deliver)
	}
	body, err := readFrame(resp.Body)
	if err != nil {
		return nil, lost("the answer broke off: %v", err)
	}
	answer, err := wire.Parse(body)
	if err != nil || !answers(answer, f) {
		return nil, lost("the server sent HTTP %d with no answer in it; check that the url is its MCP endpoint", resp.StatusCode)
	}
	return answer, nil
}

// send makes one HTTP request with the role's credential and the session's headers.
func (s *Stream) send(ctx context.Context, method string, header http.Header, body []byte) (*http.Response, *Failure) {
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := http.NewRequestWithContext(traced, method, s.target.URL, bytes.NewReader(body))
	if err != nil {
		return nil, notRun("the server's url cannot be used: %v", errors.Unwrap(err))
	}
	maps.Copy(req.Header, s.target.Header)
	// With either of these, net/http sends a POST again when a kept connection drops.
	req.Header.Del("Idempotency-Key")
	req.Header.Del("X-Idempotency-Key")
	s.mu.Lock()
	for name, value := range map[string]string{versionHeader: s.version, sessionHeader: s.session} {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	s.mu.Unlock()
	maps.Copy(req.Header, header)

	var token string
	if s.target.Tokens != nil {
		if token, err = s.target.Tokens.Token(ctx); errors.Is(err, oauth.ErrLoginNeeded) {
			return nil, notRun("%v; %s", err, s.target.Remedy)
		} else if err != nil {
			return nil, notRun("%v", err)
		}
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := s.client.Do(req)
	switch {
	case err != nil && connected.Load():
		return nil, lost("no answer came from %s: %v", req.URL.Host, errors.Unwrap(err))
	case err != nil:
		return nil, notRun("cannot reach %s: %v; check the url, and that the server is running", req.URL.Host, errors.Unwrap(err))
	case resp.StatusCode == http.StatusUnauthorized && token != "":
		s.target.Tokens.Reject(token)
	}
	return resp, nil
}

// follow reads a request's events up to its answer. If the stream breaks after an event with an id, it asks for
// the rest with a GET, which sends nothing again.
func (s *Stream) follow(ctx context.Context, f *wire.Frame, events io.Reader, deliver func([]byte)) (*wire.Frame, *Failure) {
	var at cursor
	answer, err := relay(&at, events, f, deliver)
	for idle := 0; answer == nil && at.lastID != "" && revision(f) == "" && !errors.Is(err, wire.ErrTooLong) && idle < maxResumes; idle++ {
		from := at.lastID
		rest := s.reopen(ctx, at)
		if rest == nil {
			break
		}
		answer, err = relay(&at, rest, f, deliver)
		rest.Close()
		if at.lastID != from {
			idle = -1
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
		var at cursor
		events := s.open(ctx, at)
		close(opened)
		for events != nil {
			_, err := relay(&at, events, nil, s.deliver)
			events.Close()
			if errors.Is(err, wire.ErrTooLong) {
				return
			}
			events = s.reopen(ctx, at)
		}
	})
	select {
	case <-opened:
	case <-time.After(listenWait):
	}
}

// relay delivers events until the answer to f, which it returns. A nil f has no answer.
func relay(at *cursor, events io.Reader, f *wire.Frame, deliver func([]byte)) (*wire.Frame, error) {
	for data, err := range at.messages(events) {
		if err != nil {
			return nil, err
		}
		message, err := wire.Parse(data)
		if err == nil && f != nil && answers(message, f) {
			return message, nil
		}
		deliver(message.Raw) // one that does not parse is the gate's to report
	}
	return nil, nil
}

// reopen waits as long as the server asked, then opens.
func (s *Stream) reopen(ctx context.Context, at cursor) io.ReadCloser {
	select {
	case <-ctx.Done():
		return nil
	case <-time.After(cmp.Or(at.retry, defaultRetry)):
		return s.open(ctx, at)
	}
}

// open returns the server's events after the cursor, or nil if it offers none.
func (s *Stream) open(ctx context.Context, at cursor) io.ReadCloser {
	header := http.Header{"Accept": {eventsType}}
	if at.lastID != "" {
		header.Set("Last-Event-ID", at.lastID)
	}
	resp, failure := s.send(ctx, http.MethodGet, header, nil)
	if failure != nil {
		return nil
	}
	if resp.StatusCode != http.StatusOK || mediaType(resp.Header) != eventsType {
		resp.Body.Close()
		return nil
	}
	return resp.Body
}

func answers(message, request *wire.Frame) bool {
	return message.Method == "" && wire.Key(message.ID) == wire.Key(request.ID)
}

func mediaType(h http.Header) string {
	name, _, _ := mime.ParseMediaType(h.Get("Content-Type")) // "" matches no type
	return name
}

// readFrame reads a body that is one frame.
func readFrame(body io.Reader) ([]byte, error) {
	frame, err := io.ReadAll(io.LimitReader(body, wire.MaxFrame+1))
	if len(frame) > wire.MaxFrame {
		return nil, wire.ErrTooLong
	}
	return bytes.TrimSpace(bytes.TrimPrefix(frame, []byte("\ufeff"))), err
}
