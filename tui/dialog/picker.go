package dialog

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/look"
)

// maxRows is how many items a picker shows at once.
const maxRows = 14

// wideMeasure is the width of a wide picker where the screen has room.
const wideMeasure = 104

// Item is one row of a picker. Its text is plain, and may come from outside.
type Item struct {
	Label, Detail string
	// Aside stands at the right edge.
	Aside string
	// Value is for whoever made the picker.
	Value string
	// Current marks what is in effect, and Dim what cannot be had now.
	Current, Dim bool
}

// Choice is a key that closes a picker and acts on the chosen item.
type Choice struct {
	look.Hint
	Run func(Item) desk.Action
}

// Enter is the choice that most pickers have.
func Enter(does string, run func(Item) desk.Action) Choice {
	return Choice{look.Hint{Key: "enter", Does: does}, run}
}

// Picker chooses one of a list.
type Picker struct {
	Title string
	// Intro is plain text that stands above the list.
	Intro string
	// Items is asked on every frame, so the list may change while it is open. See [Fixed].
	Items func(query string) []Item
	// Prompt, if set, gives the picker a line to type in, and is its placeholder.
	Prompt  string
	Choices []Choice
	// Preview, if set, runs as the cursor comes to an item. The panes then keep their colours.
	Preview func(Item) desk.Action
	// Cancel runs if the picker is closed with no choice.
	Cancel desk.Action
	// Wide gives long labels more room.
	Wide bool
	// At is the index of the item under the cursor.
	At int

	query Input
	top   int
}

// Fixed gives a picker a list that does not change, narrowed to the labels that match what is typed.
func Fixed(items []Item) func(string) []Item {
	return func(query string) []Item { return Match(items, query) }
}

// Match keeps the items whose labels hold the letters of query in order, best first.
func Match(items []Item, query string) []Item {
	if query == "" {
		return items
	}
	labels := make([]string, len(items))
	for i, item := range items {
		labels[i] = item.Label
	}
	var matched []Item
	for _, m := range fuzzy.Find(query, labels) {
		matched = append(matched, items[m.Index])
	}
	return matched
}

// Named finds the item with a label, for a command that takes as its argument what a picker would offer.
func Named(items []Item, label string) (Item, error) {
	labels := make([]string, len(items))
	for i, item := range items {
		if labels[i] = item.Label; strings.EqualFold(item.Label, label) {
			return item, nil
		}
	}
	return Item{}, fmt.Errorf("%q is not one of: %s", label, strings.Join(labels, ", "))
}

// Update implements [desk.Dialog].
func (p *Picker) Update(msg tea.Msg) desk.Action {
	items, key := p.items(), Key(msg)
	if i := slices.IndexFunc(p.Choices, func(c Choice) bool { return c.Key == key }); i >= 0 && len(items) > 0 {
		return desk.Close(p.Choices[i].Run(items[p.At]))
	}
	switch typing := p.Prompt != ""; {
	case key == "esc":
		return desk.Close(p.Cancel)
	case key == "up", key == "ctrl+p", key == "k" && !typing:
		p.At = (p.At + len(items) - 1) % max(1, len(items))
	case key == "down", key == "ctrl+n", key == "j" && !typing:
		p.At = (p.At + 1) % max(1, len(items))
	case key == "pgup":
		p.At -= maxRows
	case key == "pgdown":
		p.At += maxRows
	case key == "tab" && typing && len(items) > 0:
		p.query.Set(items[p.At].Label + " ")
		p.At = 0
	case typing:
		p.query.Update(msg)
		p.At = 0
	}
	if items = p.items(); p.Preview != nil && len(items) > 0 {
		return p.Preview(items[p.At])
	}
	return nil
}

// items also keeps the cursor within them.
func (p *Picker) items() []Item {
	items := p.Items(p.query.Text())
	p.At = max(0, min(p.At, len(items)-1))
	return items
}

// View implements [desk.Dialog].
func (p *Picker) View(d *desk.Desk, width, height int) desk.Sheet {
	l, items := d.Look(), p.items()
	if !p.Wide {
		width = min(width, Measure)
	}
	width = min(width, wideMeasure)
	sheet := desk.Sheet{Title: p.Title, Clear: p.Preview != nil}
	if p.Intro != "" {
		sheet.Lines = append(look.Wrap(l.Muted.Render(inert.Line(p.Intro)), width), "")
	}
	rows := len(items)
	if p.Prompt != "" {
		var line string
		line, sheet.Cursor = p.query.View(l, p.Prompt, 2, len(sheet.Lines), width-2)
		sheet.Lines = append(sheet.Lines, l.Accent.Render("› ")+line, "")
		rows = max(rows, len(p.Items(""))) // The box keeps its size while the list narrows.
	}
	rows = max(1, min(rows, maxRows, height-len(sheet.Lines)))
	p.top = max(0, min(max(p.top, p.At-rows+1), p.At, len(items)-rows))
	lines := p.rows(l, items, rows, width)
	if len(items) == 0 {
		lines = []string{look.Fit(l.Muted.Render("  nothing to choose"), width)}
	}
	sheet.Lines = append(sheet.Lines, look.Fill(lines, rows)...)
	if len(items) > rows {
		sheet.Title += fmt.Sprintf(" · %d of %d", p.At+1, len(items))
	}
	for _, c := range p.Choices {
		sheet.Hints = append(sheet.Hints, c.Hint)
	}
	sheet.Hints = append(sheet.Hints, look.Hint{Key: "esc", Does: "close"})
	return sheet
}

func (p *Picker) rows(l *look.Look, items []Item, rows, width int) []string {
	shown := items[p.top:min(len(items), p.top+rows)]
	cells := make([][]string, len(shown))
	for i, item := range shown {
		label := inert.Line(item.Label)
		if item.Dim {
			label = l.Muted.Render(label)
		} else {
			label = l.Strong.Render(label)
		}
		if item.Current {
			label += l.Accent.Render(" ●")
		}
		cells[i] = []string{label, l.Muted.Render(inert.Line(item.Detail))}
	}
	limit := width * 2 / 5
	if p.Wide {
		limit = width * 3 / 5
	}
	lines := look.Table(cells, limit)
	for i, line := range lines {
		line = look.Spread(line, look.Cut(inert.Line(shown[i].Aside), width/3), width-3)
		if p.top+i == p.At {
			lines[i] = l.Selected(l.Accent.Render("▌ ")+line, width)
		} else {
			lines[i] = "  " + line
		}
	}
	return lines
}
