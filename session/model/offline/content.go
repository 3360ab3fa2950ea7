package offline

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parallax/parallax/mcpconn/demo/terms"
)

// maxTitle is the length, in bytes, past which a title is cut at a word.
const maxTitle = 80

// byContent gives free text to the fields that take it.
func (r *reader) byContent(f *field) any {
	purpose := f.purpose()
	if purpose < forQuery || !f.required && purpose != forQuery {
		return nil
	}
	text := r.content
	quotation := r.first(func(_ int, t token) bool { return t.shape == quoted })
	noun := slices.IndexFunc(r.head, func(t token) bool { return r.tool.Name[terms.Stem(t.lower)] })
	from := r.topic() + 1
	for from < len(r.head) && (r.used[from] || topicMarks.has(r.head[from].lower) || smallTalk(r.head[from]) && r.head[from-1].lower == "with") {
		from++
	}
	switch {
	case text != "":
	case purpose == forQuery && r.verb == "":
		text = r.text
	case quotation >= 0:
		text = r.take(quotation, f).(string)
	case from < len(r.head):
		text = r.rest(from)
	case purpose == forQuery && len(r.head) > 1 && r.head[0].lower == "up":
		text = r.rest(1)
	case (purpose == forQuery || r.action == other) && len(r.head) > 0:
		text = r.rest(0)
	case r.has(forTitle) && noun >= 0 && noun+2 < len(r.head): // "add note milk is out"
		text = r.rest(noun + 1)
	case purpose == forTitle, r.has(forTitle):
		text = r.text
	default:
		return nil
	}
	switch purpose {
	case forTitle:
		return title(text)
	case forQuery:
		return strings.TrimRight(text, ".")
	}
	return text
}

// rest is the clause as it was written, from one of its tokens on.
func (r *reader) rest(from int) string {
	return strings.TrimSuffix(r.source[r.head[from].start:r.head[len(r.head)-1].end], "?")
}

func (r *reader) has(p purpose) bool {
	return slices.ContainsFunc(r.fields, func(f *field) bool { return f.purpose() == p })
}

// title makes one short line of text's first sentence.
func title(text string) string {
	text, _, _ = strings.Cut(text, "\n")
	text, _, _ = strings.Cut(text, ". ")
	text = strings.TrimRight(text, ".?! \r")
	if len(text) > maxTitle {
		cut := strings.ToValidUTF8(text[:maxTitle], "")
		if i := strings.LastIndexByte(cut, ' '); i > 0 {
			cut = cut[:i]
		}
		text = cut + "…"
	}
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
