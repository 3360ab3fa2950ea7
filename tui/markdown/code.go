package markdown

import (
	"strings"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/formatters"
	"github.com/alecthomas/chroma/v3/lexers"
	"github.com/alecthomas/chroma/v3/styles"
	"github.com/yuin/goldmark/ast"

	"github.com/parallax/parallax/tui/look"
)

func (p page) code(n ast.Node, language string, width int) []string {
	code := strings.TrimSuffix(string(n.Lines().Value(p.source)), "\n") + "\n"
	if language != "" {
		code = p.highlight(code, language)
	}
	lines := look.Wrap(code, width-2)
	return look.Indent("  ", lines[:len(lines)-1]) // nothing follows the last newline
}

// highlight leaves code as it is where Chroma does not know the language.
func (p page) highlight(code, language string) string {
	lexer := lexers.Get(language)
	if lexer == nil {
		return code
	}
	var out strings.Builder
	tokens, err := chroma.Coalesce(lexer).Tokenise(nil, code)
	if err != nil || formatters.TTY16m.Format(&out, styles.Get(p.look.Theme.Code), tokens) != nil {
		return code
	}
	return out.String()
}
