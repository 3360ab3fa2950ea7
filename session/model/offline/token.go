package offline

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// shape is what a token looks like, which says what arguments it could fill.
type shape int

const (
	word shape = iota
	number
	// code is an identifier: AB-12, #7, a@example.com.
	code
	path
	uri
	quoted
	object
)

// A token is a word or a literal, without the punctuation around it.
type token struct {
	text, lower string
	shape       shape
	// start and end bound it in the request, with that punctuation.
	start, end int
	// mark is the punctuation after it, or a newline.
	mark string
}

const (
	openQuotes  = "\"'`“‘"
	closeQuotes = "\"'`”’"
	punctuation = ".,;:!?)"
	// maxQuote bounds the search for the end of a quotation or an object, in bytes.
	maxQuote = 64 << 10
	// maxTokens bounds how much of a text is read as words. The rest can still be an argument's content.
	maxTokens = 2000
)

func tokenize(text string) []token {
	var tokens []token
	for at := 0; len(tokens) < maxTokens; {
		rest := strings.TrimLeftFunc(text[at:], unicode.IsSpace)
		if rest == "" {
			break
		}
		start := len(text) - len(rest)
		if n := len(tokens); n > 0 && tokens[n-1].mark == "" && strings.Contains(text[at:start], "\n") {
			tokens[n-1].mark = "\n"
		}
		t, size := enclosed(rest[:min(len(rest), maxQuote)])
		if size == 0 {
			t, size = bare(rest)
		}
		t.mark = rest[size : len(rest)-len(strings.TrimLeft(rest[size:], punctuation))]
		t.lower = strings.ReplaceAll(strings.ToLower(t.text), "’", "'")
		t.start, t.end = start, start+size+len(t.mark)
		tokens, at = append(tokens, t), t.end
	}
	return tokens
}

// enclosed reads a quotation or a JSON object from the start of s. The size is zero if there is none.
func enclosed(s string) (token, int) {
	if s[0] == '{' {
		var raw json.RawMessage
		if json.NewDecoder(strings.NewReader(s)).Decode(&raw) == nil {
			return token{text: string(raw), shape: object}, len(raw)
		}
	}
	first, width := utf8.DecodeRuneInString(s)
	kind := slices.Index([]rune(openQuotes), first)
	if kind < 0 {
		return token{}, 0
	}
	closer := string([]rune(closeQuotes)[kind])
	for at := width; ; {
		i := strings.Index(s[at:], closer)
		if i < 0 {
			return token{}, 0
		}
		at += i + len(closer)
		if next, _ := utf8.DecodeRuneInString(s[at:]); !unicode.IsLetter(next) { // Otherwise it is an apostrophe.
			return token{text: s[width : at-len(closer)], shape: quoted}, at
		}
	}
}

func bare(s string) (token, int) {
	if i := strings.IndexFunc(s, unicode.IsSpace); i >= 0 {
		s = s[:i]
	}
	if trimmed := strings.TrimRight(s, punctuation); trimmed != "" {
		s = trimmed
	}
	text := strings.TrimLeft(s, "(")
	return token{text: text, shape: shapeOf(text)}, len(s)
}

func shapeOf(s string) shape {
	digits, letters := strings.ContainsAny(s, "0123456789"), strings.ContainsFunc(s, unicode.IsLetter)
	dot := strings.LastIndexByte(s, '.')
	switch {
	case digits && json.Valid([]byte(s)) && !strings.ContainsAny(s, `"[{`), numerals.has(strings.ToLower(s)):
		return number
	case strings.Contains(s, "://"):
		return uri
	case strings.Index(s, "@") > 0:
		return code
	case s == ".", strings.ContainsAny(s, `/\*`), dot >= 0 && len(s)-dot > 2 && unicode.IsLetter(rune(s[dot+1])):
		return path
	case digits && (letters || s[0] == '#' || s[0] == '0'), letters && strings.Contains(s, "-") && s == strings.ToUpper(s):
		return code
	}
	return word
}

// value is a number token as JSON.
func (t token) value() json.Number {
	if i := slices.Index(strings.Fields(string(numerals)), t.lower); i >= 0 {
		return json.Number(strconv.Itoa(i + 1))
	}
	return json.Number(t.text)
}

// series is what the codes of one kind share: "ab" for AB-12. It is empty for any other token.
func (t token) series() string {
	prefix, digits, _ := strings.Cut(t.lower, "-")
	if _, err := strconv.ParseUint(digits, 10, 64); err != nil || t.shape != code {
		return ""
	}
	return prefix
}

// words returns the tokens in lower case, with a blank for each literal.
func words(tokens []token) []string {
	out := make([]string, len(tokens))
	for i, t := range tokens {
		if t.shape == word {
			out[i] = t.lower
		}
	}
	return out
}
