package session

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/parallax/parallax/mcpconn/sys/parallel"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/store"
)

// pageSize is how many events are read from the store at a time.
const pageSize = 150

// Events returns the events from one Seq to another, both included, as views may show them.
func (j *Journal) Events(from, to int) ([]event.Event, error) {
	return event.Collect(j.events(from, to))
}

// All yields the events so far, as views may show them. It holds few at a time, however many there are.
func (j *Journal) All() iter.Seq2[event.Event, error] { return j.events(1, j.Len()) }

// Chat yields the requests and the answers up to a Seq, as views may show them. It reads no other event.
func (j *Journal) Chat(to int) iter.Seq2[event.Event, error] {
	const chatPageSize = 15 * pageSize // Few of a session's events are chat.
	return j.paged(1, to, chatPageSize, streams{}, func(first, last int) ([]event.Event, error) {
		return j.log.Among(first, last, &event.Message{}, &event.Answer{})
	})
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
	return readStored(home, id, func(j *Journal) iter.Seq2[event.Event, error] { return j.events(from, to) })
}

// ReadEncoded is [Read] of a whole session, for writing it as JSON. A body that is shown as it is stored comes as an
// [event.Encoded], except for those that describe the workspace.
func ReadEncoded(home, id string) iter.Seq2[event.Event, error] {
	return readStored(home, id, func(j *Journal) iter.Seq2[event.Event, error] {
		return j.paged(1, j.Len(), pageSize, streams{}, j.pageReader(func(kind string, data []byte) (event.Body, error) {
			if j.privacy.alters(kind) || kind == (*event.Opened)(nil).Type() {
				return event.DecodeBody(kind, data)
			}
			return event.KeepEncoded(kind, data)
		}))
	})
}

func readStored(home, id string, events func(*Journal) iter.Seq2[event.Event, error]) iter.Seq2[event.Event, error] {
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
		events(j)(yield)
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
	return j.paged(max(from, 1), min(to, j.Len()), pageSize, open, j.pageReader(event.DecodeBody))
}

// pageReader returns a function that reads every event from one Seq to another, and fails if any is gone.
func (j *Journal) pageReader(decode store.Decoder) func(first, last int) ([]event.Event, error) {
	return func(first, last int) ([]event.Event, error) {
		page, err := j.log.RangeWith(decode, first, last)
		if err == nil && len(page) <= last-first {
			err = j.errRemoved()
		}
		return page, err
	}
}

// paged yields the view of each event that read gives. It asks for size events at a time, and a few pages ahead.
func (j *Journal) paged(from, to, size int, open streams, read func(first, last int) ([]event.Event, error)) iter.Seq2[event.Event, error] {
	starts := func(yield func(int) bool) {
		for first := from; first <= to; first += size {
			if !yield(first) {
				return
			}
		}
	}
	pages := parallel.Map(starts, func(first int) ([]event.Event, error) { return read(first, min(to, first+size-1)) })
	return func(yield func(event.Event, error) bool) {
		for page, err := range pages {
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
