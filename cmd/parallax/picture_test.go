package main

import (
	"encoding/xml"
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/parallax/parallax/cmd/internal/svgcast"
	"github.com/parallax/parallax/cmd/internal/termtest"
	"github.com/parallax/parallax/themes"
)

var picture = flag.Bool("picture", false, "write docs/demo.svg")

// TestPicture records the README's picture from the real binary: go test ./cmd/parallax -run TestPicture -picture
func TestPicture(t *testing.T) {
	const maxSize = 300_000
	s := newSeat(t)
	r := svgcast.Cast{
		Title: "Parallax sends one request as writer and as reader. The first call is allowed, and the second is denied and changes nothing.",
		Width: 112, Height: 25, Theme: themes.Builtin()[0],
	}
	term := s.open(r.Width, r.Height)
	// shoot takes the screen once it shows the texts and has stopped changing.
	shoot := func(hold time.Duration, texts ...string) {
		term.Wait(texts...)
		term.WaitGone("working")
		var shot string
		for shot != term.Styled() {
			shot = term.Styled()
			time.Sleep(60 * time.Millisecond)
		}
		r.Add(shot, hold)
	}

	shoot(2500*time.Millisecond, "connected as reader and writer", "create_ticket  write")
	typed := 0
	for word := range strings.SplitAfterSeq(ticketRequest, " ") {
		term.Type(word)
		typed += len(word)
		shoot(160*time.Millisecond, "▌ "+strings.TrimSpace(ticketRequest[:typed]))
	}
	term.Type(termtest.Enter)
	shoot(3*time.Second, "tickets.json changed: + T-001", "Created T-001.")
	term.Type(termtest.Ctrl('r'))
	shoot(1200*time.Millisecond, "› reader, unless")
	term.Type(termtest.Down)
	shoot(1500*time.Millisecond, "▌ reader")
	term.Type(termtest.Enter)
	shoot(7*time.Second, "tickets.json unchanged", "The paths part at create_ticket", "1 allowed · 1 denied")

	svg := r.SVG()
	if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil || len(svg) > maxSize {
		t.Fatalf("the picture has %d bytes: %v", len(svg), err)
	}
	if !strings.Contains(svg, "tickets.json unchanged") || strings.Contains(svg, os.TempDir()) {
		t.Fatalf("the picture lacks the refusal, or names a folder:\n%s", svg)
	}
	if *picture {
		if err := os.WriteFile("../../docs/demo.svg", []byte(svg), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
