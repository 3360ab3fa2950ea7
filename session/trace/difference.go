package trace

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/parallax/parallax/session/event"
)

// Difference is where two lanes first part in a turn.
type Difference struct {
	// Sentence says it, or says that there is none. It is empty while it is too early to tell.
	Sentence string
	// Details list, where two users are both allowed a call, the rows of its result that only one of them got.
	Details []string
	// Pair holds the rows at which the paths part. Both are nil where they do not.
	Pair
}

// Marks reports whether row is one at which the paths part.
func (d Difference) Marks(row *Row) bool { return row != nil && (row == d.A || row == d.B) }

// Compare finds the first difference between one turn in two lanes: of route, call, arguments, outcome or result.
// It passes over a read that differs only because the first lane wrote to a live server, and over the ids and times
// that a server makes anew for each call. Either turn may be nil or still running.
func Compare(a, b *Turn) Difference {
	d := firstDifference(a, b)
	if d.Sentence != "" {
		d.Sentence += unseenCaveat(a, b)
	}
	return d
}

func firstDifference(a, b *Turn) Difference {
	if a == nil || b == nil || a == b || !a.Begun || !b.Begun {
		return Difference{}
	}
	if !a.SameRequest(b) {
		return Difference{Sentence: "The lanes were asked different things."}
	}
	pathA, pathB := a.path(), b.path()
	var drifted, generated *Row
	for i := range max(len(pathA), len(pathB)) {
		x, y := at(pathA, i), at(pathB, i)
		if x == nil && !a.Done || y == nil && !b.Done {
			return Difference{}
		}
		sentence := part(a, b, x, y)
		if sentence != "" && differOnlyInGenerated(x, y, generated != nil) {
			sentence, generated = "", cmp.Or(generated, x)
		}
		if sentence != "" {
			if !x.refused() && !y.refused() { // A refusal is the whole story: it explains what was never tried.
				sentence += a.untried() + b.untried()
			}
			return Difference{Sentence: sentence, Details: differingRows(x, y), Pair: Pair{x, y}}
		}
		if drifted == nil && (x.drifted() || y.drifted()) {
			drifted = x
		}
		if x.Pending || y.Pending {
			return Difference{}
		}
	}
	switch last := len(pathA) - 1; {
	case !a.Done || !b.Done:
		return Difference{}
	case last >= 0 && (pathA[last].Kind == Stop || pathA[last].Kind == Failure):
		return Difference{Sentence: "The paths do not part, but neither lane finishes: each " + action(pathA[last]) + "."}
	case drifted != nil:
		return Difference{Sentence: "The paths do not part, though " + drifted.call.name() + " reads state that the first lane has changed."}
	case generated != nil:
		return Difference{Sentence: "The paths do not part: same route, calls and outcomes, though " + generated.call.name() + " returns other ids or times."}
	case a.Answer() != b.Answer():
		return Difference{Sentence: "The paths do not part: same route, calls and outcomes. Only the answers' wording differs."}
	default:
		return Difference{Sentence: "The paths do not part: same route, calls, outcomes and answer."}
	}
}

// path gives the rows that decide where a turn goes.
func (t *Turn) path() []*Row {
	return slices.DeleteFunc(slices.Clone(t.Rows), func(r *Row) bool {
		return r.Kind != Route && r.Kind != Call && r.Kind != Stop && r.Kind != Failure
	})
}

func at(rows []*Row, i int) *Row {
	if i < len(rows) {
		return rows[i]
	}
	return nil
}

// part says how step x of a differs from step y of b, or gives "". One of the steps may be nil.
func part(a, b *Turn, x, y *Row) string {
	both := x != nil && y != nil
	switch {
	case both && x.Kind == Call && x.step == y.step:
		if how := callDifference(a.Lane.trace, x, y); how != "" {
			return "The paths part at " + x.call.name() + ": " + how + "."
		}
		return ""
	case both && x.Kind == Route && y.Kind == Route && x.Agent != y.Agent && !x.Route().HandsBack() && !y.Route().HandsBack():
		return fmt.Sprintf("The paths part at the route: %s in one lane, %s in the other.", x.Agent, y.Agent)
	case action(x) == action(y):
		return ""
	default:
		nameA, nameB := a.Label(), b.Label()
		if nameA == nameB {
			nameA, nameB = fmt.Sprint("lane ", a.Lane.ID), fmt.Sprint("lane ", b.Lane.ID)
		}
		return fmt.Sprintf("The paths part where “%s” %s and “%s” %s.", nameA, action(x), nameB, action(y))
	}
}

func action(r *Row) string {
	if r == nil {
		return "makes no more calls"
	}
	switch b := r.Events[0].Body.(type) {
	case *event.Routed:
		if b.HandsBack() {
			return "hands the request back"
		}
		return "routes to " + r.Agent
	case *event.Stopped:
		return "is stopped " + stoppedBy(b.Limit)
	case *event.Failed:
		return "ends in an error"
	default:
		return "calls " + r.call.name()
	}
}
