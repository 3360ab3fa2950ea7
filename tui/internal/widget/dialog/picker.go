package dialog

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/tui/internal/widget/style"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// maxRows is how many items a picker shows at once.
const maxRows = 14

// wideWidth is the width of a wide picker where the screen has room.
const wideWidth = 104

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
	// Key, Help and Hint are as in a [workbench.Binding].
	Key, Help, Hint string
	Run             func(Item) workbench.Action
}

// Enter is the choice that most pickers have.
func Enter(hint string, run func(Item) workbench.Action) Choice {
	return Choice{Key: "enter", Help: hint, Hint: hint, Run: run}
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
	// Default, if set, is what the choices act on until the user types or moves. No row is marked meanwhile, so Prompt should name it.
	Default *Item
	// Preview, if set, runs as the cursor comes to an item. The panes then keep their colours.
	Preview func(Item) workbench.Action
	// Cancel runs if the picker is closed with no choice.
	Cancel workbench.Action
	// Letters keeps the one-letter keys working in a picker that has a Prompt. Such a key is typed instead
	// if it continues the query or begins a label, unless the cursor has been moved since the last typing.
	Letters bool
	// Wide gives long labels more room. Tall keeps room for a full list, where the items come only as the user types.
	Wide, Tall bool
	Cursor

	query Input
	moved bool
}

// Keys implements [workbench.Dialog].
func (p *Picker) Keys() (keys []workbench.Binding) {
	items, typing := p.items(), p.Prompt != ""
	for _, c := range p.Choices {
		keys = append(keys, workbench.Binding{Keys: []string{c.Key}, Help: c.Help, Hint: c.Hint, Off: len(items) == 0, Run: func(string) workbench.Action {
			if p.onDefault() {
				return workbench.Close(c.Run(*p.Default))
			}
			return workbench.Close(c.Run(items[p.At]))
		}})
	}
	keys = append(keys, Moving("", typing && !p.Letters, p.rows, func(by int) workbench.Action {
		if p.onDefault() {
			by-- // The cursor is on the prompt, above the first row.
		}
		p.Move(by, len(items))
		p.moved = true
		if p.Preview == nil || len(items) == 0 {
			return nil
		}
		return p.Preview(items[p.At])
	})...)
	if typing {
		keys = append(keys, workbench.Binding{Keys: []string{"tab"}, Help: "type the chosen line", Off: len(items) == 0, Run: func(string) workbench.Action {
			p.query.Set(items[p.At].Label + " ")
			p.At = 0
			return nil
		}})
	}
	if p.Letters && !p.moved {
		for i := range keys {
			keys[i].Keys = slices.DeleteFunc(slices.Clone(keys[i].Keys), func(key string) bool { return p.types(key, items) })
			keys[i].Off = keys[i].Off || len(keys[i].Keys) == 0
		}
	}
	return append(keys, Closing("close", p.Cancel))
}

func (p *Picker) onDefault() bool { return p.Default != nil && !p.moved && p.query.Text() == "" }

// types reports whether a key is a character that continues the query, or begins a label.
func (p *Picker) types(key string, items []Item) bool {
	begins := func(item Item) bool { return strings.HasPrefix(strings.ToLower(item.Label), strings.ToLower(key)) }
	return (len(key) == 1 || key == "space") && (p.query.Text() != "" || slices.ContainsFunc(items, begins))
}

// Type implements [workbench.TextInput].
func (p *Picker) Type(msg tea.Msg) workbench.Action {
	if p.Prompt != "" {
		p.query.Update(msg)
		p.At, p.moved = 0, false
	}
	return nil
}

// items also keeps the cursor within them.
func (p *Picker) items() []Item {
	if p.Items == nil {
		return nil
	}
	items := p.Items(p.query.Text())
	p.Move(0, len(items))
	return items
}

// View implements [workbench.Dialog].
func (p *Picker) View(wb *workbench.Workbench, width, height int) workbench.Sheet {
	st, items := wb.Styles(), p.items()
	if !p.Wide {
		width = min(width, Width)
	}
	width = min(width, wideWidth)
	sheet := workbench.Sheet{Title: p.Title, Clear: p.Preview != nil}
	if p.Intro != "" {
		sheet.Lines = append(style.Wrap(st.Muted.Render(sanitize.Line(p.Intro)), width), "")
	}
	rows := len(items)
	if p.Prompt != "" {
		var line string
		line, sheet.Cursor = p.query.View(st, p.Prompt, 2, len(sheet.Lines), width-2)
		sheet.Lines = append(sheet.Lines, st.Accent.Render("› ")+line, "")
		rows = max(rows, len(p.Items(""))) // The box keeps its size while the list narrows.
	}
	if p.Tall {
		rows = maxRows
	}
	rows = max(1, min(rows, maxRows, height-len(sheet.Lines)))
	from, to := p.Window(len(items), rows)
	marked := p.At - from
	if p.onDefault() {
		marked = -1
	}
	lines := p.draw(st, items[from:to], marked, width)
	if len(items) == 0 {
		lines = []string{style.Fit(st.Muted.Render("  "+p.whyEmpty()), width)}
	}
	sheet.Lines = append(sheet.Lines, style.Fill(lines, rows)...)
	if len(items) > rows {
		sheet.Title += fmt.Sprintf(" · %d of %d", p.At+1, len(items))
	}
	return sheet
}

func (p *Picker) whyEmpty() string {
	switch {
	case p.query.Text() != "":
		return "no match"
	case p.Tall:
		return ""
	default:
		return "nothing to choose"
	}
}

func (p *Picker) draw(st *style.Styles, shown []Item, chosen, width int) []string {
	cells := make([][]string, len(shown))
	for i, item := range shown {
		label := sanitize.Line(item.Label)
		if item.Dim {
			label = st.Muted.Render(label)
		} else {
			label = st.Strong.Render(label)
		}
		if item.Current {
			label += st.Accent.Render(" ●")
		}
		cells[i] = []string{label, st.Muted.Render(sanitize.Line(item.Detail))}
	}
	limit := width * 2 / 5
	if p.Wide {
		limit = width * 3 / 5
	}
	lines := style.Table(cells, limit)
	for i, line := range lines {
		line = style.Spread(line, style.Cut(sanitize.Line(shown[i].Aside), width*2/5), width-3)
		lines[i] = style.Fit(st.Row(line, i == chosen, width), width)
	}
	return lines
}
