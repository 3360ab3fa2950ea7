package desk

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/tui/board"
)

// InStep is [Desk.InLanes] for work that adds a turn. It fails where the lanes are [Desk.Apart] when its time comes.
func (d *Desk) InStep(work func(context.Context, board.Lane) error) tea.Cmd {
	return d.WhenIdle(func(d *Desk) tea.Cmd {
		if err := d.Apart(); err != nil {
			d.Fail(err)
			return nil
		}
		return d.InLanes(work)
	})
}

// Apart gives an error where the two lanes in view have come to different turns, as after a fork of an earlier one.
// Turns are compared by number, so a request to both would be set beside another request. While a turn runs it is too early to tell.
func (d *Desk) Apart() error {
	if d.Busy() || !d.Board.Split() {
		return nil
	}
	shown, reached := d.Board.Lanes(), map[int]int{}
	for _, lane := range d.Session.Lanes() {
		reached[lane.ID] = lane.Turn
	}
	if left, right := reached[shown[0].ID], reached[shown[1].ID]; left != right {
		return fmt.Errorf("the lanes are at turns %d and %d, and cannot go on together; press ctrl+x, or /keep right", left, right)
	}
	return nil
}
