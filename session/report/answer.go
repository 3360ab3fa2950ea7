package report

import (
	"html/template"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/parallax/parallax/session/sanitize"
)

// answerGrammar is Markdown without HTML, links and images, which therefore stay text. The numbers are Goldmark's own priorities.
var answerGrammar = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
				util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewATXHeadingParser(), 600),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewParagraphParser(), 1000)),
			parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewEmphasisParser(), 500)))),
		goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(html.WithHardWraps()))
})

// maxTableCells bounds the cells that an answer's tables could have, since short rows are padded.
const maxTableCells = 100_000

// renderAnswer gives a model's Markdown as HTML on one line. It reports false for a text that has no formatting, or is too large.
func renderAnswer(answer string) (string, bool) {
	if len(answer) > MaxBlock || strings.Count(answer, "|")*strings.Count(answer, "\n") > maxTableCells {
		return "", false
	}
	source, formatted := []byte(sanitize.Text(answer)), false
	document := answerGrammar().Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) { // The visitor never fails.
		if heading, ok := node.(*ast.Heading); ok {
			heading.Level = 6 // It must not pass for one of the page's own.
		}
		kind := node.Kind()
		formatted = formatted || kind != ast.KindDocument && kind != ast.KindParagraph && kind != ast.KindText
		return ast.WalkContinue, nil
	})
	if !formatted {
		return "", false
	}
	var out strings.Builder
	_ = answerGrammar().Renderer().Render(&out, source, document) // Writing to memory never fails.
	// A numeric entity may have become a control character.
	return oneLine.Replace(strings.TrimSpace(sanitize.Text(out.String()))), true
}

// oneLine takes the line breaks out of HTML, which in a Markdown file a blank line would end.
var oneLine = strings.NewReplacer(">\n<", "><", "<br>\n", "<br>", "\n", "&#10;")

func answerHTML(answer string) template.HTML {
	if rendered, ok := renderAnswer(answer); ok {
		return template.HTML(rendered)
	}
	return template.HTML(`<p class="lines">` + template.HTMLEscapeString(sanitize.Text(answer)) + "</p>")
}

func answerMarkdown(answer string) string {
	if rendered, ok := renderAnswer(answer); ok {
		return "<blockquote>" + rendered + "</blockquote>\n"
	}
	return sanitize.Quote(answer)
}
