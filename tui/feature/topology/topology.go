// Package topology is a panel above the panes in which the active agent, its connection and the verdict light up.
// It shows each lane's newest step, or the row that is selected in the trace.
package topology

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/look"
)

// Feature gives /topology.
func Feature() desk.Feature {
	return desk.Feature{Commands: []desk.Command{{
		Name: "topology", Args: "[on|off]", Keys: []string{"ctrl+g"}, Group: desk.Viewing, Help: "show or hide the live topology",
		Run: func(d *desk.Desk, state string) tea.Cmd {
			switch state = strings.ToLower(state); {
			case state == "off", state == "" && d.Panel != nil:
				d.Panel = nil
			case state == "on", state == "":
				d.Panel = func(width, height int) []string { return panel(d, width, height) }
			default:
				d.Fail(errors.New("say /topology on or /topology off"))
			}
			return nil
		},
	}}}
}

func panel(d *desk.Desk, width, height int) []string {
	b := d.Board
	opened := b.Trace.Opened()
	if opened == nil || len(opened.Agents) == 0 || height < minHeight {
		return nil
	}
	selected := d.Stage.Trace.Selected()
	turn := cmp.Or(selected.Turn, b.Begun())
	var sides [2][]string
	for side, lane := range b.Lanes() {
		m := moment{setup: lane.Setup}
		if turn != nil {
			m.replay(b.Turns(turn.Number)[side], selected.Row)
		}
		sides[side] = drawing{b, opened, m}.lines(b.Column(width), height)
	}
	return look.Fill(b.Across(sides[0], sides[1], width), max(len(sides[0]), len(sides[1])))
}

// moment is how far one lane's turn has come.
type moment struct {
	setup event.Setup
	begun bool
	// agent is the one at work, and from who handed the turn to it.
	agent, from string
	// call is that agent's last call, or one by hand.
	call *trace.Row
}

// replay goes through a turn's rows, and stops after the one that is given if the turn has it.
func (m *moment) replay(turn *trace.Turn, until *trace.Row) {
	if turn == nil {
		return
	}
	if m.begun = turn.Begun; turn.Setup() != nil {
		m.setup = turn.Setup().Setup
	}
	rows := turn.Rows
	if i := slices.Index(rows, until); i >= 0 {
		rows = rows[:i+1]
	}
	for _, row := range rows {
		switch body := row.Events[0].Body.(type) {
		case *event.Routed:
			m.agent, m.from, m.call = body.Agent, body.From, nil
		case *event.Briefed:
			if body.Agent != event.Supervisor && body.Agent != m.agent {
				m.agent, m.call = body.Agent, nil
			}
		default:
			if op := row.Operation(); op != nil {
				m.agent, m.call = op.Agent, row
			}
		}
	}
}

func (m moment) role(a event.Agent) string {
	return cmp.Or(m.setup.Agents[a.Name].Role, m.setup.Role, a.Role)
}
