package mcpconn

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/internal/witness"
)

// LateWriteWindow is how long after a reply a call waits for its write.
const LateWriteWindow = 500 * time.Millisecond

// lateWritePauses divide that window between further reads of a state that a call has not changed yet.
var lateWritePauses = []time.Duration{LateWriteWindow / 5, LateWriteWindow * 3 / 10, LateWriteWindow / 2}

// witnessed runs send between reads of the server's state, and decides the call's effect.
// It holds that state's locks throughout.
func (p *Pool) witnessed(ctx context.Context, c *route, req Request, expected call.Decision, send func() Result) Result {
	if expected.Tier != call.Read && (expected.Allowed || expected.Tier == call.Admin) {
		// Servers can share their state, and this call's write would hide a late one by another of them.
		p.checkLateWrites(func(server string) bool { return server != req.Server }, anyWitness)
	}
	watches := p.watches(c)
	unlock, err := p.lock(ctx, watches)
	if err != nil {
		return unsent(expected, call.Failed, "the witnessed state could not be locked: "+err.Error())
	}
	defer unlock()

	if changes, withdrew := p.readAhead(ctx, watches); !withdrew && !req.relayed {
		for _, change := range changes {
			p.options.Observer.Warned(req.Key(), change.Watched+" changed between calls, and no call is credited with that: "+change.Summary)
		}
	}
	result := send()
	permitted := result.Sent && c.mayChange(req, result)
	if permitted {
		p.options.Readings.outdate(c)
	}
	if len(watches) == 0 {
		return result
	}

	ctx = context.WithoutCancel(ctx) // a cancelled call may have run
	for _, w := range watches {
		w.readAfter(ctx)
	}
	if c.mayWriteLate(req, result) {
		awaitLateWrites(ctx, watches, req.AwaitLateWrites)
	}
	result.Effect, result.State = effectOf(watches, c.reachedServer(result))
	switch {
	case result.Effect == call.Changed && !permitted:
		result.Breach = result.Breach || result.Sent
		for _, w := range watches {
			if w.changed() { // It may be the late write of an earlier call.
				w.withdraw(w.difference(w.before, w.after), !result.Sent)
			}
		}
	case result.Effect != call.Changed && result.Sent && result.State.Before != "" && c.endpoint.Enforcer != ByOwnGate && req.Late != nil:
		p.keepWatching(c, watches, req.Late)
	}
	if err := p.keepEvidence(watches, req, result); err != nil {
		p.options.Observer.Warned(req.Key(), "what the witness saw could not be kept: "+err.Error())
	}
	return result
}

// reachedServer reports whether a call may have run. The gate in a demo server is ours, so what it refused did not.
func (c *route) reachedServer(r Result) bool {
	return r.Sent && (c.endpoint.Enforcer != ByOwnGate || r.Outcome != call.Denied)
}

// mayWriteLate reports whether the absence of a change is worth waiting on. A demo server writes before it replies.
// An allowed read or mixed call mostly changes nothing, so it waits only on request, or where a change by a mixed call would be a breach.
func (c *route) mayWriteLate(req Request, r Result) bool {
	if !r.Sent || req.NoWait || c.endpoint.Enforcer == ByOwnGate {
		return false
	}
	return req.AwaitLateWrites || r.Outcome != call.Allowed || r.Tier == call.Write || r.Tier == call.Admin ||
		r.Tier == call.Mixed && !c.mayChange(req, r)
}

// mayChange reports whether a call that was sent had the right to change the state.
func (c *route) mayChange(req Request, r Result) bool {
	if r.Outcome == call.Denied || r.Tier == call.Read {
		return false
	}
	return r.Approved && r.Tier == call.Admin || c.gate.Policy.Holds(req.Principal, call.Write)
}

// awaitLateWrites reads the witnesses that have seen no change again for a while, until one fails or none is worth waiting on.
// Once one has seen a change, the effect is known. Another is then waited on only to prove it, or if everyWitness is set.
func awaitLateWrites(ctx context.Context, watches []*watch, everyWitness bool) {
	for _, pause := range lateWritePauses {
		awaited := slices.DeleteFunc(slices.Clone(watches), (*watch).changed)
		if len(awaited) < len(watches) && !everyWitness {
			awaited = slices.DeleteFunc(awaited, (*watch).proven)
		}
		if len(awaited) == 0 || slices.ContainsFunc(watches, func(w *watch) bool { return w.err != nil }) {
			return
		}
		time.Sleep(pause)
		for _, w := range awaited {
			w.readAfter(ctx)
		}
	}
}

// effectOf decides an effect. One witness is enough for "changed". "Unchanged" needs all of them to have read the state
// and, if the call reached the server, to have seen a permitted call change it at some time.
func effectOf(watches []*watch, reachedServer bool) (call.Effect, *State) {
	state := &State{Watched: namesOf(watches)}
	if !slices.ContainsFunc(watches, func(w *watch) bool { return w.err != nil }) {
		state.Before = digestOf(watches, func(w *watch) witness.Snapshot { return w.before })
		state.After = digestOf(watches, func(w *watch) witness.Snapshot { return w.after })
	}
	if changed := slices.DeleteFunc(slices.Clone(watches), func(w *watch) bool { return !w.changed() }); len(changed) > 0 {
		state.Watched = namesOf(changed)
		for i, w := range watches {
			if !w.changed() {
				state.Missed = append(state.Missed, i)
			}
		}
		state.Summary = summarize(changed, func(w *watch) string {
			summary, diff := witness.Compare(w.Name(), w.before, w.after)
			state.Diff += diff
			return summary
		})
		return call.Changed, state
	}
	state.Summary = summarize(watches, func(w *watch) string { return w.doubt(reachedServer) })
	if state.Summary != "" {
		return call.Unverified, state
	}
	state.Summary = summarize(watches, func(w *watch) string {
		if !w.after.Exists() {
			return "it does not exist"
		}
		return ""
	})
	return call.Unchanged, state
}

// doubt says why a witness that saw no change cannot vouch that there was none. It is empty if it can.
func (w *watch) doubt(needsProof bool) string {
	switch {
	case w.err != nil:
		return w.err.Error()
	case !needsProof || w.proven():
		return ""
	case !w.after.Exists():
		return "there is nothing at this path, and no permitted call has been seen to change that; check the witness's path"
	default:
		return "this witness has not yet seen a permitted call write; make one that does"
	}
}

// summarize joins what there is to say of each witness, under its name where there are several.
func summarize(watches []*watch, say func(*watch) string) string {
	var parts []string
	for _, w := range watches {
		switch text := say(w); {
		case text == "":
		case len(watches) == 1:
			return text
		default:
			parts = append(parts, w.Name()+": "+text)
		}
	}
	return strings.Join(parts, "; ")
}

func namesOf(watches []*watch) string {
	names := make([]string, len(watches))
	for i, w := range watches {
		names[i] = w.Name()
	}
	return strings.Join(names, ", ")
}

func digestOf(watches []*watch, snapshot func(*watch) witness.Snapshot) string {
	digests := make([]string, len(watches))
	for i, w := range watches {
		digests[i] = snapshot(w).Digest()
	}
	return hashOf(digests)
}
