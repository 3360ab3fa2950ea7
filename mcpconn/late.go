package mcpconn

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/parallax/parallax/mcpconn/internal/witness"
)

const (
	// lateWriteHorizon is how long after a reply a read must show no change for the call's effect to be final.
	lateWriteHorizon = time.Minute
	// lateWriteGrace is how long a server has to end by itself, once it may be about to make a write that it had no right to.
	lateWriteGrace = 3 * time.Second
)

// LateChange withdraws the effect of a call that was seen to change nothing.
type LateChange struct {
	// State is the change. It has no digests where the state could not be read again, and its Summary is then the error.
	State State
	// Unexplained is set where the change came between calls, and none with the right to make it has been sent.
	Unexplained bool
	// OnlySuspect is set where the change is unexplained, and no other call is withdrawn with this one or still watched there.
	OnlySuspect bool
}

// quietCall is a call that reached a third party's server and has changed nothing so far.
type quietCall struct {
	by      reader
	route   *route
	sources []string
	replied time.Time
	report  func(LateChange)
}

// keepWatching has later reads of the state count against a call. The state's locks must be held.
func (p *Pool) keepWatching(c *route, watches []*watch, report func(LateChange)) {
	quiet := &quietCall{by: reader{p, c.endpoint.Server}, route: c, replied: time.Now(), report: report}
	for _, w := range watches {
		quiet.sources = append(quiet.sources, w.source)
	}
	p.options.Readings.addQuiet(quiet)
}

// readAhead reads the state outside any call, and returns the changes since the last read that no call explains.
// It withdraws the effects that those put in doubt, and reports whether there were any. The state's locks must be held.
func (p *Pool) readAhead(ctx context.Context, watches []*watch) (changes []State, withdrew bool) {
	for _, w := range watches {
		last, upToDate := p.options.Readings.last(w.source)
		w.before, w.err = w.read(ctx)
		if w.err != nil || !upToDate || last.Digest() == w.before.Digest() {
			continue
		}
		change := w.difference(last, w.before)
		changes = append(changes, change)
		withdrew = w.withdraw(change, true) || withdrew
	}
	p.options.Readings.expireQuiet(watches)
	return changes, withdrew
}

func (w *watch) difference(before, after witness.Snapshot) State {
	summary, diff := witness.Compare(w.Name(), before, after)
	return State{Watched: w.Name(), Before: before.Digest(), After: after.Digest(), Summary: summary, Diff: diff}
}

// withdraw reports a change to each quiet call that this witness watched, and says whether there was one.
// betweenCalls is set where no call was at its server when the change was made.
func (w *watch) withdraw(change State, betweenCalls bool) bool {
	calls, othersWatched, written := w.pool.options.Readings.takeQuiet(w)
	late := LateChange{State: change, Unexplained: betweenCalls && !written}
	late.OnlySuspect = late.Unexplained && len(calls) == 1 && !othersWatched
	for _, quiet := range calls {
		quiet.report(late)
	}
	return len(calls) > 0
}

// CheckLateWrites reads the state behind each quiet call again. It does not wait for a write.
func (p *Pool) CheckLateWrites() { p.checkLateWrites(anyServer, anyWitness) }

// FinishLateWrites is a last look at the state behind each quiet call. A server may save its writes only as it ends,
// so it ends each one whose state can be read without it. The next use opens new connections.
func (p *Pool) FinishLateWrites() {
	ending := map[string]bool{}
	for _, c := range p.options.Readings.quietRoutes(p, anyServer) {
		if !slices.ContainsFunc(p.watches(c), (*watch).needsServer) {
			ending[c.endpoint.Server] = true
		}
	}
	p.Disconnect(func(server string) bool { return ending[server] })
	p.CheckLateWrites()
}

// endServers runs end, which must end the servers that match. Before and after that, it reads the state behind their quiet calls.
func (p *Pool) endServers(match func(server string) bool, end func()) {
	p.checkLateWrites(match, (*watch).needsServer)
	end()
	p.checkLateWrites(match, func(w *watch) bool { return !w.needsServer() })
	p.options.Readings.release(p, match)
}

func anyServer(string) bool  { return true }
func anyWitness(*watch) bool { return true }

func (w *watch) needsServer() bool { return w.Tool != "" }

// checkLateWrites reads each of the chosen witnesses once. One that fails can no longer vouch for its quiet calls.
func (p *Pool) checkLateWrites(match func(server string) bool, chosen func(*watch) bool) {
	read := map[string]bool{}
	for _, c := range p.options.Readings.quietRoutes(p, match) {
		watches := slices.DeleteFunc(p.watches(c), func(w *watch) bool { return read[w.source] || !chosen(w) })
		ctx, cancel := context.WithTimeout(context.Background(), witnessTimeout)
		unlock, err := p.lock(ctx, watches)
		cancel()
		if err == nil {
			p.readAhead(context.Background(), watches)
			unlock()
		}
		for _, w := range watches {
			read[w.source] = true
			if failure := cmp.Or(err, w.err); failure != nil {
				w.withdraw(State{Watched: w.Name(), Summary: failure.Error()}, false)
			}
		}
	}
}
