// Package parallel spreads the work of a loop over the processor's cores.
package parallel

import (
	"iter"
	"sync"
)

// ahead is how many values are worked on beyond the one that is awaited. It bounds the memory that results take.
const ahead = 2

// Map yields what fn makes of each value, in order, and works on the next few meanwhile. An error is the last thing that it yields.
// Only fn runs on other goroutines, and every call of it has returned when the loop ends.
func Map[In, Out any](values iter.Seq[In], fn func(In) (Out, error)) iter.Seq2[Out, error] {
	type result struct {
		out Out
		err error
	}
	return func(yield func(Out, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		var pending []chan result
		yieldOldest := func() bool {
			oldest := <-pending[0]
			pending = pending[1:]
			return yield(oldest.out, oldest.err) && oldest.err == nil
		}
		for value := range values {
			done := make(chan result, 1)
			pending = append(pending, done)
			running.Go(func() {
				out, err := fn(value)
				done <- result{out, err}
			})
			if len(pending) > ahead && !yieldOldest() {
				return
			}
		}
		for len(pending) > 0 {
			if !yieldOldest() {
				return
			}
		}
	}
}
