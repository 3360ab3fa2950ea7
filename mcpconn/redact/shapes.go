package redact

import (
	"regexp"
	"strings"
	"sync"
)

// shape is a well-known form of token. Its fixed prefix, which is at least a stem, keeps a large text cheap.
type shape struct {
	prefix string
	rest   func() *regexp.Regexp
}

func token(prefix, rest string) shape {
	return shape{prefix, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + rest + `)`) })}
}

const gitHubToken = `[A-Za-z0-9]{20,}`

var shapes = []shape{
	token("sk-", `(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{20,}`), // Anthropic, OpenAI
	token("sk_", `(?:live|test)_[A-Za-z0-9]{16,}`),                            // Stripe
	token("ghp_", gitHubToken), token("gho_", gitHubToken), token("ghu_", gitHubToken), token("ghs_", gitHubToken), token("ghr_", gitHubToken),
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

// shapeAt is the length of the token that s begins with, and zero if it begins with none.
func shapeAt(s string) int {
	for _, sh := range shapes {
		if rest, ok := strings.CutPrefix(s, sh.prefix); ok {
			if match := sh.rest().FindStringIndex(rest); match != nil {
				return len(sh.prefix) + match[1]
			}
		}
	}
	return 0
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
