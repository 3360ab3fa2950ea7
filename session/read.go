package session

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/parallax/parallax/session/event"
)

// pageSize is how many events are read from the store at a time.
const pageSize = 500

// Events returns the events from one Seq to another, both included, as views may show them.
func (j *Journal) Events(from, to int) ([]event.Event, error) {
	return event.Collect(j.events(from, to))
}

// All yields the events so far, as views may show them. It holds few at a time, however many there are.
func (j *Journal) All() iter.Seq2[event.Event, error] { return j.events(1, j.Len()) }

// Chat yields the requests and the answers up to a Seq, as views may show them. It reads no other event.
func (j *Journal) Chat(to int) iter.Seq2[event.Event, error] {
	const span = 50_000
	return func(yield func(event.Event, error) bool) {
		for first := 1; first <= to; first += span {
			page, err := j.log.Among(first, min(to, first+span-1), &event.Message{}, &event.Answer{})
			if err != nil {
				yield(event.Event{}, err)
				return
			}
			for _, e := range page {
				if !yield(j.view(e), nil) {
					return
				}
			}
		}
	}
}

// Turn returns one turn as views may show it, after the events that describe its workspace and its lane.
func (j *Journal) Turn(lane, number int) ([]event.Event, error) {
	turn, err := j.log.Turn(lane, number)
	if len(turn) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("lane %d has no turn %d", lane, number))
	}
	outline, err := j.log.Among(1, turn[0].Seq-1, &event.Opened{}, &event.Configured{})
	var events []event.Event
	for _, of := range []int{0, lane} { // The workspace is described in no lane.
		for _, e := range slices.Backward(outline) {
			if e.Lane == of {
				e.Turn = number
				events = append(events, j.view(e))
				break
			}
		}
	}
	open := streams{}
	for _, e := range turn {
		events = append(events, j.view(open.recut(e, j.privacy.values)))
	}
	return events, err
}

// Read yields a stored session's events from one Seq to another, as views may show them.
// It holds few at a time, and each loop over it reads the store anew. An error is the last thing that it yields.
func Read(home, id string, from, to int) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		stored, err := OpenStore(home)
		if err != nil {
			yield(event.Event{}, err)
			return
		}
		defer stored.Close()
		found, err := stored.Find(id)
		j := newJournal(stored.Log(found), nil, nil)
		if err == nil {
			err = j.catchUp()
		}
		if err != nil {
			yield(event.Event{}, err)
			return
		}
		j.events(from, to)(yield)
	}
}

func (j *Journal) errRemoved() error {
	return fmt.Errorf("session %s was removed while it was being read", j.log.ID())
}

// Load returns all of a stored session's events, as views may show them.
func Load(home, id string) ([]event.Event, error) {
	return event.Collect(Read(home, id, 1, math.MaxInt))
}

func (j *Journal) events(from, to int) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) { j.resumeEvents(from, to, streams{})(yield) }
}

// resumeEvents goes on from an earlier read, which ended in the middle of the open streams.
func (j *Journal) resumeEvents(from, to int, open streams) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for first, last := max(from, 1), min(to, j.Len()); first <= last; first += pageSize {
			end := min(last, first+pageSize-1)
			page, err := j.log.Range(first, end)
			if err == nil && len(page) <= end-first {
				err = j.errRemoved()
			}
			if err != nil {
				yield(event.Event{}, err)
				return
			}
			for _, e := range page {
				if !yield(j.view(open.recut(e, j.privacy.values)), nil) {
					return
				}
			}
		}
	}
}
