package call

import (
	"regexp"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/redact"
)

// DeniedMarker begins the text of every denial by a gate, so that any host can tell it from an error.
const DeniedMarker = "AUTHZ_DENIED"

// Denial recognises a refusal that a server sends only as text.
type Denial struct {
	// Pattern is a regular expression, sought in error results and JSON-RPC errors.
	Pattern string
	// InSuccess also seeks it in results that claim success.
	InSuccess bool
}

// defaultDenials apply to a server for which the workspace lists none. Each is wording that a service keeps for a
// lack of permission. A bare 403 or "forbidden" is not among them: rate limits and quotas use those too.
var defaultDenials = []Denial{
	{Pattern: DeniedMarker},
	// GitHub
	{Pattern: `Resource not accessible by (personal access token|integration)`},
	{Pattern: `Must have (admin|push|write) (rights|access) to`},
	// PostgreSQL, and postgres-mcp in its restricted mode
	{Pattern: `permission denied for (table|view|relation|column|sequence)\b`},
	{Pattern: `permission denied for (materialized view|foreign table|function|procedure)\b`},
	{Pattern: `permission denied for (schema|database)\b`},
	{Pattern: `permission denied to (create|set|alter|drop|grant)\b`},
	{Pattern: `must be (owner of|superuser to)`},
	{Pattern: `violates row-level security policy`},
	{Pattern: `cannot execute [A-Z ]+ in a read-only transaction`},
	{Pattern: `Error validating query: `},
	// Kubernetes
	{Pattern: `is forbidden: User \\?"[^"]*" cannot`},
	// AWS
	{Pattern: `\b(AccessDenied(Exception)?|UnauthorizedOperation)\b`},
	{Pattern: `is not authorized to perform:`},
	// The reference file server
	{Pattern: `Access denied - [a-z ]+ outside allowed directories`},
}

// maxMatches is how many matches of one pattern are tried in one text.
const maxMatches = 16

// quotedData begins the part of a PostgreSQL error that quotes a stored value, which may hold any words.
var quotedData = regexp.MustCompile(`invalid input (syntax|value) for |DETAIL: +(Failing row contains|Key) \(`)

// find returns text from the start of the line in which the pattern matches. A match that the call itself
// holds does not count, since many errors quote what they were sent. Neither does one in quoted data.
func (d Denial) find(text string, op Operation) (from string, found bool) {
	expression, err := regexp.Compile(d.Pattern)
	if err != nil {
		return "", false // a workspace with such a pattern does not load
	}
	ownWords := quotedData.Split(text, 2)[0]
	for _, at := range expression.FindAllStringIndex(ownWords, maxMatches) {
		if !op.mentions(text[at[0]:at[1]]) {
			return text[strings.LastIndexByte(text[:at[0]], '\n')+1:], true
		}
	}
	return "", false
}

// mentions reports whether words are in a resource's URI, or in any string of the arguments.
func (op Operation) mentions(words string) bool {
	found := op.Kind == Resource && strings.Contains(op.Name, words)
	redact.Strings(op.Arguments, func(value string) string {
		found = found || strings.Contains(value, words)
		return value
	})
	return found
}

var refusalWords = []string{
	"denied", "forbidden", "unauthorized", "unauthorised", "not authorized", "not authorised", "not permitted", "not allowed",
	"insufficient privilege", "insufficient permission", "no permission", "not have permission",
}

// LooksLikeRefusal reports whether text has words that refusals often have. It is a hint for a person, and decides nothing.
func LooksLikeRefusal(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(refusalWords, func(words string) bool { return strings.Contains(text, words) })
}
