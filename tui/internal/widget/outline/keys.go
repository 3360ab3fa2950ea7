package outline

import (
	"slices"

	"github.com/parallax/parallax/tui/internal/widget/dialog"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// Keys gives the keys that fold and move.
func (o *Outline) Keys() []workbench.Binding {
	return append([]workbench.Binding{
		{Keys: []string{"enter", "space"}, Help: "fold or unfold", Hint: "fold", Run: func(string) workbench.Action {
			o.fold(!o.shown[o.at].Open)
			return nil
		}},
		dialog.Sideways("fold or go to the parent, and unfold", "", func(way int) workbench.Action {
			if p := o.shown[o.at]; way > 0 || p.Open {
				o.fold(way > 0)
			} else if p.parent >= 0 {
				o.at, o.line = p.parent, 0
			}
			return nil
		}),
	}, dialog.Moving("", false, o.window.Height, func(lines int) workbench.Action {
		o.move(lines)
		return nil
	})...)
}

// fold opens or closes the node under the cursor. Opening also brings the start of its contents into view.
func (o *Outline) fold(open bool) {
	n := o.shown[o.at].Node
	if n.load == nil {
		return
	}
	n.Open = open
	o.flatten()
	o.at = slices.IndexFunc(o.shown, func(p placed) bool { return p.Node == n })
	if open {
		o.window.Reveal(o.at, 0, min(o.window.Height, o.height(o.at)))
	}
}

// height counts the lines of an item and its descendants, up to about a screenful.
func (o *Outline) height(item int) int {
	lines := 1
	for i := item + 1; i < len(o.shown) && o.shown[i].depth > o.shown[item].depth && lines < o.window.Height; i++ {
		lines += o.Span(i)
	}
	return lines
}

func (o *Outline) move(n int) {
	switch n {
	case -dialog.Far:
		o.at, o.line = 0, 0
		return
	case dialog.Far:
		o.at = len(o.shown) - 1
		o.line = o.Span(o.at) - 1
		return
	}
	for ; n > 0; n-- {
		if o.line < o.Span(o.at)-1 {
			o.line++
		} else if o.at < len(o.shown)-1 {
			o.at, o.line = o.at+1, 0
			if o.shown[o.at].Node == nil {
				o.at++
			}
		}
	}
	for ; n < 0; n++ {
		if o.line > 0 {
			o.line--
		} else if o.at > 0 {
			o.at--
			if o.shown[o.at].Node == nil {
				o.at--
			}
			o.line = o.Span(o.at) - 1
		}
	}
}
