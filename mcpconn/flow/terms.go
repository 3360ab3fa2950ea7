package flow

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A term is a word, or two words that stand side by side. A text vouches for a value if it has all of the value's terms.
// So a text vouches for no part of a word, and for no name that is put together from words that it holds apart.
//
// A source is read generously, since prose and data wrap a value in quotes and punctuation. A value is read strictly,
// since any character that was dropped from it could change where it leads.

const (
	wrappers = "\"'`‘’“”«»()[]{}<>*"
	stops    = ".,;:"
	// maxTerm is the length of the longest term that can be vouched for.
	maxTerm = 2048
)

// valueTerms lists what must be vouched for. The empty value has one term, which no source has.
func valueTerms(value string) []string {
	words := strings.Fields(value)
	if len(words) == 0 {
		return []string{""}
	}
	var terms []string
	for i, word := range words {
		terms = append(terms, normal(word))
		if i > 0 {
			terms = append(terms, pair(words[i-1], word))
		}
	}
	return terms
}

// sourceTerms yields the terms of a text: each word as it stands and without what surrounds it, and each pair of words on a line.
func sourceTerms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		text := separateLinks(plainText(text))
		// cores holds the bare form of each word after a space, so that a pair is a part of it, and is not made anew.
		var cores strings.Builder
		cores.Grow(len(text) + 1)
		var words, terms []string
		for line := range strings.Lines(text) {
			previous := ""
			for field := range strings.FieldsSeq(line) {
				words, terms = appendWords(words[:0], field), terms[:0]
				for _, word := range words {
					terms = appendForms(terms, word)
					core, start := terms[len(terms)-1], cores.Len()-len(previous)
					cores.WriteByte(' ')
					cores.WriteString(core)
					if previous != "" {
						terms = append(terms, cores.String()[start:])
					}
					previous = core
				}
				for _, term := range terms {
					if term != "" && len(term) <= maxTerm && !yield(term) {
						return
					}
				}
			}
		}
	}
}

// appendWords splits text that has no spaces at the separators of tables and markup, as in `Bob,bob@example.com`.
// A comma within a URL, or one that ends the text, separates nothing.
func appendWords(words []string, field string) []string {
	if isPlain(field) || isPlain(strings.TrimRight(field, stops)) {
		return append(words, field)
	}
	separators := `"<>|`
	if !strings.Contains(field, "/") && strings.ContainsAny(strings.TrimRight(field, stops), ",;") {
		separators += ",;"
	}
	return append(words, strings.FieldsFunc(field, func(r rune) bool { return strings.ContainsRune(separators, r) })...)
}

// appendForms appends a word as it stands, then unquoted, and last of all bare.
func appendForms(terms []string, word string) []string {
	if isPlain(word) {
		return append(terms, strings.ToLower(word))
	}
	if core := strings.TrimRight(word, stops); isPlain(core) { // It ends a sentence or a clause.
		return append(terms, strings.ToLower(word), strings.ToLower(core))
	}
	forms := slices.Compact([]string{word, strings.Trim(strings.TrimRight(word, stops), wrappers), bare(word)})
	for _, form := range forms {
		terms = append(terms, normal(form))
	}
	return terms
}

// isPlain reports whether a word has only ASCII letters and digits, as most do. It then needs no splitting or trimming.
func isPlain(word string) bool {
	for _, c := range []byte(word) {
		if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') {
			return false
		}
	}
	return true
}

// separateLinks parts the text of each Markdown link from its address.
func separateLinks(text string) string { return strings.ReplaceAll(text, "](", "] (") }

// bare is a word without the quotes, brackets and punctuation around it. A leading dot is part of a name.
func bare(word string) string {
	return strings.TrimLeft(strings.TrimRight(word, wrappers+stops+"!?"), wrappers)
}

func pair(first, second string) string { return normal(bare(first)) + " " + normal(bare(second)) }

func isPair(term string) bool { return strings.Contains(term, " ") }

// normal is the form in which two spellings of a destination are the same: with no web scheme, no slash after a bare host,
// and in lower case up to the first slash. Case counts in a path, and only ASCII letters are folded, so no look-alike matches.
func normal(term string) string {
	for _, scheme := range [...]string{"https://", "http://"} {
		if len(term) > len(scheme) && strings.EqualFold(term[:len(scheme)], scheme) {
			term = term[len(scheme):]
			break
		}
	}
	end := strings.IndexAny(term, "/?#")
	switch {
	case end < 0:
		return strings.Map(lowerASCII, term)
	case end > 0 && term[end:] == "/":
		return strings.Map(lowerASCII, term[:end])
	default:
		return strings.Map(lowerASCII, term[:end]) + term[end:]
	}
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// plainText gives JSON as its names and values, one on each line and with their escapes undone. Other text stays as it is.
func plainText(text string) string {
	if start := strings.TrimSpace(text); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		return text
	}
	var plain strings.Builder
	tokens := newDecoder(text)
	for {
		token, err := tokens.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return plain.String()
		case err != nil:
			return text
		case isScalar(token):
			plain.WriteString(token.String() + "\n")
		}
	}
}

func newDecoder(text string) *jsontext.Decoder {
	return jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// isScalar reports whether a token is a string, a number or a truth value.
func isScalar(token jsontext.Token) bool { return strings.ContainsRune(`"0tf`, rune(token.Kind())) }
