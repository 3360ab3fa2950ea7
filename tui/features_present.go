package tui

import (
	"context"
	"io"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/tui/cases"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/grid"
	"github.com/parallax/parallax/tui/reload"
	"github.com/parallax/parallax/tui/replay"
	"github.com/parallax/parallax/tui/sessions"
	"github.com/parallax/parallax/tui/tiers"
	"github.com/parallax/parallax/tui/topology"
)

// presentFeatures are the ways to set a workspace up, and to show it to others.
func presentFeatures(opts Options) []desk.Feature {
	return []desk.Feature{
		tiers.Feature(opts.Reopen),
		reload.Feature(),
		grid.Feature(opts.Bulk),
		cases.Feature(view),
		sessions.Feature(opts.Reopen, view),
		topology.Feature(),
	}
}

// Commands lists what every workbench with a session can do.
func Commands() (commands []desk.Command) {
	for _, f := range features(Options{}) {
		commands = append(commands, f.Commands...)
	}
	return commands
}

// view lends the terminal to a read-only workbench, as it would to an editor. It is a [replay.Viewer].
func view(recording replay.Recording) desk.Action {
	return func(d *desk.Desk) tea.Cmd {
		opts := Options{
			Home: d.Home, Theme: d.ChosenTheme(), NoMouse: !d.Mouse, NoColour: d.Colourless, Features: []desk.Feature{replay.Feature(recording)},
		}
		return d.Go(func(ctx context.Context) (desk.Action, error) {
			return func(*desk.Desk) tea.Cmd {
				return tea.Exec(inner(func() error { return show(ctx, opts) }), func(err error) tea.Msg {
					if err == nil {
						return nil
					}
					return desk.Saying(err.Error())
				})
			}, nil
		})
	}
}

// inner is a [tea.ExecCommand] that runs in this process, on its standard streams.
type inner func() error

func (run inner) Run() error      { return run() }
func (inner) SetStdin(io.Reader)  {}
func (inner) SetStdout(io.Writer) {}
func (inner) SetStderr(io.Writer) {}
