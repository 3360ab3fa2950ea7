// Package tui is the workbench's root model. It only routes: input to a dialog, a command or the composer,
// and events to the desk. What the workbench can do is in its features, each a package below this one.
package tui

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/themes"
	"github.com/parallax/parallax/tui/appearance"
	"github.com/parallax/parallax/tui/chrome"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/look"
	"github.com/parallax/parallax/tui/stage"
)

// Options set up a workbench.
type Options struct {
	// Session is nil for a read-only workbench, which shows what Feed or a feature gives it.
	Session *session.Session
	// Feed must be the session's Observe and OnHalt. It may be nil where there is no session.
	Feed *Feed
	Home string
	// Theme is nil to follow the terminal.
	Theme    *themes.Theme
	NoMouse  bool
	NoColour bool
	// Models lists the models that can be used here.
	Models func(context.Context) []model.Info
	// Bulk opens the throwaway session in which the access matrix is made.
	Bulk session.Options
	// Reopen, if set, lets the user go on in another session.
	Reopen desk.Reopen
	// Features are added for this run alone, and their keys come before all others.
	Features []desk.Feature
}

// Run shows the workbench until the user quits or ctx ends. It cancels whatever is still running then.
func Run(ctx context.Context, opts Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	root, err := New(ctx, opts)
	if err != nil {
		return err
	}
	// A signal ends ctx.
	program := []tea.ProgramOption{tea.WithContext(ctx), tea.WithoutSignalHandler()}
	if opts.NoColour { // Bubble Tea itself heeds NO_COLOR only where its value reads as true.
		program = append(program, tea.WithColorProfile(colorprofile.ASCII))
	}
	_, err = tea.NewProgram(root, program...).Run()
	if errors.Is(err, tea.ErrProgramPanic) {
		return errors.New("the workbench stopped on a fault of its own; please report it with the trace above")
	}
	if ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

// wheelLines is how far one step of the wheel scrolls.
const wheelLines = 3

type root struct {
	ctx     context.Context
	desk    *desk.Desk
	feed    *Feed
	frame   chrome.Frame
	ticking bool
}

// tick turns the spinner. It is the only clock, and runs only while a turn does.
type tick struct{}

// New makes the root model that [Run] shows.
func New(ctx context.Context, opts Options) (tea.Model, error) {
	d := desk.New(ctx, opts.Session, slices.Concat(opts.Features, features(opts)))
	d.Home, d.Mouse = opts.Home, !opts.NoMouse
	if opts.NoColour {
		d.Board.Look, d.Colourless = look.Colourless(), true
	} else if opts.Theme != nil {
		appearance.Choose(d, *opts.Theme)
	}
	r := &root{ctx: ctx, desk: d, feed: opts.Feed}
	if r.feed == nil {
		r.feed = NewFeed()
	}
	if d.Session == nil {
		return r, nil
	}
	r.feed.take() // Load reads those events, with the ones before them.
	r.feed.Halt(d.Session.Halted())
	return r, d.Load()
}

// Init starts the features, and with them the connections: the first frame does not wait for any.
func (r *root) Init() tea.Cmd {
	return tea.Batch(tea.RequestBackgroundColor, r.feed.wait(r.ctx), r.desk.Start())
}

func (r *root) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	// Events come first, so that whatever ends a piece of work finds the work's events on the board.
	events, halted := r.feed.take()
	r.desk.Halted = halted
	cmds := []tea.Cmd{r.desk.Add(events...), r.route(msg)}
	if r.frame.Layout(r.desk) {
		cmds = append(cmds, r.desk.PageBack())
	}
	if !r.ticking && r.desk.Busy() && r.desk.Top() == nil {
		r.ticking = true
		cmds = append(cmds, tea.Tick(chrome.Beat, func(time.Time) tea.Msg { return tick{} }))
	}
	return r, tea.Batch(cmds...)
}

func (r *root) View() tea.View { return r.frame.View(r.desk) }

func (r *root) route(msg tea.Msg) tea.Cmd {
	d := r.desk
	switch msg := msg.(type) {
	case desk.Action:
		return d.Run(msg)
	case fed:
		return r.feed.wait(r.ctx)
	case tick:
		r.ticking = false
		r.frame.Beats++
	case tea.WindowSizeMsg:
		r.frame.Size = image.Pt(msg.Width, msg.Height)
		// A frame that was on its way may have set the scrolling region to the old height, and the renderer leaves it so.
		return tea.Sequence(tea.Raw(ansi.SetTopBottomMargins(0, 0)), tea.ClearScreen)
	case tea.BackgroundColorMsg:
		appearance.Follow(d, msg.IsDark())
	case tea.KeyPressMsg:
		return r.key(msg)
	case tea.PasteMsg:
		return r.paste(msg)
	case tea.MouseWheelMsg:
		return r.wheel(msg)
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && d.Top() == nil {
			r.frame.Click(d, image.Pt(msg.X, msg.Y))
		}
	}
	return nil
}

func (r *root) key(key tea.KeyPressMsg) tea.Cmd {
	d := r.desk
	d.Note = desk.Note{}
	// A dialog takes every key but the terminal's own two.
	if name := key.String(); d.Top() == nil || name == "ctrl+c" || name == "ctrl+z" {
		if cmd, taken := d.Press(key); taken {
			return cmd
		}
	}
	if d.Top() != nil {
		return d.Tell(key)
	}
	if d.Stage.Focus() == stage.Composer {
		d.Composer.Press(key)
	}
	return nil
}

func (r *root) paste(msg tea.PasteMsg) tea.Cmd {
	d := r.desk
	if d.Top() != nil {
		return d.Tell(msg)
	}
	if d.Session != nil {
		d.Stage.SetFocus(stage.Composer)
		d.Composer.Paste(msg.Content)
	}
	return nil
}

func (r *root) wheel(msg tea.MouseWheelMsg) tea.Cmd {
	key, lines := tea.KeyDown, wheelLines
	if msg.Button == tea.MouseWheelUp {
		key, lines = tea.KeyUp, -wheelLines
	} else if msg.Button != tea.MouseWheelDown {
		return nil
	}
	if r.desk.Top() != nil {
		return r.desk.Tell(tea.KeyPressMsg{Code: key})
	}
	r.frame.Wheel(r.desk, image.Pt(msg.X, msg.Y), lines)
	return nil
}
