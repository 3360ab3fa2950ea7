package transcript

import (
	"html/template"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/session/trace"
)

// Table is a grid of short texts that can be drawn in each format. Every row is as long as the header.
type Table struct {
	Header []string
	Rows   [][]trace.Part
}

// Lines gives the header and the rows, padded into columns for a terminal.
func (t Table) Lines() []trace.Line {
	header := make([]trace.Part, len(t.Header))
	for i, name := range t.Header {
		header[i] = trace.Part{Tone: trace.Strong, Text: name}
	}
	rows := append([][]trace.Part{header}, t.Rows...)
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(inert.Line(cell.Text)))
		}
	}
	lines := make([]trace.Line, len(rows))
	for n, row := range rows {
		for i, cell := range row {
			cell.Text = inert.Line(cell.Text)
			if i < len(row)-1 {
				cell.Text += strings.Repeat(" ", widths[i]+2-ansi.StringWidth(cell.Text))
			}
			lines[n] = append(lines[n], cell)
		}
	}
	return lines
}

// String draws the table as uncoloured text.
func (t Table) String() string {
	var out strings.Builder
	for _, line := range t.Lines() {
		out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return out.String()
}

// Markdown draws the table for GitHub.
func (t Table) Markdown() string {
	var m markdown
	m.header(t.Header...)
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = inert.Escape(cell.Text)
		}
		m.cells(cells...)
	}
	return m.String()
}

// HTML draws the table for a [Page].
func (t Table) HTML() template.HTML { return fragment("table", t) }
