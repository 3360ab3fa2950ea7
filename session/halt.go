package session

import (
	"time"

	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/event"
)

// haltPoll is how often the halt flag is read. Another process sets it, and must be obeyed within a second.
const haltPoll = 400 * time.Millisecond

var haltStop = &agent.Stop{Limit: event.Halt, Reason: "Parallax is halted; lift that with `parallax halt --lift`"}

// Halted reports whether the kill switch was on when it was last read.
func (o *Operator) Halted() bool { return o.halted.Load() }

// Halt turns the kill switch on or off, for every process on its ledger.
func (o *Operator) Halt(on bool) error {
	set := o.session.lasting.Lift
	if on {
		set = o.session.lasting.Halt
	}
	err := set(o.session.ctx)
	o.readHalt()
	return err
}

func (o *Operator) watchHalt() {
	tick := time.NewTicker(haltPoll)
	defer tick.Stop()
	for {
		select {
		case <-o.session.ctx.Done():
			return
		case <-tick.C:
			o.readHalt()
		}
	}
}

// checkHalt reads the flag, and returns why nothing may run, or nil.
func (o *Operator) checkHalt() *agent.Stop {
	o.readHalt()
	return o.Stop()
}

// readHalt reads the flag, and ends every turn if it has just come on.
// A call by hand that begins later is left for its gate to refuse: cut off, it would have to count as perhaps sent.
//
// While the ledger cannot be read, its gates refuse every call. A bulk session's gates use a ledger of their own,
// so it stops for good instead.
func (o *Operator) readHalt() {
	s := o.session
	halted, err := s.lasting.Halted(s.ctx)
	changed := false
	switch {
	case err == nil:
		changed = o.halted.Swap(halted) != halted
		if changed && s.options.OnHalt != nil {
			s.options.OnHalt(halted)
		}
	case s.options.Bulk && s.ctx.Err() == nil:
		reason := "the ledger cannot be read, so a halt cannot be ruled out: " + s.secrets.Text(err.Error())
		changed = o.unreadable.CompareAndSwap(nil, &agent.Stop{Limit: event.Halt, Reason: reason})
	}
	if stop := o.Stop(); changed && stop != nil {
		s.interrupt(stop, func(l *Lane) bool { return l.busy.Load() })
	}
}

// Stop says why nothing may run, as of the last read of the kill switch. It is nil if there is no reason.
func (o *Operator) Stop() *agent.Stop {
	if o.halted.Load() {
		return haltStop
	}
	return o.unreadable.Load()
}
