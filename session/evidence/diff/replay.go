package diff

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/mcpconn/sys/parallel"
	"github.com/parallax/parallax/session/event"
)

// replayBatch is how many recorded calls a goroutine takes at a time.
const replayBatch = 64

func targetOf(op event.Operation) target { return target{op.Server, op.Kind, op.Tool} }

// replay decides the recorded calls again under both versions. It returns how many it cannot, because a rule needs a masked argument.
func (e *explainer) replay() (undecided int) {
	trials, verdicts := make([]*trial, len(e.Recorded)), make([]*verdict, len(e.Recorded))
	for i, op := range e.Recorded {
		trials[i] = e.trial(op.Principal(), targetOf(op))
	}
	_ = parallel.Each(len(trials), replayBatch, func(i int) error {
		if trials[i] != nil {
			verdicts[i] = trials[i].decideRecorded(e.Recorded[i].Arguments)
		}
		return nil
	})
	for i, v := range verdicts {
		if v == unknown {
			undecided++
		} else if v != nil {
			change := e.note(trials[i], v, func() json.RawMessage { return e.shown(e.Recorded[i]) })
			if e.Count {
				change.Recorded++
			}
		}
	}
	return undecided
}

// unknown is the verdict on a call whose masked argument a rule reads.
var unknown = new(verdict)

// decideRecorded is [trial.decide] for arguments that may be masked, and that are many.
//
// The two gates can differ only in the arguments that a rule reads, and many calls agree in those. So that part is decided
// once. The whole of a call then needs only the other checks, by the version whose rules allow it.
func (t *trial) decideRecorded(arguments json.RawMessage) *verdict {
	read := t.readByRules(arguments)
	if holdsMask(read) {
		return unknown
	}
	whole, part := t.Capability, t.Capability
	part.Schema = nil
	if holdsMask(arguments) { // A gate refuses the mask of a secret, and a schema may refuse text in a value's place.
		whole, arguments = part, bytes.ReplaceAll(arguments, []byte(redact.Mask), []byte(redact.Private))
	}
	if t.reconnected { // Any path may now mean another file.
		return t.decide(whole, arguments)
	}
	known, decided := t.byRules.Load(string(read))
	if !decided {
		known = t.decide(part, read)
		t.byRules.Store(string(read), known)
	}
	v := known.(*verdict)
	if v == nil || !v.allowing.unruled.Decide(whole, arguments).Allowed {
		return nil
	}
	return v
}

func holdsMask(text []byte) bool {
	return bytes.Contains(text, []byte(redact.Mask)) || bytes.Contains(text, []byte(redact.Private))
}

// readByRules returns an object of just the arguments that a rule in the trial's scope reads.
func (t *trial) readByRules(arguments json.RawMessage) json.RawMessage {
	read := []byte("{")
	members := jsontext.NewDecoder(bytes.NewBuffer(arguments))
	_, _ = members.ReadToken() // What is not a valid object is refused by every gate, whatever is read from it here.
	for members.PeekKind() == '"' {
		token, err := members.ReadToken()
		if err != nil {
			break
		}
		name := token.String()
		value, err := members.ReadValue()
		if err != nil {
			break
		}
		reads := func(rule policy.Statement) bool { return rule.Reads(name) }
		if slices.ContainsFunc(t.rules[0], reads) || slices.ContainsFunc(t.rules[1], reads) {
			read, _ = jsontext.AppendQuote(read, name) // It was read as valid text.
			read = append(append(append(read, ':'), value...), ',')
		}
	}
	return append(bytes.TrimSuffix(read, []byte(",")), '}')
}

// shown masks in a recorded call what has become private since it was stored.
func (e *explainer) shown(op event.Operation) json.RawMessage {
	if len(op.Arguments) == 0 {
		return json.RawMessage("{}")
	}
	arguments := op.Arguments
	for _, server := range slices.Concat(e.old.ws.Servers, e.next.ws.Servers) {
		if server.Name == op.Server {
			arguments = redact.Arguments(arguments, server.Private[op.Tool])
		}
	}
	return e.private.JSON(arguments)
}

// recordedArguments holds the arguments of the newest recorded call of each capability.
func (e *explainer) recordedArguments() map[target]json.RawMessage {
	newest := map[target]json.RawMessage{}
	for _, op := range e.Recorded {
		if newest[targetOf(op)] == nil {
			newest[targetOf(op)] = e.shown(op)
		}
	}
	return newest
}
