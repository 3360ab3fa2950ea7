package redact

import (
	"encoding/json"
	"iter"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// pairForms are the ways in which one value names another inside it. Each has two groups: the name and the value.
var pairForms = sync.OnceValue(func() []*regexp.Regexp {
	const quoted = `"[^"]*"|'[^']*'`
	return []*regexp.Regexp{
		regexp.MustCompile(`([\w.-]+)=(` + quoted + `|[^\s;&?"']+)`),             // a shell, libpq, a query
		regexp.MustCompile(`;\s*([\w ]+?)\s*=\s*(` + quoted + `|{[^}]*}|[^;]+)`), // ADO.NET, ODBC
		regexp.MustCompile(`\s(--[\w-]+)\s+(` + quoted + `|[^\s;&"'-][^\s;&"']*)`),
		regexp.MustCompile(`["']([\w-]+): ([^"']+)["']`), // a header in a command line
	}
})

// addressPassword finds the password in a URL that net/url cannot parse, or in a MySQL or Oracle address.
var addressPassword = pattern(`://[^\s:/@]*:([^\s/]+)@|^[^\s:/@]+:(\S+)@(?:tcp|unix)\(` +
	`|(?:^|:thin:)\w+/([^\s/@]+)@(?://)?[\w.-]+:\d{2,5}[/:]\w`)

// Inside returns the secrets inside one value that has parts of its own: JSON, a connection string or a command line.
func (f Finder) Inside(text string) (found []string) {
	named := func(name, value string) {
		found = append(found, f.Secrets(map[string]string{name: value}, nil, nil, "")...)
	}
	if strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text)) {
		for name, value := range namedStrings(text) {
			if !f.Exempt(name) {
				named(name, value)
				found = append(found, f.Inside(value)...)
			}
		}
		return found
	}
	if strings.HasPrefix(text, "Bearer ") {
		named("Authorization", text)
	}
	for _, form := range pairForms() {
		for _, pair := range form.FindAllStringSubmatch(text, -1) {
			// $NAME refers to a secret and is not one. In a connection string PWD is the password, not the working folder.
			if value := strings.Trim(pair[2], `"'`); !isShellVariable(value) {
				named(strings.ReplaceAll(pair[1], "PWD", "pwd"), value)
			}
		}
	}
	for _, match := range addressPassword().FindAllStringSubmatch(text, -1) {
		written := strings.Join(match[1:], "")
		if plain, err := url.PathUnescape(written); err == nil {
			found = append(found, plain)
			if url.QueryEscape(plain) == written {
				continue // a masker knows that spelling
			}
		}
		found = append(found, written)
	}
	return append(found, shellPasswords(text)...)
}

var shellVariable = pattern(`^\$[A-Z0-9_]*$`)

func isShellVariable(text string) bool { return shellVariable().MatchString(text) }

// namedStrings yields each string of a JSON text, with the name of the nearest member that holds it.
func namedStrings(text string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		tokens := lenientDecoder([]byte(text))
		names := []string{""} // one for each open object or array
		for next, err := tokens.ReadToken(); err == nil; next, err = tokens.ReadToken() {
			top := len(names) - 1
			within, read := tokens.StackIndex(tokens.StackDepth())
			switch kind := next.Kind(); {
			case kind == '{' || kind == '[':
				names = append(names, names[top])
			case kind == '}' || kind == ']':
				names = names[:top]
			case within == '{' && read%2 == 1:
				names[top] = next.String()
			case kind == '"':
				if !yield(names[top], next.String()) {
					return
				}
			}
		}
	}
}
