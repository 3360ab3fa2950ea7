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
	// tools is nil until it is needed, and again after any change to it.
	tools []access.Tool
	// review, and the servers that each agent reaches, are kept in the same way.
	review  *access.Offer
	servers map[string][]string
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

func (s *screen) observe(_ *desk.Desk, e event.Event) tea.Cmd {
	switch e.Body.(type) {
	case *event.Cataloged, *event.Configured:
		s.tools, s.review, s.servers = nil, nil, nil
	}
	return nil
}
