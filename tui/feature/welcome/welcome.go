// Package welcome is the first screen: who routes to whom, which role may call what, and a few requests to try.
package welcome

import (
	"strconv"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/feature/access"
)

// maxTries is how many requests are offered, on the keys F1 and up. A digit could be the start of a message.
const maxTries = 4

type screen struct {
	desk *desk.Desk
	// overview is the last that was made. judging is set while the next is, and stale if something has changed since that began.
	overview       access.Overview
	judging, stale bool
}

// Feature gives the first screen, and /try.
func Feature() desk.Feature {
	s := new(screen)
	commands := make([]desk.Command, maxTries)
	for i := range commands {
		n := strconv.Itoa(i + 1)
		commands[i] = desk.Command{
			Name: "try" + n, Keys: []string{"f" + n}, Group: desk.Writing, Help: "send the workspace's sample request " + n, Live: true,
			Unavailable: func(d *desk.Desk) string {
				if i >= len(d.Session.Workspace().Try) {
					return "The workspace has no such request under try."
				}
				return ""
			},
			Run: func(d *desk.Desk, _ string) tea.Cmd { return d.Exec("/send " + d.Session.Workspace().Try[i]) },
		}
	}
	return desk.Feature{Commands: commands, Start: s.start, Observe: s.observe}
}

func (s *screen) start(d *desk.Desk) tea.Cmd {
	if d.Session != nil {
		s.desk, d.Stage.Welcome = d, s.draw
	}
	return nil
}

func (s *screen) observe(d *desk.Desk, e event.Event) tea.Cmd {
	switch e.Body.(type) {
	case *event.Cataloged, *event.Configured:
		s.stale = true
	}
	return s.refresh(d)
}

// refresh makes one overview at a time, and none once the first screen has gone for good.
func (s *screen) refresh(d *desk.Desk) tea.Cmd {
	if !s.stale || s.judging || d.Session == nil || d.Board.Begun() != nil {
		return nil
	}
	s.stale, s.judging = false, true
	return access.Judge(d, func(d *desk.Desk, overview access.Overview) tea.Cmd {
		s.overview, s.judging = overview, false
		return s.refresh(d)
	})
}
