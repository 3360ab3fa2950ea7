package redact

import (
	"regexp"
	"strings"
	"sync"
)

// shape is a well-known form of token. Searching for its fixed prefix first keeps a large text cheap.
type shape struct {
	prefix string
	rest   func() *regexp.Regexp
}

func token(prefix, rest string) shape {
	return shape{prefix, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + rest + `)`) })}
}

var shapes = []shape{
	token("sk-", `(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{20,}`), // Anthropic, OpenAI
	token("sk_", `(?:live|test)_[A-Za-z0-9]{16,}`),                            // Stripe
	token("gh", `[pousr]_[A-Za-z0-9]{20,}`),                                   // GitHub
	token("github_pat_", `\w{20,}`),
	token("glpat-", `[\w-]{20,}`),                              // GitLab
	token("xox", `[abeprs]-[A-Za-z0-9-]{10,}`),                 // Slack
	token("AKIA", `[A-Z0-9]{16}\b`),                            // AWS
	token("ASIA", `[A-Z0-9]{16}\b`),                            // AWS, temporary
	token("AIza", `[\w-]{35}`),                                 // Google
	token("hf_", `[A-Za-z0-9]{30,}`),                           // Hugging Face
	token("npm_", `[A-Za-z0-9]{36}`),                           // npm
	token("eyJ", `[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`),            // JWT
	token("Bearer ", `[A-Za-z._~+/-]{0,40}\d[\w.~+/-]{15,}=*`), // an Authorization header; a digit tells it from prose
	token("-----BEGIN ", `[A-Z ]*PRIVATE KEY-----(?:[A-Za-z0-9+/=\s]|\\[rn])*(?:-----END [A-Z ]*PRIVATE KEY-----)?`),
}

func maskShapes(s string) string {
	for _, shape := range shapes {
		s = shape.mask(s)
	}
	return s
}

func (sh shape) mask(s string) string {
	var out strings.Builder
	copied := 0
	for from := 0; ; {
		offset := strings.Index(s[from:], sh.prefix)
		if offset < 0 {
			break
		}
		start := from + offset
		from = start + len(sh.prefix)
		if insideWord(s, start) {
			continue
		}
		if match := sh.rest().FindStringIndex(s[from:]); match != nil {
			out.WriteString(s[copied:start] + Mask)
			from += match[1]
			copied = from
		}
	}
	if copied == 0 {
		return s
	}
	return out.String() + s[copied:]
}

// insideWord reports whether s[i] continues a word, as the "sk-" of "task-list" does.
// The letter of an escape, such as \n in JSON that is itself inside a string, is not part of a word.
func insideWord(s string, i int) bool {
	if i == 0 || i > 1 && s[i-2] == '\\' {
		return false
	}
	c := s[i-1]
	return c == '-' || c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}
