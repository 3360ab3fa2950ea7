package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/parallax/parallax/tui"
	"github.com/parallax/parallax/tui/desk"
)

// fragile is the workbench with two more keys: ctrl+a panics at once, and ctrl+b on a goroutine that Bubble Tea does not know.
func fragile() {
	if len(os.Args) > 1 {
		main() // ${self} is being started as a server
	}
	a := &app{}
	options, err := a.sessionOptions("")
	if err == nil {
		err = a.workbench(context.Background(), options, tui.Options{Features: []desk.Feature{{Commands: []desk.Command{
			{Name: "key", Keys: []string{"ctrl+a"}, Run: desk.Do(func(*desk.Desk) { panic("on a key") })},
			{Name: "goroutine", Keys: []string{"ctrl+b"}, Run: desk.Do(func(*desk.Desk) { go panic("on a goroutine") })},
		}}}})
	}
	fmt.Fprintln(os.Stderr, errors.Join(err, a.close()))
	os.Exit(1)
}
