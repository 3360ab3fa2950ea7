package markdown

import (
	"errors"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Unicode sets these code points aside for a program's internal use. Any in the input are replaced.
const (
	// Glamour decodes character references, so that &#27; would become a live escape, and it drops backslashes
	// even in code. These stand in for the two characters while it draws.
	ampersand, backslash = "\ufdd0", "\ufdd1"
	// codeMark stands on a line of its own before and after each block of code, for [wrap] to find.
	codeMark = "\ufdd2"
)

var (
	dropReserved = strings.NewReplacer(ampersand, "\ufffd", backslash, "\ufffd", codeMark, "\ufffd", "\t", "    ")
	mask         = strings.NewReplacer("&", ampersand, `\`, backslash)
	unmask       = strings.NewReplacer(ampersand, "&", backslash, `\`)

	// cellBreak is the only way to begin a new line in a table cell.
	cellBreak = regexp.MustCompile(`(?i) *<br ?/?> *`)
)

// maxDepth limits nesting, because Glamour draws a block again for each block around it.
const maxDepth = 40

// document is parsed Markdown that is ready for Glamour. Its nodes hold offsets into source.
type document struct {
	root   ast.Node
	source []byte
	tables []ast.Node
	// listIndent is how far a nested list is indented. Glamour has one such width, so it is that of the widest marker with a list under it.
	listIndent int
}

func parse(source string) (*document, error) {
	d := &document{source: []byte(dropReserved.Replace(source))}
	d.root = grammar().Parse(text.NewReader(d.source))
	return d, d.prepare(d.root, position{})
}

// position is what a node's ancestors mean for it.
type position struct {
	depth int
	// indent lines a list item's later lines up with its first.
	indent string
	inCell bool
}

// prepare masks the text under a node, and makes its line breaks explicit.
func (d *document) prepare(node ast.Node, at position) error {
	at.depth++
	if at.depth > maxDepth {
		return errors.New("nested too deeply")
	}
	switch n := node.(type) {
	case *ast.Text:
		d.maskText(n, at)
	case *ast.FencedCodeBlock:
		if n.Info == nil { // Chroma would guess a language, and colour a quoted message as code.
			n.Info = d.newText("text")
		}
	case *ast.List:
		d.listIndent = max(d.listIndent, len(at.indent))
		at.indent = "  "
		if n.IsOrdered() {
			at.indent = "   "
		}
	case *ast.Blockquote:
		at.indent = ""
	case *gfm.Table:
		d.tables = append(d.tables, n)
	case *gfm.TableRow:
		at.inCell = true
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if err := d.prepare(child, at); err != nil {
			return err
		}
		// Glamour runs the paragraphs of a list item together.
		isProse := child.Kind() == ast.KindParagraph || child.Kind() == ast.KindTextBlock
		if isProse && node.Kind() == ast.KindListItem && child.PreviousSibling() != nil && child.HasChildren() {
			child.InsertBefore(child, child.FirstChild(), d.newText("\n"+at.indent))
		}
	}
	return nil
}

func (d *document) maskText(n *ast.Text, at position) {
	value := n.Value(d.source)
	if !n.IsRaw() {
		if at.inCell {
			value = cellBreak.ReplaceAll(value, []byte("\n"))
		}
		value = util.UnescapePunctuations(value)
	}
	masked := mask.Replace(string(value))
	if n.SoftLineBreak() || n.HardLineBreak() {
		masked += "\n" + at.indent
	}
	n.Segment = d.newText(masked).Segment
	n.SetSoftLineBreak(false)
	n.SetHardLineBreak(false)
}

// newText makes a node for text that is already masked.
func (d *document) newText(masked string) *ast.Text {
	start := len(d.source)
	d.source = append(d.source, masked...)
	return ast.NewTextSegment(text.NewSegment(start, len(d.source)))
}

// tablesToRecords replaces each row of a table with a paragraph, in which each cell follows its header on a line of its own.
func (d *document) tablesToRecords() {
	for _, table := range d.tables {
		var headers []string
		for cell := table.FirstChild().FirstChild(); cell != nil; cell = cell.NextSibling() {
			headers = append(headers, d.plain(cell))
		}
		parent := table.Parent()
		if table.ChildCount() == 1 {
			parent.InsertBefore(parent, table, d.newText("\n"+strings.Join(headers, ", ")+"\n"))
		}
		for row := table.FirstChild().NextSibling(); row != nil; row = row.NextSibling() {
			parent.InsertBefore(parent, table, d.record(headers, row))
		}
		parent.RemoveChild(parent, table)
	}
}

func (d *document) record(headers []string, row ast.Node) ast.Node {
	record, cell := ast.NewTextBlock(), row.FirstChild()
	for _, header := range headers {
		label := ast.NewEmphasis(2)
		label.AppendChild(label, d.newText("\n"+header+": "))
		record.AppendChild(record, label)
		for cell.HasChildren() {
			record.AppendChild(record, cell.FirstChild())
		}
		cell = cell.NextSibling()
	}
	record.AppendChild(record, d.newText("\n"))
	return record
}

// plain gives the text under a node, without its formatting.
func (d *document) plain(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Text:
		return string(n.Value(d.source))
	case *ast.AutoLink:
		return mask.Replace(string(n.Label(d.source)))
	}
	var out strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		out.WriteString(d.plain(child))
	}
	return out.String()
}
