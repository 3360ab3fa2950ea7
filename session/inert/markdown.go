package inert

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// Markdown makes a model's Markdown safe to hand to Glamour, and keeps its formatting.
//
// Outside code blocks Glamour decodes character references, so that &#27; would become an escape, and it drops
// whatever looks like a tag. There, & and < are turned into references to themselves, and so appear as written.
func Markdown(s string) string {
	s = Text(s)
	if !strings.ContainsAny(s, "&<") {
		return s
	}
	var out strings.Builder
	done := 0
	for _, code := range codeBlockLines(s) {
		out.WriteString(protect(s[done:code.Start]))
		out.WriteString(s[code.Start:code.Stop])
		done = code.Stop
	}
	out.WriteString(protect(s[done:]))
	return out.String()
}

// markup also matches the next field of a URL's query, which cannot be a reference to an active character.
var markup = regexp.MustCompile(`<|&(?:[a-zA-Z][a-zA-Z0-9]*=)?`)

func protect(s string) string {
	return markup.ReplaceAllStringFunc(s, func(match string) string {
		switch match {
		case "<":
			return "&lt;"
		case "&":
			return "&amp;"
		default:
			return match
		}
	})
}

// codeBlockLines finds the code blocks that Glamour's parser will find, once no < can open a block of HTML.
func codeBlockLines(s string) []text.Segment {
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.DefinitionList)).Parser()
	var lines []text.Segment
	_ = ast.Walk(parser.Parse(text.NewReader([]byte(strings.ReplaceAll(s, "<", "&")))),
		func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			if entering && (n.Kind() == ast.KindCodeBlock || n.Kind() == ast.KindFencedCodeBlock) {
				lines = append(lines, n.Lines().Sliced(0, n.Lines().Len())...)
			}
			return ast.WalkContinue, nil
		})
	return lines
}

// Escape makes text into one line of a Markdown file that GitHub shows as that text, and not as formatting, HTML,
// mathematics or a web link. It is safe at the start of a line, in a heading and in a table.
func Escape(s string) string {
	s = Line(s)
	afterNumber := len(s) - len(strings.TrimLeft(s, "0123456789"))
	var out strings.Builder
	var emphatic bool
	for i, r := range s {
		before, after := s[:i], s[i+utf8.RuneLen(r):]
		var special bool
		switch r {
		case '\\', '`', '*', '~', '[', ']', '<', '>', '&', '|', '$', '#':
			special = true
		case '_':
			if !strings.HasSuffix(before, "_") {
				emphatic = !inWord(before, strings.TrimLeft(after, "_"))
			}
			special = emphatic
		case '-', '+', '=':
			special = i == 0
		case ':':
			special = i == 0 || strings.HasPrefix(after, "/")
		case '.', ')':
			special = i > 0 && i == afterNumber || strings.EqualFold(before[max(0, i-3):], "www")
		}
		if special {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// inWord reports whether a run of underscores stands between letters or digits, where it cannot begin or end emphasis.
func inWord(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return unicode.In(last, unicode.Letter, unicode.Digit) && unicode.In(next, unicode.Letter, unicode.Digit)
}

// Quote makes text into a block quote of a Markdown file, with its lines and paragraphs as they were.
func Quote(s string) string {
	lines := strings.Split(strings.TrimSpace(Text(s)), "\n")
	var out strings.Builder
	for i, line := range lines {
		escaped := Escape(line)
		out.WriteString(strings.TrimSpace("> " + escaped))
		if escaped != "" && i+1 < len(lines) && Line(lines[i+1]) != "" {
			out.WriteString("<br>")
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// Fence makes text into a code block of a Markdown file, with a fence that nothing in the text can close.
func Fence(syntax, s string) string {
	s = strings.TrimRight(Text(s), "\n")
	longest, run := 2, 0
	for _, r := range s {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + syntax + "\n" + s + "\n" + fence + "\n"
}
