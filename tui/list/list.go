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

// List is a scroll position. The zero value follows the end of its source.
type List struct {
	top    position
	pinned bool
}

// Line is a line in view, and where it came from.
type Line struct {
	Text        string
	Item, Index int
}

// View gives the lines in view: at most height of them.
func (l *List) View(src Source, height int) []Line {
	at := l.settle(src, height)
	_, last := src.Range()
	lines := make([]Line, 0, max(0, height))
	for ; at.item <= last && len(lines) < height; at = (position{item: at.item + 1}) {
		all := src.Lines(at.item)
		for i := at.line; i < len(all) && len(lines) < height; i++ {
			lines = append(lines, Line{all[i], at.item, i})
		}
	}
	return lines
}

// Scroll moves down by n lines, or up where n is negative. On reaching the end, the list follows it again.
func (l *List) Scroll(src Source, height, n int) {
	l.top, l.pinned = move(src, l.settle(src, height), n), true
	l.settle(src, height)
}

// Show puts a line of an item at the top, or as near to it as the end allows.
func (l *List) Show(item, line int) { l.top, l.pinned = position{item, line}, true }

// Reveal scrolls as little as it must to bring lines from up to, but not including, to of an item into view.
func (l *List) Reveal(src Source, height, item, from, to int) {
	top, start := l.settle(src, height), position{item, from}
	lowest := move(src, position{item, to}, -height)
	switch {
	case start.before(top), start.before(lowest):
		l.Show(item, from)
	case top.before(lowest):
		l.Show(lowest.item, lowest.line)
	}
}

// Follow goes to the end, and stays there as items grow.
func (l *List) Follow() { l.pinned = false }

// Following reports whether the list is at its end.
func (l *List) Following() bool { return !l.pinned }

// NearStart reports whether less than a screenful lies above the view, which is the time to fetch older items.
func (l *List) NearStart(src Source, height int) bool {
	first, _ := src.Range()
	return move(src, l.settle(src, height), -height).item <= first
}

// settle gives the first line in view, and lets go of a position that leaves blank lines at the bottom.
func (l *List) settle(src Source, height int) position {
	first, last := src.Range()
	if l.pinned {
		if l.top.item < first {
			l.top = position{item: first}
		}
		if l.top = move(src, l.top, 0); move(src, l.top, height).item <= last {
			return l.top
		}
		l.pinned = false
	}
	return move(src, position{item: last + 1}, -height)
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
