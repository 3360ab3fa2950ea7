// Package present holds what the command line can show in a workbench: a replay of recorded events, a guided tour,
// and the decisions of a gate as they are made.
package present

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/tui/internal/pane/board"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// Speeds are multiples of the recorded pace.
const (
	MinSpeed = 0.25
	MaxSpeed = 64
)

// At the recorded pace a step lasts at least shortest, so that it can be read, and at most longest.
const shortest, longest = 700 * time.Millisecond, 3 * time.Second

// maxRebuilt is how many events a step back adds to the board again. Older ones are loaded when the user scrolls to them.
const maxRebuilt = 4000

// Recording is what to play, and how it starts. With neither Stepping nor Speed it opens at its end.
type Recording struct {
	// Title is plain text that stands in the caption.
	Title    string
	Events   []event.Event
	Stepping bool
	Speed    float64
	// Then, if set, runs once it has opened.
	Then workbench.Action
}

// Viewer shows a recording over the workbench, which comes back when it is closed.
type Viewer func(Recording) workbench.Action

type player struct {
	Recording
	// stops holds, for each step, how many events show once it is taken. taken counts the steps, and fed the events.
	stops      []int
	taken, fed int
	playing    bool
	// run numbers the timers, so that the tick of an outdated one is ignored.
	run int
}

// Replay gives the player, which only draws events: it reaches no model, server or network. The recording must have an event.
func Replay(r Recording) workbench.Feature {
	p := &player{Recording: r, stops: stops(r.Events), playing: r.Speed > 0}
	if !p.playing {
		p.Speed = 1
	}
	command := func(name, help, hint string, change func(), keys ...string) workbench.Command {
		return workbench.Command{Name: name, Keys: keys, Group: workbench.Viewing, Help: help, Hint: hint, Run: func(wb *workbench.Workbench, _ string) tea.Cmd {
			change()
			return p.show(wb)
		}}
	}
	last := len(p.stops)
	return workbench.Feature{
		Start: func(wb *workbench.Workbench) tea.Cmd {
			p.taken = last
			if p.Stepping || p.playing {
				p.taken = 1
			}
			return tea.Batch(p.show(wb), wb.Run(p.Then))
		},
		Commands: []workbench.Command{
			command("step", "take the next step; from the end, start again", "step", func() { p.taken, p.playing = p.taken%last+1, false }, "space"),
			command("step-back", "go back one step", "back", func() { p.taken, p.playing = max(1, p.taken-1), false }, "b", "backspace"),
			command("play", "play or pause", "play", p.toggle, "p"),
			command("faster", "play twice as fast", "", func() { p.Speed = min(MaxSpeed, p.Speed*2) }, "+", "="),
			command("slower", "play half as fast", "", func() { p.Speed = max(MinSpeed, p.Speed/2) }, "-"),
			command("rewind", "go to the first step", "", func() { p.taken = 1 }, "0"),
			command("finish", "go to the last step", "", func() { p.taken = last }, "e"),
			workbench.Closing(),
		},
	}
}

// stops ends a step at each event that an audience would notice. What follows the last belongs to it.
func stops(events []event.Event) []int {
	var at []int
	for i, e := range events {
		switch e.Body.(type) {
		case *event.Message, *event.Routed, *event.ToolCall, *event.Asked, *event.ToolResult, *event.Settled, *event.Answer, *event.Stopped, *event.Failed:
			at = append(at, i+1)
		case *event.Done:
			if n := len(at); n > 0 && e.Lane == events[at[n-1]-1].Lane {
				at[n-1] = i + 1
			}
		}
	}
	return append(at[:max(0, len(at)-1)], len(events))
}

func (p *player) toggle() {
	p.playing = !p.playing
	if p.playing && p.taken == len(p.stops) {
		p.taken = 1
	}
}

// show brings the board to the present step, and sets the clock for the next.
func (p *player) show(wb *workbench.Workbench) tea.Cmd {
	if upTo := p.stops[p.taken-1]; upTo != p.fed {
		p.feed(wb, upTo)
	}
	p.run++
	p.playing = p.playing && p.taken < len(p.stops)
	state := "‖ paused"
	switch {
	case p.playing:
		state = fmt.Sprintf("▶ playing at %g×", p.Speed)
	case p.taken == len(p.stops):
		state = "■ the end"
	}
	wb.SetCaption(fmt.Sprintf("%s · step %d of %d · %s", state, p.taken, len(p.stops), p.Title))
	if !p.playing {
		return nil
	}
	run, recorded := p.run, p.Events[p.stops[p.taken]-1].Time.Sub(p.Events[p.fed-1].Time)
	return tea.Tick(time.Duration(float64(min(max(recorded, shortest), longest))/p.Speed), func(time.Time) tea.Msg {
		return workbench.Action(func(wb *workbench.Workbench) tea.Cmd {
			if run != p.run {
				return nil
			}
			p.taken++
			return p.show(wb)
		})
	})
}

// feed gives the board the events up to a place. To go back, or far on, it starts an empty board and skims all but the last of them.
func (p *player) feed(wb *workbench.Workbench, upTo int) {
	b, skimmed := wb.Board(), 0
	if upTo < p.fed || upTo > p.fed+maxRebuilt {
		*b, p.fed, skimmed = *board.New(wb.Styles()), 0, max(0, upTo-maxRebuilt)
		wb.SetUnread(p.Events[:skimmed])
	}
	for ; p.fed < upTo; p.fed++ {
		e := p.Events[p.fed]
		// Where a third lane opens, as in a counterfactual, the newest two stay in front.
		if _, configures := e.Body.(*event.Configured); configures && b.Split() && !b.Open(e.Lane) {
			b.Front = []int{b.Lanes()[1].ID, e.Lane}
		}
		if p.fed < skimmed {
			b.Skim(e)
		} else {
			b.Add(e)
		}
	}
	wb.Layout().Chat.Follow()
	wb.Layout().Trace.Deselect()
}
