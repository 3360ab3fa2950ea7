package trace

import (
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Pair is one line of two traces that stand side by side. One of its rows may be nil.
type Pair struct{ A, B *Row }

// Align puts the rows of the same step beside each other, and keeps each side's order.
// A view that leaves some rows out passes only those that it shows.
func Align(a, b []*Row) []Pair {
	var pairs []Pair
	i, j := 0, 0
	same := func(until int) {
		for ; i < until; i, j = i+1, j+1 {
			pairs = append(pairs, Pair{a[i], b[j]})
		}
	}
	for _, d := range lcs.DiffLines(steps(a), steps(b)) {
		same(d.Start)
		pairs = append(pairs, byKind(a[d.Start:d.End], b[d.ReplStart:d.ReplEnd])...)
		i, j = d.End, d.ReplEnd
	}
	same(len(a))
	return pairs
}

func steps(rows []*Row) []string {
	steps := make([]string, len(rows))
	for i, row := range rows {
		steps[i] = row.step
	}
	return steps
}

// byKind aligns rows that show different steps, so that a call still stands beside a call.
func byKind(a, b []*Row) []Pair {
	var pairs []Pair
	for _, row := range a {
		match := slices.IndexFunc(b, func(other *Row) bool { return other.Kind == row.Kind })
		if match < 0 {
			pairs = append(pairs, Pair{A: row})
			continue
		}
		for _, other := range b[:match] {
			pairs = append(pairs, Pair{B: other})
		}
		pairs, b = append(pairs, Pair{row, b[match]}), b[match+1:]
	}
	for _, other := range b {
		pairs = append(pairs, Pair{B: other})
	}
	return pairs
}
