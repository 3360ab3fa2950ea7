package app

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"strings"
	"time"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
)

// maxBody bounds one request of the program's, and one reply of its model's.
const maxBody = 64 << 20

// proxy serves a provider under prefix. It reads the model calls, and forwards anything else, such as a list of models, unread.
func (r *run) proxy(prefix string, upstream model.Upstream) http.Handler {
	r.host.Mask(redact.Secrets(nil, nil, nil, upstream.Address.String())...)
	return http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !r.admit() {
			http.Error(w, errExited.Error(), http.StatusForbidden)
			return
		}
		defer r.handlers.Done()
		headers := map[string]string{}
		for name := range req.Header {
			headers[name] = req.Header.Get(name)
		}
		r.host.Mask(redact.Secrets(nil, headers, nil, "")...) // A provider's error, or the program's, may repeat the key.
		if api := model.APIOf(req.URL.Path); api != "" && req.Method == http.MethodPost {
			r.watch(w, req, upstream, api)
		} else {
			forwarder(upstream).ServeHTTP(w, req)
		}
	}))
}

// forwarder passes each piece of a response on as it comes.
func forwarder(upstream model.Upstream) *httputil.ReverseProxy {
	to := upstream.Address
	return &httputil.ReverseProxy{FlushInterval: -1, ErrorLog: discardLog, Rewrite: func(p *httputil.ProxyRequest) {
		out := p.Out.URL
		out.Scheme, out.Host, p.Out.Host = to.Scheme, to.Host, ""
		out.RawQuery = strings.Trim(to.RawQuery+"&"+out.RawQuery, "&")
		if out.Path == string(model.Messages) {
			out.Path = "/v1" + out.Path // Anthropic's SDKs add this to a base URL, and Vercel's expects it there.
		}
		if password, ok := to.User.Password(); ok {
			p.Out.SetBasicAuth(to.User.Username(), password)
		}
		p.Out.Header.Del("Accept-Encoding") // The transport then asks for what it can decompress.
	}}
}

// watch forwards a model call and records it. The reply is read only after it has been passed on, so a token waits for nothing.
func (r *run) watch(w http.ResponseWriter, req *http.Request, upstream model.Upstream, api model.API) {
	body, err := io.ReadAll(http.MaxBytesReader(w, req.Body, maxBody))
	if err != nil {
		http.Error(w, fmt.Sprintf("Parallax forwards a request only if it is whole, and under %d MiB", maxBody>>20), http.StatusRequestEntityTooLarge)
		return
	}
	x := &exchange{upstream: upstream, api: api, request: readRequest(body), started: time.Now()}
	r.streams.awaitWhole()
	r.stopBypass(x.request.Tools)
	if err := r.begin(x); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	if x.reused {
		r.finish(x)
		w.Header().Set("Content-Type", x.response.contentType)
		_, _ = w.Write(x.response.body) // The program may have gone.
		return
	}
	stream := r.streams.open(x)
	defer func() { // The forwarder panics to abort a response that breaks off.
		x.response = stream.soFar()
		r.finish(x)
		r.streams.close(stream)
	}()
	forward := forwarder(upstream)
	forward.ModifyResponse = func(res *http.Response) error {
		stream.begin(res)
		res.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(http.MaxBytesReader(nil, res.Body, maxBody), stream), res.Body}
		res.Header.Del("Content-Length") // The program then sees the end only once the call is recorded.
		return nil
	}
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) {
		x.err = fmt.Errorf("no reply from %s: %w; check %s", upstream.Address.Host, err, upstream.Variable)
		http.Error(w, x.err.Error(), http.StatusBadGateway)
	}
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	forward.ServeHTTP(w, req)
}

// exchange is one model call.
type exchange struct {
	upstream model.Upstream
	api      model.API
	request  request
	started  time.Time
	speaker  speaker

	response response
	reused   bool
	// err is why there is no response.
	err error
}

// begin records what a request shows, and looks for a reply to reuse. It ends the turn if that has reached a limit.
func (r *run) begin(x *exchange) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if limits := r.Workspace.Team.Limits; r.steps >= limits.Steps {
		r.stop(agent.OutOfSteps(limits, ""))
	}
	if err := r.checkSpend(); err != nil {
		return err
	}
	r.steps++
	r.record(r.story.asked(x.request.Request)...)
	x.speaker = r.story.speaker
	x.response, x.reused = r.Reuse.take(x.key())
	return nil
}

// finish records a model call.
func (r *run) finish(x *exchange) {
	provider, name := x.upstream.Provider, x.request.model
	x.request.Agent = x.speaker.name
	call := &event.ModelCall{
		Agent: x.speaker.name, Model: model.Info{Spec: provider + ":" + name, Provider: provider, Name: name},
		Request: &x.request.Request, Reused: x.reused, Millis: mcpconn.Millis(x.started),
	}
	err := x.err
	if err == nil {
		call.Reply, err = x.upstream.Read(x.api, name, x.response.open()) //nolint:bodyclose // Its body is in memory.
	}
	switch {
	case err != nil:
		call.Error = err.Error()
	case x.reused:
		call.Usage, call.Cost = model.Usage{}, new(float64)
	case call.Usage.Total() == 0:
		call.Estimate = agent.Estimate(x.request.Request, call.Message)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	r.record(call)
	r.spent.Add(call)
	r.spent.Tokens += call.Estimate
	r.story.replied(x.speaker, call.Message.Calls)
	if err == nil {
		r.replies = append(r.replies, reply{x.key(), x.response})
	}
	if err == nil && call.Cost == nil {
		r.warn(agent.Unpriced(call))
	}
	close(r.replied)
	r.replied = make(chan struct{})
}
