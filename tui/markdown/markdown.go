// Package markdown draws a model's Markdown with Glamour, cheaply enough to do so on every piece of a stream.
//
// Text is cut at safe points, even inside a long fence, list or table, and each piece is drawn once and remembered.
// As an answer grows only its last piece is drawn again, and the finished answer looks as it did while it streamed.
package markdown

import (
	"html"
	"regexp"
	"strings"

	glamour "charm.land/glamour/v2/ansi"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/tui/list"
	"github.com/parallax/parallax/tui/look"
)

// maxPiece is the size, in bytes, past which a piece with no safe point in it is shown as plain text.
const maxPiece = 16 << 10

// Renderer draws Markdown. The zero value is ready.
type Renderer struct {
	drawn list.Cache[key, []string]
}

type key struct {
	piece
	look  *look.Look
	width int
}

// Render draws text in lines of at most width. Nothing in text can act on the terminal.
func (r *Renderer) Render(l *look.Look, text string, width int) []string {
	var lines []string
	for _, p := range split(text) {
		if len(lines) > 0 && !p.joined {
			lines = append(lines, "")
		}
		lines = append(lines, r.drawn.Get(key{p, l, width}, func() []string { return draw(l, p.lead+p.text, width) })...)
	}
	return lines
}

var (
	entity = regexp.MustCompile(`&#?[0-9A-Za-z]+;?`)
	// hyperlink would let a link's text hide where it leads. Glamour prints the address too, and that stays.
	hyperlink = regexp.MustCompile("\x1b]8;[^\a\x1b]*(\a|\x1b\\\\)")
)

func draw(l *look.Look, source string, width int) []string {
	source = inert.Text(source)
	var out strings.Builder
	if len(source) > maxPiece || converter(l, width).Convert([]byte(disarm(source)), &out) != nil {
		return look.Wrap(strings.TrimRight(source, "\n"), width)
	}
	var lines []string
	blanks := 0
	for line := range strings.SplitSeq(hyperlink.ReplaceAllString(out.String(), ""), "\n") {
		visible := strings.TrimRight(ansi.Strip(line), " ")
		if visible == "" {
			blanks++
			continue
		}
		if len(lines) > 0 {
			lines = append(lines, make([]string, blanks)...)
		}
		blanks = 0
		// Glamour pads each line to the full width, and leaves a word that is too long unbroken.
		lines = append(lines, look.Wrap(ansi.Truncate(line, look.Width(visible), "")+ansi.ResetStyle, width)...)
	}
	return lines
}

// disarm spells out the entities that Glamour would decode into control characters, such as &#27;.
func disarm(source string) string {
	source = strings.ReplaceAll(source, "\t", "    ")
	return entity.ReplaceAllStringFunc(source, func(written string) string {
		if meant := html.UnescapeString(written); strings.ContainsFunc(meant, inert.Active) {
			return inert.Text(meant)
		}
		return written
	})
}

// converter is Glamour behind a parser that knows neither HTML nor link definitions.
// Both then stay visible as text, where Glamour's own parser would drop "<ticket id>" from an answer.
func converter(l *look.Look, width int) goldmark.Markdown {
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewEmphasisParser(), 500),
		),
	)))
	terminal := glamour.NewRenderer(glamour.Options{
		WordWrap: width, PreserveNewLines: true, InlineTableLinks: true,
		Styles: styles(l.Theme), ChromaFormatter: "terminal16m",
	})
	markdown.SetRenderer(renderer.NewRenderer(renderer.WithNodeRenderers(util.Prioritized(terminal, 1000))))
	return markdown
}
