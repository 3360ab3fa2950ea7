package tui

import (
	"slices"

	"github.com/parallax/parallax/tui/appearance"
	"github.com/parallax/parallax/tui/consent"
	"github.com/parallax/parallax/tui/conversation"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/evidence"
	"github.com/parallax/parallax/tui/help"
	"github.com/parallax/parallax/tui/lanes"
	"github.com/parallax/parallax/tui/navigation"
	"github.com/parallax/parallax/tui/operate"
	"github.com/parallax/parallax/tui/welcome"
)

// features lists all that the workbench can do. Their order is that of the footer,
// and of two commands on one key the earlier is tried first.
func features(opts Options) []desk.Feature {
	return slices.Concat([]desk.Feature{
		conversation.Feature(),
		welcome.Feature(),
		consent.Feature(),
		operate.Feature(),
		evidence.Feature(),
		lanes.Feature(opts.Models),
	}, debugFeatures(opts), presentFeatures(opts), []desk.Feature{
		navigation.Feature(),
		appearance.Feature(),
		help.Feature(),
	})
}
