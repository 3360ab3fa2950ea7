package adapter

import (
	"encoding/json"
	"math"
	"net/http"
	"strings"

	"github.com/parallax/parallax/session/model"
)

// Stream gathers one reply.
type Stream struct {
	// Calls holds the calls so far, with their arguments as the model wrote them.
	Calls []model.Call
	Usage model.Usage
	// Stop is the provider's reason for ending the reply, and StopDetail its explanation, if it gave one.
	Stop, StopDetail string

	native         json.RawMessage
	text, thinking strings.Builder
	deliver        func(model.Delta)
	translation    translation
	// response is that of the SDK's last attempt, and refusal is set if that was no success.
	response *http.Response
	refusal  *Refusal
}

// Add takes the next piece of the reply, and passes it on.
func (s *Stream) Add(d model.Delta) {
	s.text.WriteString(d.Text)
	s.thinking.WriteString(d.Thinking)
	if s.deliver != nil && d != (model.Delta{}) {
		s.deliver(d)
	}
}

// counted is the reply's usage, within what is possible. A server's faulty count must take nothing off a turn's total.
func (s *Stream) counted() model.Usage {
	bound := func(tokens int) int { return min(max(tokens, 0), math.MaxInt32/4) }
	u := s.Usage
	return model.Usage{Input: bound(u.Input), Output: bound(u.Output), CacheRead: bound(u.CacheRead), CacheWrite: bound(u.CacheWrite)}
}

// Keep stores what the provider must be given back with this message. [Kept] reads it.
func (s *Stream) Keep(native any) {
	s.native, _ = json.Marshal(native) // it was decoded from JSON a moment ago
}

// Kept is what [Stream.Keep] stored with a message of this model's, and the zero value for any other message.
func Kept[T any](m model.Message) (native T) {
	if m.Native == nil {
		return native
	}
	return parseAs[T](m.Native.Data)
}

// Begun reports whether any text or thinking has been passed on.
func (s *Stream) Begun() bool { return s.text.Len()+s.thinking.Len() > 0 }

func (s *Stream) message(spec string) model.Message {
	m := model.Message{From: model.Assistant, Text: s.text.String(), Thinking: s.thinking.String()}
	if s.native != nil {
		m.Native = &model.Native{Model: spec, Data: s.native}
	}
	for _, call := range s.Calls {
		m.Calls = append(m.Calls, s.translation.call(call))
	}
	return m
}
