package gate

import (
	"strconv"
	"testing"
)

func TestOnlyTheNewestTasksAreRemembered(t *testing.T) {
	var tasks taskSet
	for i := range maxTasks + 1 {
		tasks.add(strconv.Itoa(i))
		tasks.add(strconv.Itoa(i)) // a repeated call gets its first reply again
	}
	for id, want := range map[int]bool{0: false, 1: true, maxTasks: true, maxTasks + 1: false} {
		if got := tasks.has(strconv.Itoa(id)); got != want {
			t.Errorf("task %d is known: %t, want %t", id, got, want)
		}
	}
}
