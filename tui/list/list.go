// Package list is a window on a long run of items. It draws only those in view, so a frame costs the same however many there are.
package list

// Source supplies a list's items. An item keeps its number for good, so that older ones can be added in front.
type Source interface {
	// Range gives the numbers of the first and the last item. With no items, last is below first.
	Range() (first, last int)
	// Lines draws an item, in any number of lines or none. It is called on every frame: see [Cache].
	Lines(item int) []string
}

// position is a line of an item.
type position struct{ item, line int }

// Window is a size and a scroll position on a source. At first it follows the source's end.
type Window struct {
	Source        Source
	Width, Height int

	top    position
	pinned bool
}

// Line is a line in view, and where it came from.
type Line struct {
	Text        string
	Item, Index int
}

// Texts gives the text of each line.
func Texts(lines []Line) []string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	return texts
}

// Visible gives the lines in view: at most Height of them.
func (w *Window) Visible() []Line {
	at := w.settle()
	_, last := w.Source.Range()
	lines := make([]Line, 0, max(0, w.Height))
	for ; at.item <= last && len(lines) < w.Height; at = (position{item: at.item + 1}) {
		all := w.Source.Lines(at.item)
		for i := at.line; i < len(all) && len(lines) < w.Height; i++ {
			lines = append(lines, Line{all[i], at.item, i})
		}
	}
	return lines
}

// Scroll moves down by n lines, or up where n is negative. On reaching the end, the window follows it again.
func (w *Window) Scroll(n int) {
	w.top, w.pinned = move(w.Source, w.settle(), n), true
	w.settle()
}

// Show puts a line of an item at the top, or as near to it as the end allows.
func (w *Window) Show(item, line int) { w.top, w.pinned = position{item, line}, true }

// Reveal scrolls as little as it must to bring lines from up to, but not including, to of an item into view.
func (w *Window) Reveal(item, from, to int) {
	top, start := w.settle(), position{item, from}
	lowest := move(w.Source, position{item, to}, -w.Height)
	switch {
	case start.before(top), start.before(lowest):
		w.Show(item, from)
	case top.before(lowest):
		w.Show(lowest.item, lowest.line)
	}
}

// Follow goes to the end, and stays there as items grow.
func (w *Window) Follow() { w.pinned = false }

// Following reports whether the window is at its end.
func (w *Window) Following() bool { return !w.pinned }

// NearStart reports whether less than a screenful lies above the view, which is the time to fetch older items.
func (w *Window) NearStart() bool {
	first, _ := w.Source.Range()
	return move(w.Source, w.settle(), -w.Height).item <= first
}

// settle gives the first line in view, and lets go of a position that leaves blank lines at the bottom.
func (w *Window) settle() position {
	first, last := w.Source.Range()
	if w.pinned {
		if w.top.item < first {
			w.top = position{item: first}
		}
		if w.top = move(w.Source, w.top, 0); move(w.Source, w.top, w.Height).item <= last {
			return w.top
		}
		w.pinned = false
	}
	return move(w.Source, position{item: last + 1}, -w.Height)
}

// move steps n lines from p. It stops at the first line, and just past the last item.
func move(src Source, p position, n int) position {
	first, last := src.Range()
	p.item = min(p.item, last+1)
	for p.line += n; p.line < 0; p.line += len(src.Lines(p.item)) {
		if p.item <= first {
			return position{item: first}
		}
		p.item--
	}
	for ; p.item <= last; p.item++ {
		height := len(src.Lines(p.item))
		if p.line < height {
			return p
		}
		p.line -= height
	}
	return position{item: last + 1}
}

func (p position) before(q position) bool {
	return p.item < q.item || p.item == q.item && p.line < q.line
}
