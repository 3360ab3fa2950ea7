package parallel

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each calls work for each index below n, on every core, and stops at the first error.
// A goroutine takes batch indexes at a time, and a single batch needs none.
func Each(n, batch int, work func(i int) error) error {
	var taken atomic.Int64
	worker := func() error {
		for {
			end := int(taken.Add(int64(batch)))
			for i := end - batch; i < min(end, n); i++ {
				if err := work(i); err != nil {
					taken.Add(int64(n))
					return err
				}
			}
			if end >= n {
				return nil
			}
		}
	}
	if n <= batch {
		return worker()
	}
	var workers errgroup.Group
	for range runtime.GOMAXPROCS(0) {
		workers.Go(worker)
	}
	return workers.Wait()
}
