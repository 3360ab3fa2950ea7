package markdown

import (
	"regexp"
	"slices"
	"strings"

	glamour "charm.land/glamour/v2/ansi"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/parallax/parallax/themes"
	"github.com/parallax/parallax/tui/internal/widget/style"
)

// format gives Glamour's drawing of source. Its lines are not wrapped, except to fit a table into width.
//
// To fit a table, Glamour truncates headers and drops the text of narrow cells.
// So a table that cannot keep every word whole is shown as one record for each row.
func format(theme themes.Theme, source string, width int) (string, error) {
	doc, err := parse(source)
	if err != nil {
		return "", err
	}
	unwrapped, err := doc.render(theme, 0)
	if err != nil || !tableOverflows(unwrapped, width) {
		return unwrapped, err
	}
	fitted, err := doc.render(theme, tableWidth(unwrapped, width))
	if err == nil && !tableOverflows(fitted, width) && slices.Equal(words(fitted), words(unwrapped)) {
		return fitted, nil
	}
	doc.tablesToRecords()
	return doc.render(theme, 0)
}

func tableOverflows(drawing string, width int) bool {
	return slices.ContainsFunc(strings.Split(drawing, "\n"), func(line string) bool {
		return strings.Contains(line, "┼") && style.Width(line) > width
	})
}

// tableWidth is the width to fit the tables of an unwrapped drawing into.
// Lip Gloss truncates a table that would fit but for its borders, so such a one is made narrower, until it wraps.
func tableWidth(unwrapped string, width int) int {
	for line := range strings.SplitSeq(unwrapped, "\n") {
		if borders := strings.Count(line, "┼"); borders > 0 && style.Width(line) > width {
			width = min(width, style.Width(line)-borders-1)
		}
	}
	return width
}

// word matches what a line may not break within. It may break after a hyphen, and between any two Chinese or Japanese letters.
var word = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[^\p{Han}\p{Hiragana}\p{Katakana}\pZ\s│─┼-]+`)

// words lists the words of a drawing in sorted order.
func words(drawing string) []string {
	all := word.FindAllString(ansi.Strip(drawing), -1)
	slices.Sort(all)
	return all
}

// hyperlink matches OSC 8, which would make any address clickable, file: included. Glamour prints the address as well.
var hyperlink = regexp.MustCompile("\x1b]8;[^\a\x1b]*(\a|\x1b\\\\)")

// render draws the document. A width of 0 turns wrapping off.
func (d *document) render(theme themes.Theme, width int) (string, error) {
	nodes := glamour.NewRenderer(glamour.Options{
		Styles: styleConfig(theme, d.listIndent), WordWrap: width, PreserveNewLines: true, InlineTableLinks: true, ChromaFormatter: "terminal16m",
	})
	var out strings.Builder
	err := renderer.NewRenderer(renderer.WithNodeRenderers(util.Prioritized(nodes, 0))).Render(&out, d.source, d.root)
	return unmask.Replace(hyperlink.ReplaceAllString(out.String(), "")), err
}

// styleConfig has no margins, so that an answer lines up with the rest of the chat.
func styleConfig(theme themes.Theme, listIndent int) glamour.StyleConfig {
	type (
		text  = glamour.StylePrimitive
		block = glamour.StyleBlock
	)
	yes, accent, muted := new(true), new(string(theme.Accent)), new(string(theme.Muted))
	code := block{StylePrimitive: text{BlockPrefix: codeMark + "\n", BlockSuffix: codeMark + "\n"}, Margin: new(uint(2))}
	return glamour.StyleConfig{
		Heading:        block{StylePrimitive: text{Bold: yes, Color: accent, BlockSuffix: "\n"}},
		BlockQuote:     block{Indent: new(uint(1)), IndentToken: new("│ ")},
		List:           glamour.StyleList{LevelIndent: uint(listIndent)},
		Item:           text{BlockPrefix: "• "},
		Enumeration:    text{BlockPrefix: ". "},
		Task:           glamour.StyleTask{Ticked: "• [✓] ", Unticked: "• [ ] "},
		Emph:           text{Italic: yes},
		Strong:         text{Bold: yes},
		Strikethrough:  text{CrossedOut: yes},
		HorizontalRule: text{Format: "\n────────\n"},
		Link:           text{Color: muted, Underline: yes},
		LinkText:       text{Color: accent},
		Image:          text{Color: muted, Underline: yes},
		ImageText:      text{Format: "image: {{.text}}"},
		Code:           block{StylePrimitive: text{Color: accent}},
		CodeBlock:      glamour.StyleCodeBlock{StyleBlock: code, Theme: theme.Code},
	}
}
