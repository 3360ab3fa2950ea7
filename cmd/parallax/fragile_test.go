package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/parallax/parallax/tui"
	"github.com/parallax/parallax/tui/desk"
)

// fragile is the workbench with three more keys: ctrl+a panics at once, ctrl+b on a goroutine that Bubble Tea does not know,
// and ctrl+e is a fatal error, which nothing can recover from.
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
			{Name: "fatal", Keys: []string{"ctrl+e"}, Run: desk.Do(func(*desk.Desk) { new(sync.Mutex).Unlock() })},
		}}}})
	}
	fmt.Fprintln(os.Stderr, errors.Join(err, a.close()))
	os.Exit(1)
}
