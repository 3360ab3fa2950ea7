package tui

import (
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/feature/access"
	"github.com/parallax/parallax/tui/feature/byhand"
	"github.com/parallax/parallax/tui/feature/consent"
	"github.com/parallax/parallax/tui/feature/conversation"
	"github.com/parallax/parallax/tui/feature/evidence"
	"github.com/parallax/parallax/tui/feature/find"
	"github.com/parallax/parallax/tui/feature/fork"
	"github.com/parallax/parallax/tui/feature/help"
	"github.com/parallax/parallax/tui/feature/inspect"
	"github.com/parallax/parallax/tui/feature/lanes"
	"github.com/parallax/parallax/tui/feature/operate"
	"github.com/parallax/parallax/tui/feature/reload"
	"github.com/parallax/parallax/tui/feature/replay"
	"github.com/parallax/parallax/tui/feature/routing"
	"github.com/parallax/parallax/tui/feature/topology"
	"github.com/parallax/parallax/tui/feature/viewing"
	"github.com/parallax/parallax/tui/feature/waterfall"
	"github.com/parallax/parallax/tui/feature/welcome"
)

// features lists all that the workbench can do. Their order is that of the footer,
// and of two commands on one key the earlier is tried first.
func features(opts Options) []desk.Feature {
	return []desk.Feature{
		// Asking, under one role and then another.
		conversation.Feature(),
		welcome.Feature(),
		consent.Feature(),
		operate.Feature(),
		evidence.Feature(),
		lanes.Feature(opts.Models),

		// Finding out why a request went where it did, and trying a fix.
		inspect.Feature(routing.Explaining),
		routing.Feature(),
		fork.Feature(opts.Models),
		find.Feature(),
		waterfall.Feature(),
		byhand.Feature(),

		// Setting a workspace up, and showing it to others.
		access.Tiers(opts.Reopen),
		reload.Feature(),
		access.Matrix(opts.Bulk),
		replay.Failed(view),
		conversation.Sessions(opts.Reopen, view),
		topology.Feature(),

		viewing.Navigation(),
		viewing.Appearance(),
		help.Feature(),
	}
}

// Commands lists what every workbench with a session can do.
func Commands() (commands []desk.Command) {
	for _, f := range features(Options{}) {
		commands = append(commands, f.Commands...)
	}
	return commands
}
