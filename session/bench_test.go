package session_test

import (
	"testing"

	"github.com/parallax/parallax/session/event"
)

func unobserved(r *rig) { r.options.Observe = nil }

// BenchmarkWarmTurn is a routed read on open connections: three model calls, one tool call, and every event stored.
func BenchmarkWarmTurn(b *testing.B) {
	r := open(b, "orbit", unobserved)
	check(b, r.Lane(1).Connect(b.Context()))
	for b.Loop() {
		check(b, r.Lane(1).Send(b.Context(), event.Message{Text: "Is SAML supported?", Alone: true}))
		r.requests = nil
	}
}

// BenchmarkWitnessedWrite is one write by hand: witnessed, and synced to the disk before and after.
func BenchmarkWitnessedWrite(b *testing.B) {
	r := open(b, awkward, unobserved)
	check(b, r.Lane(1).Connect(b.Context()))
	for b.Loop() {
		_, err := r.Lane(1).Call(b.Context(), event.Operation{Tool: "write"})
		check(b, err)
	}
}

// BenchmarkRoleSwitch lasts until the new subprocess has listed its tools.
func BenchmarkRoleSwitch(b *testing.B) {
	r := open(b, awkward, unobserved)
	for i := 0; b.Loop(); i++ {
		check(b, r.Lane(1).SwitchRole(b.Context(), []string{"reader", "writer"}[i%2]))
	}
}

// BenchmarkLargeResult is one read of 10 MB: through the gate, masked and stored.
func BenchmarkLargeResult(b *testing.B) {
	r := open(b, awkward, unobserved)
	check(b, r.Lane(1).Connect(b.Context()))
	for b.Loop() {
		_, err := r.Lane(1).Call(b.Context(), event.Operation{Tool: "big", Arguments: []byte(`{"bytes":10000000}`)})
		check(b, err)
	}
}
