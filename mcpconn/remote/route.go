package remote

import (
	"encoding/json"
	"strconv"

	"github.com/parallax/parallax/mcpconn/wire"
)

// route hands a frame from the gate to the response that it belongs in. One that belongs in none is dropped.
func (l *link) route(f *wire.Frame) {
	if f.Method == "notifications/tools/list_changed" {
		l.listed.Store(false)
	}
	l.mu.Lock()
	x, frame := l.owner(f)
	l.mu.Unlock()
	if x == nil {
		return
	}
	if f.Method == "" && x.method == "tools/list" {
		l.tools.learn(f.Result)
	}
	select {
	case x.frames <- frame:
		if f.Method == "" {
			close(x.frames)
		}
	case <-x.left:
	}
}

// owner finds a frame's exchange, and gives the frame back the client's own ids.
func (l *link) owner(f *wire.Frame) (*exchange, json.RawMessage) {
	find := func(alias json.RawMessage) *exchange {
		serial, _ := strconv.Atoi(string(alias)) // no exchange has serial 0
		return l.waiting[serial]
	}
	if x := find(f.ID); x != nil && f.Method == "" {
		delete(l.waiting, x.serial)
		frame := wire.Set(f.Raw, x.id, "id")
		if x.method == listenMethod && f.Result != nil {
			frame = wire.Set(frame, x.id, "result", "_meta", subscriptionKey)
		}
		return x, frame
	}
	if x := find(wire.Get(f.Params, "progressToken")); x != nil && x.token != nil {
		return x, wire.Set(f.Raw, x.token, "params", "progressToken")
	}
	if x := find(wire.Get(f.Params, "_meta", subscriptionKey)); x != nil {
		return x, wire.Set(f.Raw, x.id, "params", "_meta", subscriptionKey)
	}
	if f.Method == "" || f.Method == "notifications/progress" {
		return nil, nil
	}
	return l.likeliest(f), f.Raw
}

// likeliest places a frame that names no request. Within a session any stream will do, and a question or a log line
// most likely concerns the newest request. Without one, only a log line is placed, and only where there is no doubt.
func (l *link) likeliest(f *wire.Frame) *exchange {
	var newest *exchange
	calls := 0
	for _, x := range l.waiting {
		if x.method != listenMethod {
			calls++
			if newest == nil || x.serial > newest.serial {
				newest = x
			}
		}
	}
	isLog := f.Method == "notifications/message"
	switch {
	case l.session == "" && (calls != 1 || !isLog):
		return nil
	case newest != nil && (isLog || isRequest(f) || l.standing == nil):
		return newest
	default:
		return l.standing
	}
}
