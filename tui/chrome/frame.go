// Package chrome draws the whole screen: the header, the banners, the composer and the footer around the panes,
// and a dialog over them.
package chrome

import (
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/look"
	"github.com/parallax/parallax/tui/stage"
)

const (
	// margin is the blank column on each side of the screen.
	margin = 1
	// roomy is the height from which blank lines set the header and the composer apart.
	roomy = 30
	// composerLines is how tall the composer grows before it scrolls.
	composerLines = 6
	// minWidth and minHeight are the smallest screen that is drawn.
	minWidth, minHeight = 40, 12
)

// Frame is the screen's layout.
type Frame struct {
	Size image.Point

	// above and below are the lines around the stage, and composer is where the composer begins in below.
	above, below []string
	composer     int
	// panel stands between above and the stage, and under any dialog.
	panel []string
}

func (f *Frame) width() int { return f.Size.X - 2*margin }

func (f *Frame) stageHeight() int { return max(4, f.Size.Y-f.stageTop()-len(f.below)) }

func (f *Frame) stageTop() int { return len(f.above) + len(f.panel) }

func (f *Frame) fits() bool { return f.Size.X >= minWidth && f.Size.Y >= minHeight }

// Layout shares out the screen, and reports whether it is large enough to draw on. It must follow every change.
func (f *Frame) Layout(d *desk.Desk) bool {
	if !f.fits() {
		return false
	}
	width := f.width()
	var space []string
	if f.Size.Y >= roomy {
		space = []string{""}
	}
	f.above = slices.Concat([]string{header(d, width)}, banner(d, width), space)
	f.below = slices.Concat(space, caption(d, width), note(d, width))
	if f.composer = len(f.below); d.Session != nil {
		d.Composer.Resize(width, composerLines)
		f.below = append(f.below, d.Composer.View(d.Look(), placeholder(d), d.Stage.Focus() == stage.Composer, width)...)
	}
	f.below = append(f.below, footer(d, width))
	if f.panel = nil; d.Panel != nil {
		f.panel = append(d.Panel(width, f.stageHeight()/3), space...)
	}
	d.Stage.Layout(width, f.stageHeight())
	return true
}

// Click gives the focus to whatever is at a cell.
func (f *Frame) Click(d *desk.Desk, at image.Point) {
	if at.Y >= f.stageTop()+f.stageHeight()+f.composer && d.Session != nil {
		d.Stage.SetFocus(stage.Composer)
	} else {
		d.Stage.Click(f.onStage(at))
	}
}

// Wheel scrolls the pane at a cell.
func (f *Frame) Wheel(d *desk.Desk, at image.Point, lines int) { d.Stage.Wheel(f.onStage(at), lines) }

func (f *Frame) onStage(at image.Point) image.Point { return at.Sub(image.Pt(margin, f.stageTop())) }

// View draws the screen.
func (f *Frame) View(d *desk.Desk) tea.View {
	view := tea.View{AltScreen: true, WindowTitle: "parallax"}
	if d.Mouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	if theme := d.Look().Theme; d.Chosen {
		view.BackgroundColor, view.ForegroundColor = look.Colour(theme.Background), look.Colour(theme.Text)
	}
	if !f.fits() {
		if f.Size.X > 0 {
			view.Content = strings.Join(look.Wrap("Make the window larger.", f.Size.X), "\n")
		}
		return view
	}
	var lines []string
	if d.Top() != nil {
		lines, view.Cursor = f.dialog(d)
	} else if lines = f.panes(d); d.Stage.Focus() == stage.Composer {
		view.Cursor = d.Composer.Cursor()
		view.Cursor.Y += f.stageTop() + f.stageHeight() + f.composer
	}
	if view.Cursor != nil {
		view.Cursor.X += margin
	}
	view.Content = strings.Join(look.Indent(strings.Repeat(" ", margin), lines), "\n")
	return view
}

func (f *Frame) panes(d *desk.Desk) []string {
	return look.Fill(slices.Concat(f.above, f.panel, d.Stage.View(), f.below), f.Size.Y)
}
