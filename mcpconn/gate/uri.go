package gate

import (
	"errors"
	"net/url"
	"strings"
	"unicode"
)

// checkURI refuses a resource's URI that a server could take for another than the policy does. Node's and Python's
// servers tidy a URI as browsers do before they look it up. The policy resolves escapes and dot segments, and no more.
func checkURI(uri string) error {
	scheme, rest, _ := strings.Cut(uri, ":")
	parsed, err := url.Parse(uri)
	_, badEscape := errors.AsType[url.EscapeError](err)
	usualPort, special := browserScheme(strings.ToLower(scheme))
	var fault string
	switch {
	case uri != strings.TrimSpace(uri) || strings.ContainsFunc(uri, unicode.IsControl):
		fault = "has a control character, or a space at one end; remove it"
	case badEscape:
		fault = "has a % that begins no escape; write it as %25"
	case special && (err != nil || !strings.HasPrefix(rest, "/") || strings.Contains(uri, `\`)):
		fault = "is not well formed; write it as " + strings.ToLower(scheme) + "://HOST/PATH, with forward slashes"
	case err != nil || parsed.Scheme == "file":
	case parsed.Opaque != "" && scheme != parsed.Scheme:
		fault = "has capitals in its scheme; write that in lower case"
	case strings.HasSuffix(parsed.Host, ":") || strings.HasPrefix(parsed.Port(), "0") || special && parsed.Port() == usualPort:
		fault = "has a port that is empty, padded or its scheme's own; leave that out"
	case special && (parsed.Host == "" || strings.ContainsFunc(parsed.Host, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsUpper(r) })):
		fault = "needs a host in lower-case ASCII"
	}
	if fault == "" {
		return nil
	}
	return errors.New("its URI " + fault)
}

// browserScheme reports whether the WHATWG URL standard has rules of its own for a scheme, and gives its usual port.
func browserScheme(scheme string) (port string, special bool) {
	switch scheme {
	case "http", "ws":
		return "80", true
	case "https", "wss":
		return "443", true
	case "ftp":
		return "21", true
	}
	return "", scheme == "file"
}
