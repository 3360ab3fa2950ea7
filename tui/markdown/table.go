package markdown

import (
	"bytes"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/parallax/parallax/tui/look"
)

// maxColumns is the most columns that are drawn as a table. Short rows are filled up, so cost grows with rows times columns.
const maxColumns = 32

// narrowTables leaves a table with more than [maxColumns] as the paragraph that it was written as.
type narrowTables struct{ parser.ParagraphTransformer }

func (t narrowTables) Transform(paragraph *ast.Paragraph, reader text.Reader, context parser.Context) {
	for line := range bytes.Lines(paragraph.Lines().Value(reader.Source())) {
		if bytes.Count(line, []byte("|")) > maxColumns+1 {
			return
		}
	}
	t.ParagraphTransformer.Transform(paragraph, reader, context)
}

// table is as wide as its cells need. Where that is too wide they wrap, and where the columns are too many, so do the rows.
func (p page) table(n *gfm.Table, width int) []string {
	var rows [][]string
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, p.spans(cell, face{bold: row.Kind() == gfm.KindTableHeader}))
		}
		rows = append(rows, cells)
	}
	grid := table.New().Headers(rows[0]...).Rows(rows[1:]...).
		Border(lipgloss.NormalBorder()).BorderStyle(p.look.Rule).BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).
		StyleFunc(func(_, column int) lipgloss.Style {
			return lipgloss.NewStyle().Padding(0, 1).Align(position(n.Alignments[column]))
		})
	drawn := grid.String()
	if lipgloss.Width(drawn) > width {
		drawn = grid.Width(width).String()
	}
	return look.Break(drawn, width)
}

func position(alignment gfm.Alignment) lipgloss.Position {
	switch alignment {
	case gfm.AlignRight:
		return lipgloss.Right
	case gfm.AlignCenter:
		return lipgloss.Center
	default:
		return lipgloss.Left
	}
}
