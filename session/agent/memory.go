package agent

import (
	"strings"

	"github.com/parallax/parallax/session/event"
)

// Exchange is all that is remembered of an earlier turn. Its tool calls are left out, which keeps requests small.
type Exchange struct {
	Request string
	Answer  string
}

// Remember adds a message or an answer to a history. It ignores any other event.
func Remember(history []Exchange, body event.Body) []Exchange {
	switch b := body.(type) {
	case *event.Message:
		return append(history, Exchange{Request: b.Text})
	case *event.Answer:
		if last := len(history) - 1; !b.Draft && last >= 0 {
			history[last].Answer = strings.TrimSpace(history[last].Answer + "\n\n" + b.Text)
		}
	}
	return history
}

// Exchange is what later turns remember of this one.
func (t *Turn) Exchange() Exchange {
	own := Remember(nil, t.message)
	for _, answer := range t.answers {
		own = Remember(own, answer)
	}
	return own[0]
}
