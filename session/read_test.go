package session_test

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
)

const nothingPrivate = `servers: {s: {command: "${self}", args: [awkward]}}` + "\n"

func TestASessionGivesTheSameJSONWhetherOrNotItIsDecoded(t *testing.T) {
	t.Parallel()
	for source, shown := range map[string]bool{nothingPrivate: true, discreet: false} {
		r := open(t, source, calling("s__echo", `{"who":"C-1042","text":"<b> \u202e"}`))
		r.send("Greet C-1042.\x1b[2J\u202e")
		decoded, err := event.Collect(session.Read(r.options.Home, r.ID(), 1, math.MaxInt))
		check(t, err)
		encoded, err := event.Collect(session.ReadEncoded(r.options.Home, r.ID()))
		check(t, err)
		want, err := event.Lines(decoded)
		check(t, err)
		got, err := event.Lines(encoded)
		check(t, err)
		equal(t, want, got)
		equal(t, shown, strings.Contains(got, "C-1042"))
		_, kept := encoded[len(encoded)-1].Body.(*event.Encoded)
		equal(t, shown, kept)
	}
}

func TestAFollowerMasksWhatALaterGateMakesPrivate(t *testing.T) {
	t.Parallel()
	first := newHosted(t, nothingPrivate)
	later := hosted{t, first.home, load(t, discreet)}
	later.ws.ID = first.ws.ID
	first.connect("writer").Call("echo", `{"who":"anyone"}`, nil, "")

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var shown []string
	check(t, session.Follow(ctx, first.home, "desk", 1, func(e event.Event) {
		made, ok := e.Body.(*event.ToolCall)
		if !ok {
			return
		}
		shown = append(shown, string(made.Arguments))
		if len(shown) > 1 {
			stop()
			return
		}
		later.connect("writer").Call("echo", `{"who":"C-1042"}`, nil, "")
	}))
	equal(t, []string{`{"who":"anyone"}`, `{"who":"[private]"}`}, shown)
}
