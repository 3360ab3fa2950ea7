package trace

import (
	"strings"

	"github.com/parallax/parallax/mcpconn/redact"
)

// Masked reports whether part of a text has been hidden, as a secret or as a private value.
func Masked[T ~string | ~[]byte](text T) bool {
	return strings.Contains(string(text), redact.Mask) || strings.Contains(string(text), redact.Private)
}

// SameRequest reports whether two turns were asked the same.
// A value is known to be private only once a call has used it, so the later request may hide what the earlier shows.
func (t *Turn) SameRequest(other *Turn) bool {
	return hides(t.Request, other.Request) || hides(other.Request, t.Request)
}

// hides reports whether masked is shown with any of its parts made private.
func hides(masked, shown string) bool {
	parts := strings.Split(masked, redact.Private)
	rest, ok := strings.CutPrefix(shown, parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for i := 1; ok && i < len(parts)-1; i++ {
		_, rest, ok = strings.Cut(rest, parts[i])
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}
