package redact

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// wordBreak finds the joints of SNAKE_CASE, kebab-case and camelCase.
var wordBreak = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([a-z0-9])([A-Z])|[^A-Za-z0-9]+`) })

// Words parts a name at its joints, in lower case.
func Words(name string) []string {
	return strings.Fields(strings.ToLower(wordBreak().ReplaceAllString(name, "$1 $2")))
}

// CredentialName reports whether a variable, flag or header is named like a credential.
// TOKEN_FILE, AUTH_URL and MAX_TOKENS are not: they say where one is, or mean something else.
func CredentialName(name string) bool {
	words := Words(name)
	if len(words) == 0 {
		return false
	}
	switch last := words[len(words)-1]; last {
	case "file", "path", "dir", "url", "uri", "endpoint", "host", "mode", "type", "method", "name", "enabled", "limit", "sock":
		return false
	case "key", "pat", "pass", "pw", "pwd", "auth", "cookie", "bearer", "jwt", "sig", "signature":
		return name != "PWD"
	}
	switch strings.Join(words[max(len(words)-2, 0):], " ") {
	case "api hash", "session string", "seed phrase", "recovery phrase":
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc([]string{
			"token", "secret", "secrets", "password", "passwd", "passphrase", "apikey", "accesskey", "privatekey",
			"credential", "credentials", "creds", "authorization", "passcode", "mnemonic", "sshpass", "dbpass",
		}, func(ending string) bool { return strings.HasSuffix(word, ending) })
	})
}

// Secrets returns the secrets in what starts or reaches a server: each value that is named like a credential,
// and of each URL the password, the credential parameters, and any part that looks like a token.
func Secrets(env, headers map[string]string, args []string, address string) []string {
	found := inURL(address)
	for _, named := range []map[string]string{env, headers} {
		for name, value := range named {
			found = append(found, inPair(name, value)...)
		}
	}
	for i, arg := range args {
		found = append(found, inURL(arg)...)
		if i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") && !strings.HasPrefix(arg, "-") {
			found = append(found, inPair(args[i-1], arg)...)
		}
		found = append(found, inArgument(arg)...)
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(secret string) bool {
		return secret == "" || strings.EqualFold(secret, "true") || strings.EqualFold(secret, "false")
	})
}

// inArgument reads --token=X, NAME=X, "Authorization: X", and such a pair inside another, as in --header=Cookie:X.
func inArgument(arg string) []string {
	joint := strings.IndexAny(arg, "=:")
	if joint < 0 {
		return nil
	}
	name, value := arg[:joint], strings.TrimSpace(arg[joint+1:])
	if strings.HasPrefix(name, "-") {
		return append(inPair(name, value), inArgument(value)...)
	}
	return inPair(name, value)
}

// inPair finds a credential as a server that refuses it would quote it: trimmed, without its scheme, or as one cookie of several.
func inPair(name, value string) []string {
	if !CredentialName(name) {
		return inURL(value)
	}
	value = strings.TrimSpace(value)
	scheme, token, _ := strings.Cut(value, " ")
	words := Words(name)
	switch last := words[len(words)-1]; {
	case last == "cookie":
		found := []string{value}
		for cookie := range strings.SplitSeq(value, ";") {
			if _, part, _ := strings.Cut(strings.TrimSpace(cookie), "="); LooksRandom(part) {
				found = append(found, part)
			}
		}
		return found
	case token != "" && (last == "authorization" || slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme))):
		return []string{strings.TrimSpace(token)}
	default:
		return []string{value}
	}
}

func inURL(text string) []string {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" {
		return nil
	}
	var found []string
	if password, ok := address.User.Password(); ok {
		found = append(found, password)
		if password != "" && strings.HasPrefix(address.Scheme, "http") { // This is how it is sent, and so how it is echoed.
			found = append(found, base64.StdEncoding.EncodeToString([]byte(address.User.Username()+":"+password)))
		}
	}
	for name, values := range address.Query() {
		if CredentialName(name) {
			found = append(found, values...)
		}
	}
	if strings.HasPrefix(address.Scheme, "http") {
		found = append(found, randomParts(address)...)
	}
	return found
}

// randomParts finds the key that a hosted server's address often holds under no name.
func randomParts(address *url.URL) (found []string) {
	for segment := range strings.SplitSeq(address.EscapedPath(), "/") {
		if plain, _ := url.PathUnescape(segment); LooksRandom(plain) { // EscapedPath gives only sound escapes
			found = append(found, plain, segment)
		}
	}
	others := []string{address.User.Username()}
	for _, values := range address.Query() {
		others = append(others, values...)
	}
	return append(found, slices.DeleteFunc(others, func(part string) bool { return !LooksRandom(part) })...)
}

// minRandom is the length of the shortest part of a URL that can be a secret by its look alone.
const minRandom = 16

// readable matches a word as people write one in an address.
var readable = sync.OnceValue(func() *regexp.Regexp {
	const more = `(?:[A-Z][a-z]{2,20}|By|To|Of|Id)*`
	return regexp.MustCompile(`^(?:` +
		`(?:[A-Z]{0,12}|[A-Z]?[a-z]{1,20})` + more + `(?:\d{1,4}[a-z]{0,12})?` + // docs, MCP, getUser, v2, amd64, k8s, 2027
		`|[A-Z]?[a-z]{3,20}` + more + `\d?(?:[A-Z]{2,5})?` + more + // PostgreSQL, OpenAPISpec, Text2SQL, oauth2Callback
		`|20\d{6})$`) // a date
})

// LooksRandom reports whether text is long, and not made of words.
func LooksRandom(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return len(text) >= minRandom && slices.ContainsFunc(words, func(word string) bool { return !readable().MatchString(word) })
}
