package trace

import (
	"regexp"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
)

// generatedValue matches what a server makes anew for each call: a hash, a UUID or a time of day.
// It also matches the tag of content that an export left out, so that the digest in that is not taken for one.
var generatedValue = regexp.MustCompile(`(?i)\[omitted \w+\]|\b[0-9a-f]{7,}(?:-[0-9a-f]{4,})*\b|\d\d:\d\d:\d\d(?:\.\d+)?`)

func withoutGenerated(text string) string {
	return generatedValue.ReplaceAllStringFunc(text, func(value string) string {
		if isNumber := strings.Trim(value, "0123456789") == ""; isNumber || value[0] == '[' {
			return value
		}
		return "…"
	})
}

// differOnlyInGenerated reports whether two steps are the same successful call, but for the ids and times in them.
//
// Such values count only where no identity can account for them: in the receipt for a write, or under one identity.
// Once a pair has differed so, later calls may quote its values, and quoted is then set.
func differOnlyInGenerated(x, y *Row, quoted bool) bool {
	if x == nil || y == nil || x.Result() == nil || y.Result() == nil || x.step != y.step {
		return false
	}
	r, s := x.Result(), y.Result()
	if r.Outcome != call.Allowed || s.Outcome != call.Allowed || r.Effect != s.Effect || r.Breach != s.Breach || x.unexplained() != y.unexplained() {
		return false
	}
	sameIdentity, isWrite := otherIdentity(x.call.op, y.call.op) == "", r.Effect == call.Changed || r.Tier == call.Write || r.Tier == call.Admin
	if _, differ := differingArguments(r.Arguments, s.Arguments); differ && (!quoted || withoutGenerated(string(r.Arguments)) != withoutGenerated(string(s.Arguments))) {
		return false
	}
	return (sameIdentity || isWrite || quoted && r.User == s.User) && withoutGenerated(r.Text) == withoutGenerated(s.Text)
}
