package redact

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Canaries holds, for each user, texts that nobody else may be shown.
type Canaries map[string][]string

// Find reports whether a user received a canary of their own, and names the other users whose canaries they received.
// A canary that was also sent may be an echo, and does not count.
func (c Canaries) Find(user, sent, received string) (own bool, others []string) {
	shown := func(canary string) bool { return strings.Contains(received, canary) && !strings.Contains(sent, canary) }
	for _, owner := range slices.Sorted(maps.Keys(c)) {
		switch {
		case !slices.ContainsFunc(c[owner], shown):
		case owner == user:
			own = true
		default:
			others = append(others, owner)
		}
	}
	return own, others
}

// PlainText returns a JSON value as it is written, followed by each of its strings without escapes.
func PlainText(value json.RawMessage) string {
	parts := []string{"", string(value)}
	Strings(value, func(text string) string {
		parts = append(parts, text)
		return text
	})
	return strings.Join(parts, "\n")
}
