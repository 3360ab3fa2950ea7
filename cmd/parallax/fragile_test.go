package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/tui"
	"github.com/parallax/parallax/tui/board"
	"github.com/parallax/parallax/tui/desk"
)

// fragile is the workbench with two more keys: ctrl+a panics at once, and ctrl+b where a turn would run.
func fragile() {
	if len(os.Args) > 1 {
		main() // ${self} is being started as a server
	}
	a := &app{}
	options, err := a.sessionOptions("")
	if err == nil {
		err = a.workbench(context.Background(), options, tui.Options{Features: []desk.Feature{{Commands: []desk.Command{
			{Name: "key", Keys: []string{"ctrl+a"}, Run: desk.Do(func(*desk.Desk) { panic("on a key") })},
			{Name: "lane", Keys: []string{"ctrl+b"}, Run: func(d *desk.Desk, _ string) tea.Cmd {
				return d.InLanes(func(context.Context, board.Lane) error { panic("in a lane") })
			}},
		}}}})
	}
	fmt.Fprintln(os.Stderr, errors.Join(err, a.close()))
	os.Exit(1)
}
