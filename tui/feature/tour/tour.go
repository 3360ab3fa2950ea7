// Package tour is a captioned tour of the workbench. Each step runs slash commands for real, and checks what came of them.
// A tour never answers a dialog: consent and approval stay with the person.
package tour

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/desk"
)

type guide struct {
	steps []Step
	// at is the index of the step that is showing, and events are what has happened since it began.
	at     int
	events []event.Event
}

// Feature shows the tour's first step, and takes the next on a key.
func Feature(t *Tour) desk.Feature {
	g := &guide{steps: t.Steps}
	return desk.Feature{
		Start: g.begin,
		Observe: func(_ *desk.Desk, e event.Event) tea.Cmd {
			if g.at < len(g.steps) {
				g.events = append(g.events, e)
			}
			return nil
		},
		Commands: []desk.Command{{
			// A presenter's remote sends page down.
			Name: "next", Keys: []string{"space", "pgdown"}, Group: desk.Viewing, Help: "take the tour's next step", Hint: "next", Run: g.next,
			Unavailable: func(*desk.Desk) string {
				if g.at == len(g.steps) {
					return "The tour is over."
				}
				return ""
			},
		}},
	}
}

func (g *guide) next(d *desk.Desk, _ string) tea.Cmd {
	if d.Busy() {
		d.Say("This step is still running; esc stops it.")
		return nil
	}
	if g.at++; g.at == len(g.steps) {
		d.Caption = ""
		d.Say("The tour is over. Its state lasts until you quit, so try anything; ? lists the keys.")
		return nil
	}
	return g.begin(d)
}

func (g *guide) caption() string {
	return fmt.Sprintf("%d/%d · %s", g.at+1, len(g.steps), g.steps[g.at].Say)
}

func (g *guide) begin(d *desk.Desk) tea.Cmd {
	d.Caption, g.events = g.caption(), nil
	return g.run(g.steps[g.at].Do)(d)
}

// run does the commands in order, and stops at one that fails.
func (g *guide) run(commands []string) desk.Action {
	return func(d *desk.Desk) tea.Cmd {
		// A command's own caption is its finding, and stands under the tour's.
		if found := d.Caption; found != g.caption() {
			if d.Caption = g.caption(); found != "" {
				d.Say(found)
			}
		}
		switch {
		case d.Note.Failed:
			return nil
		case len(commands) == 0:
			g.check(d)
			return nil
		}
		d.Note = desk.Note{}
		return tea.Batch(d.Exec(commands[0]), d.WhenIdle(g.run(commands[1:])))
	}
}

// check says so where the run has left the script, so that a caption never claims what did not happen.
func (g *guide) check(d *desk.Desk) {
	var shown []string
	for _, lane := range trace.Of(g.events).Lanes() {
		for _, turn := range lane.Own() {
			shown = append(shown, turn.Answer())
			for _, row := range turn.Rows {
				shown = append(shown, row.Head.String())
				for _, detail := range row.Details {
					shown = append(shown, detail.String())
				}
			}
		}
	}
	text := squeeze(strings.Join(shown, " "))
	for _, want := range g.steps[g.at].Expect {
		if !strings.Contains(text, squeeze(want)) {
			d.Fail(fmt.Errorf("this step went another way than its caption says: it did not show %q", want))
			return
		}
	}
}
