package markdown

import (
	glamour "charm.land/glamour/v2/ansi"

	"github.com/parallax/parallax/themes"
)

// styles has no margins, so that an answer lines up with the rest of the chat.
// Code takes a Chroma style by name: Glamour registers a custom one once for the whole process, so it could never change.
func styles(theme themes.Theme) glamour.StyleConfig {
	type (
		text  = glamour.StylePrimitive
		block = glamour.StyleBlock
	)
	yes, accent, muted := new(true), new(string(theme.Accent)), new(string(theme.Muted))
	return glamour.StyleConfig{
		Heading:        block{StylePrimitive: text{Bold: yes, Color: accent, BlockSuffix: "\n"}},
		BlockQuote:     block{StylePrimitive: text{Color: muted}, Indent: new(uint(1)), IndentToken: new("│ ")},
		List:           glamour.StyleList{LevelIndent: 2},
		Item:           text{BlockPrefix: "• "},
		Enumeration:    text{BlockPrefix: ". "},
		Task:           glamour.StyleTask{Ticked: "[✓] ", Unticked: "[ ] "},
		Emph:           text{Italic: yes},
		Strong:         text{Bold: yes},
		Strikethrough:  text{CrossedOut: yes},
		HorizontalRule: text{Color: new(string(theme.Rule)), Format: "\n────────\n"},
		Link:           text{Color: muted, Underline: yes},
		LinkText:       text{Color: accent},
		Image:          text{Color: muted, Underline: yes},
		ImageText:      text{Color: muted, Format: "image: {{.text}}"},
		Code:           block{StylePrimitive: text{Color: accent}},
		CodeBlock:      glamour.StyleCodeBlock{StyleBlock: block{Margin: new(uint(2))}, Theme: theme.Code},
	}
}
