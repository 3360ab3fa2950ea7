package tui

import (
	"github.com/parallax/parallax/tui/internal/feature/access"
	"github.com/parallax/parallax/tui/internal/feature/conversation"
	"github.com/parallax/parallax/tui/internal/feature/inspect"
	"github.com/parallax/parallax/tui/internal/feature/lanes"
	"github.com/parallax/parallax/tui/internal/feature/routing"
	"github.com/parallax/parallax/tui/internal/feature/toolcall"
	"github.com/parallax/parallax/tui/internal/feature/viewing"
	"github.com/parallax/parallax/tui/internal/workbench"
	"github.com/parallax/parallax/tui/present"
)

// features lists all that the workbench can do. Their order is that of the footer,
// and of two commands on one key the earlier is tried first.
func features(opts Options) []workbench.Feature {
	return []workbench.Feature{
		// Asking, under one role and then another.
		conversation.Messages(),
		conversation.Welcome(),
		conversation.Consent(),
		access.Operations(),
		conversation.Export(),
		lanes.Counterfactual(),
		lanes.Feature(opts.Models),

		// Finding out why a request went where it did, and trying a fix.
		inspect.Feature(routing.Explaining),
		routing.Feature(opts.Reopen),
		lanes.Forks(opts.Models),
		viewing.Find(view),
		inspect.Waterfall(),
		toolcall.Feature(),

		// Setting a workspace up, and showing it to others.
		access.Tiers(opts.Reopen),
		access.Reload(),
		access.Matrix(opts.Bulk),
		present.Failed(view),
		conversation.Sessions(opts.Reopen, view),
		viewing.Topology(),

		viewing.Navigation(view),
		viewing.Appearance(),
		viewing.Help(),
	}
}

// Commands lists what every workbench with a session can do.
func Commands() (commands []workbench.Command) {
	for _, f := range features(Options{}) {
		commands = append(commands, f.Commands...)
	}
	return commands
}
