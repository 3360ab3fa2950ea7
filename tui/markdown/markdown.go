// Package markdown draws a model's Markdown with Glamour, cheaply enough to do so on every piece of a stream.
//
// Text is cut at safe points, even inside a long fence, list or table, and each piece is drawn once and remembered.
// As an answer grows only its last piece is drawn again, and the finished answer looks as it did while it streamed.
package markdown

import (
	"regexp"
	"strings"

	"charm.land/glamour/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/tui/list"
	"github.com/parallax/parallax/tui/look"
)

// maxPiece is the size, in bytes, past which a piece with no safe point in it is shown as plain text.
const maxPiece = 16 << 10

// Renderer draws Markdown.
type Renderer struct {
	drawn list.Cache[key, []string]
}

// New makes a renderer that remembers more lines than two lanes' longest answers have.
func New() *Renderer {
	return &Renderer{list.Cache[key, []string]{Lines: 64 << 10, Size: func(lines []string) int { return len(lines) }}}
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

// hyperlink would let a link's text hide where it leads. Glamour prints the address too, and that stays.
var hyperlink = regexp.MustCompile("\x1b]8;[^\a\x1b]*(\a|\x1b\\\\)")

// draw shows as plain text what Glamour makes nothing of, such as a link's definition.
func draw(l *look.Look, source string, width int) []string {
	if len(source) <= maxPiece {
		if lines := trim(glamorous(l, source, width), width); len(lines) > 0 {
			return lines
		}
	}
	return look.Wrap(strings.TrimSpace(inert.Text(source)), width)
}

func glamorous(l *look.Look, source string, width int) string {
	renderer, err := glamour.NewTermRenderer(glamour.WithStyles(styles(l.Theme)), glamour.WithWordWrap(width),
		glamour.WithPreservedNewLines(), glamour.WithInlineTableLinks(true), glamour.WithChromaFormatter("terminal16m"))
	if err != nil {
		return ""
	}
	out, err := renderer.Render(inert.Markdown(strings.ReplaceAll(source, "\t", "    ")))
	if err != nil {
		return ""
	}
	return hyperlink.ReplaceAllString(out, "")
}

// trim drops the blank lines around Glamour's output and the padding of each line, and breaks any line that is too long.
func trim(out string, width int) []string {
	var lines []string
	blanks := 0
	for line := range strings.SplitSeq(out, "\n") {
		visible := strings.TrimRight(ansi.Strip(line), " ")
		if visible == "" {
			blanks++
			continue
		}
		if len(lines) > 0 {
			lines = append(lines, make([]string, blanks)...)
		}
		blanks = 0
		lines = append(lines, look.Wrap(ansi.Truncate(line, look.Width(visible), "")+ansi.ResetStyle, width)...)
	}
	return lines
}
