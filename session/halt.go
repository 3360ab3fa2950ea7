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
func (s *Session) Halted() bool { return s.halted.Load() }

// Halt turns the kill switch on or off, for every process on this data folder.
func (s *Session) Halt(on bool) error {
	set := s.real.Lift
	if on {
		set = s.real.Halt
	}
	err := set()
	if s.checkHalt() {
		s.stopForHalt()
	}
	return err
}

func (s *Session) watchHalt() {
	tick := time.NewTicker(haltPoll)
	defer tick.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-tick.C:
			if s.checkHalt() {
				s.stopForHalt()
			}
		}
	}
}

// checkHalt reads the flag. If the ledger cannot be read the last state stands, and its gates refuse every call anyway.
func (s *Session) checkHalt() bool {
	halted, err := s.real.Halted()
	if err != nil {
		return s.halted.Load()
	}
	if s.halted.Swap(halted) != halted && s.options.OnHalt != nil {
		s.options.OnHalt(halted)
	}
	return halted
}

func (s *Session) stopForHalt() {
	s.interrupt(haltStop, func(l *lane) bool { return l.busy.Load() })
}
