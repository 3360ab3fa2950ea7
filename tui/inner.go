package tui

import (
	"context"
	"io"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/feature/replay"
)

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
