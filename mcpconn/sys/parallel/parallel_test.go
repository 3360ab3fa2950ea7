package parallel_test

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/parallax/parallax/mcpconn/sys/parallel"
)

func TestResultsKeepTheirOrderWhenALaterOneIsReadyFirst(t *testing.T) {
	values, second := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, make(chan struct{})
	var got []int
	for n := range parallel.Map(slices.Values(values), func(n int) (int, error) {
		switch n {
		case 0:
			<-second
		case 1:
			close(second)
		}
		return n, nil
	}) {
		got = append(got, n)
	}
	if !slices.Equal(got, values) {
		t.Errorf("got %v", got)
	}
}

func TestAnErrorEndsTheLoopAndNothingRunsAfterIt(t *testing.T) {
	var begun, ended atomic.Int32
	endless := func(yield func(int) bool) {
		for n := 0; ; n++ {
			begun.Add(1)
			if !yield(n) {
				return
			}
		}
	}
	failure := errors.New("three")
	var errs []error
	for _, err := range parallel.Map(endless, func(n int) (int, error) {
		defer ended.Add(1)
		if n == 3 {
			return 0, failure
		}
		return n, nil
	}) {
		errs = append(errs, err)
	}
	if !slices.Equal(errs, []error{nil, nil, nil, failure}) || begun.Load() != ended.Load() {
		t.Errorf("got %v, and %d of %d calls had ended", errs, ended.Load(), begun.Load())
	}
}

func TestEachVisitsEveryIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 4, 5, 103} {
		visits := make([]int, n)
		err := parallel.Each(n, 4, func(i int) error {
			visits[i]++
			return nil
		})
		if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("%d indexes were visited %v times: %v", n, visits, err)
		}
	}
}
