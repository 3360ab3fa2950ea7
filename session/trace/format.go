package trace

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/sanitize"
)

// Outcome gives an outcome's symbol and word, in its tone: "✓ allowed".
func Outcome(o call.Outcome) Part {
	switch o {
	case call.Allowed:
		return Part{Good, "✓ allowed"}
	case call.Denied:
		return Part{Bad, "✗ denied"}
	case call.Failed:
		return Part{Warning, "! failed"}
	case call.Held:
		return Part{Waiting, "‖ held"}
	default:
		return Part{Warning, "? unknown"}
	}
}

// Model names a model, and says so where it is not a language model.
func Model(info model.Info) string {
	switch {
	case !info.Scripted:
		return sanitize.Line(info.Spec)
	case info.Spec == "offline":
		return "offline model (not an LLM)"
	default:
		return sanitize.Line(info.Spec) + " (not an LLM)"
	}
}

// Duration formats a number of milliseconds: "<1 ms", "12 ms", "1.4 s", "2m5s".
func Duration(millis float64) string {
	switch {
	case millis < 1:
		return "<1 ms"
	case millis < 999.5:
		return fmt.Sprintf("%.0f ms", millis)
	case millis < 60_000:
		return fmt.Sprintf("%.1f s", millis/1000)
	default:
		return time.Duration(millis * float64(time.Millisecond)).Round(time.Second).String()
	}
}

// Dollars formats a known cost. Only an exact zero is shown as $0.00.
func Dollars(usd float64) string {
	switch {
	case usd == 0 || usd >= 1:
		return fmt.Sprintf("$%.2f", usd)
	case usd < 0.0001:
		return "<$0.0001"
	default:
		return fmt.Sprintf("$%.4f", usd)
	}
}

// Cost formats a tally's cost. An unknown cost is never given as zero.
func Cost(t event.Tally) string {
	switch {
	case t.Unpriced == 0:
		return Dollars(t.Cost)
	case t.Cost == 0:
		return "cost unknown"
	default:
		return "at least " + Dollars(t.Cost)
	}
}

// Summary formats a tally: "1 allowed · 1 denied · $0.00". Outcomes that did not occur are left out.
func Summary(t event.Tally) Line { return Counts(t).dot(Part{Muted, Cost(t)}) }

// Counts is [Summary] without the cost.
func Counts(t event.Tally) Line {
	var line Line
	add := func(n int, tone Tone, text string) {
		if n > 0 {
			line = line.dot(Part{tone, text})
		}
	}
	for _, c := range []struct {
		n       int
		outcome call.Outcome
	}{
		{t.Allowed, call.Allowed}, {t.Denied, call.Denied}, {t.Failed, call.Failed},
		{t.Unknown, call.Unknown}, {t.Held, call.Held},
	} {
		add(c.n, Outcome(c.outcome).Tone, fmt.Sprintf("%d %s", c.n, c.outcome))
	}
	add(t.Breaches, Alarm, Count(t.Breaches, "breach"))
	add(t.Unexplained, Alarm, Count(t.Unexplained, "call")+" before an unexplained change")
	add(t.Ungated, Warning, fmt.Sprintf("%d outside the gate", t.Ungated))
	return line
}

// dot appends a part, after a middle dot unless it is the first.
func (l Line) dot(part Part) Line {
	if len(l) > 0 {
		l = append(l, Part{Muted, " · "})
	}
	return append(l, part)
}

// Count formats a number of things: "1 tool", "1,204 tokens".
func Count(n int, noun string) string {
	switch digits := Number(n); {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "ch"):
		return digits + " " + noun + "es"
	default:
		return digits + " " + noun + "s"
	}
}

// Number groups a number's digits: "12,000".
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && n > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Some lists names, and counts those past the first few.
func Some(names []string) string {
	const few = 12
	if more := len(names) - few; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), more)
	}
	return strings.Join(names, ", ")
}
