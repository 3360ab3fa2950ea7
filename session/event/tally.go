package event

import (
	"github.com/parallax/parallax/mcpconn/call"
)

// Tally sums up a run of events.
type Tally struct {
	Allowed  int `json:"allowed"`
	Denied   int `json:"denied"`
	Failed   int `json:"failed"`
	Unknown  int `json:"unknown"`
	Held     int `json:"held"`
	Breaches int `json:"breaches"`
	// Unexplained counts the calls after which the state changed with no permitted call to explain it, unless they count as breaches.
	Unexplained int `json:"unexplained,omitempty"`
	// Ungated counts the times that a program of the user's worked outside the gate.
	Ungated int `json:"ungated,omitempty"`

	// ModelCalls leaves out replies that were reused.
	ModelCalls int `json:"model_calls"`
	Tokens     int `json:"tokens"`
	// Cost is in US dollars. It is only a lower bound where Unpriced, the calls of unknown cost, is above zero.
	Cost     float64 `json:"priced_usd"`
	Unpriced int     `json:"unpriced"`
}

// Add counts one more event.
func (t *Tally) Add(body Body) {
	switch b := body.(type) {
	case *ToolResult:
		switch b.Outcome {
		case call.Allowed:
			t.Allowed++
		case call.Denied:
			t.Denied++
		case call.Failed:
			t.Failed++
		case call.Unknown:
			t.Unknown++
		case call.Held:
			t.Held++
		}
		if b.Breach {
			t.Breaches++
		}
	case *LateChange:
		if b.Breach {
			t.Breaches++
		} else if b.Unexplained {
			t.Unexplained++
		}
	case *Unseen:
		if b.Ungated() {
			t.Ungated++
		}
		if b.Gap == NoModelCall {
			t.Unpriced++ // The program may have paid for calls that went around the proxy.
		}
		if len(b.Leaked) > 0 {
			t.Breaches++
		}
	case *ModelCall:
		if b.Reused {
			return
		}
		t.ModelCalls++
		t.Tokens += b.Usage.Total()
		if b.Cost == nil {
			t.Unpriced++
		} else {
			t.Cost += *b.Cost
		}
	}
}

// Alarms counts what makes a command fail although its turns were answered.
func (t Tally) Alarms() int { return t.Breaches + t.Unexplained }
