package tui

import (
	"github.com/parallax/parallax/tui/byhand"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/find"
	"github.com/parallax/parallax/tui/fork"
	"github.com/parallax/parallax/tui/inspect"
	"github.com/parallax/parallax/tui/routing"
	"github.com/parallax/parallax/tui/waterfall"
)

// debugFeatures are the ways to find out why a request went where it did, and to try a fix.
func debugFeatures(opts Options) []desk.Feature {
	return []desk.Feature{
		inspect.Feature(routing.Explaining),
		routing.Feature(),
		fork.Feature(opts.Models),
		find.Feature(),
		waterfall.Feature(),
		byhand.Feature(),
	}
}
