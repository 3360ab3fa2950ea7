// Package outline shows text and JSON as a tree that folds. A node's children are made when it is first opened,
// and only the lines in view are drawn, so a frame costs the same however large the value is.
package outline

import (
	"strings"

	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/pane/board"
	"github.com/parallax/parallax/tui/internal/widget/list"
	"github.com/parallax/parallax/tui/internal/widget/style"
)

const (
	// gutter is the room for the cursor's mark.
	gutter = 2
	// maxUnfolded is the depth from which nodes start folded.
	maxUnfolded = 8
)

// Outline is a tree with a cursor on one of its lines.
type Outline struct {
	board *board.Board
	roots []*Node
	// shown is the nodes that no fold hides, in order.
	shown    []placed
	at, line int
	window   list.Window
	drawn    list.Cache[key, []string]
}

// placed is a node in its place. One with no node is the blank line between two sections.
type placed struct {
	*Node
	depth int
	// parent is an index into shown, or -1.
	parent int
}

type key struct {
	node   *Node
	open   bool
	width  int
	styles *style.Styles
}

// New makes an outline of one or more sections, with the cursor on the first.
func New(b *board.Board, sections ...*Node) *Outline {
	o := &Outline{board: b, roots: sections}
	o.window = list.Window{Source: o, Width: 80, Height: 1}
	o.flatten()
	o.window.Show(0, 0)
	return o
}

// Append adds sections at the end.
func (o *Outline) Append(sections ...*Node) {
	o.roots = append(o.roots, sections...)
	o.flatten()
}

func (o *Outline) flatten() {
	o.shown = o.shown[:0]
	for i, root := range o.roots {
		if i > 0 && (root.Open || o.roots[i-1].Open) {
			o.shown = append(o.shown, placed{})
		}
		o.place(root, 0, -1)
	}
}

func (o *Outline) place(n *Node, depth, parent int) {
	index := len(o.shown)
	o.shown = append(o.shown, placed{n, depth, parent})
	if !n.Open {
		return
	}
	if n.children == nil {
		n.children = n.load()
		for _, child := range n.children {
			child.Open = child.Open && depth+1 < maxUnfolded
		}
	}
	for _, child := range n.children {
		o.place(child, depth+1, index)
	}
}

// Range implements [list.Source].
func (o *Outline) Range() (first, last int) { return 0, len(o.shown) - 1 }

// Span implements [list.Source].
func (o *Outline) Span(item int) int { return len(o.lines(item)) }

func (o *Outline) lines(item int) []string {
	p := o.shown[item]
	if p.Node == nil {
		return []string{""}
	}
	return o.drawn.Get(key{p.Node, p.Open, o.window.Width, o.board.Styles}, func() []string {
		indent := min(2*p.depth, o.window.Width/3)
		return style.Indent(strings.Repeat(" ", indent), o.draw(p.Node, o.window.Width-indent))
	})
}

func (o *Outline) draw(n *Node, width int) []string {
	if n.block != "" {
		return style.Indent("  ", o.drawBlock(n, width-2))
	}
	lead := style.Cut(o.board.Paint(n.lead...), width*2/3)
	switch {
	case n.load == nil:
		return style.Hang("  "+lead, o.board.Paint(n.body...), width)
	case n.Open:
		return []string{style.Cut(o.board.Styles.Muted.Render("▾ ")+lead+o.board.Paint(n.body...), width)}
	default:
		return []string{style.Cut(o.board.Styles.Accent.Render("▸ ")+lead+o.board.Paint(n.folded...), width)}
	}
}

// DiffLine gives a line of a unified diff the tone of its first character.
func DiffLine(line string) trace.Part {
	tones := map[string]trace.Tone{"+": trace.Good, "-": trace.Bad, "@": trace.Muted}
	return trace.Part{Tone: tones[line[:min(1, len(line))]], Text: line}
}

func (o *Outline) drawBlock(n *Node, width int) (lines []string) {
	for line := range strings.Lines(sanitize.Text(n.block)) {
		line = strings.TrimSuffix(line, "\n")
		if n.diff {
			line = o.board.Paint(DiffLine(line))
		}
		lines = append(lines, style.Wrap(line, width)...)
	}
	return lines
}

// View gives the lines in view.
func (o *Outline) View(width, height int) []string {
	o.window.Width, o.window.Height = width-gutter, max(1, height)
	o.line = min(o.line, o.Span(o.at)-1)
	o.window.Reveal(o.at, o.line, o.line+1)
	visible := o.window.Visible()
	lines, st := o.window.Texts(o.lines), o.board.Styles
	for i, line := range visible {
		lines[i] = st.Row(lines[i], line.Item == o.at && line.Index == o.line, width)
	}
	// A window that shows the end follows it, and would jump when a node is opened.
	o.window.Show(visible[0].Item, visible[0].Index)
	return lines
}

// More reports whether the last view left out lines below it.
func (o *Outline) More() bool {
	visible := o.window.Visible()
	end := visible[len(visible)-1]
	o.window.Show(visible[0].Item, visible[0].Index)
	return end.Item < len(o.shown)-1 || end.Index < o.Span(end.Item)-1
}

// Selected names the value under the cursor, and gives its sanitized text.
func (o *Outline) Selected() (name, text string) {
	p := o.shown[o.at]
	for p.source == nil {
		p = o.shown[p.parent]
	}
	return p.name, p.source()
}
