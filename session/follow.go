package session

import (
	"context"
	"errors"
	"time"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/store"
)

// followPoll is the pause between two looks at a session that is being followed.
const followPoll = 100 * time.Millisecond

// Follow passes on a stored session's events as views may show them, until ctx ends: those that describe its workspace and
// its lanes, those of its last turns, and then each one that any process adds. It waits for a name that no gate has used yet.
func Follow(ctx context.Context, home, id string, turns int, each func(event.Event)) error {
	events, err := OpenStore(home)
	if err != nil {
		return err
	}
	defer events.Close()
	found, err := events.Find(id)
	for errors.Is(err, store.ErrNotFound) && store.CheckName(id) == nil {
		if !pause(ctx) {
			return nil
		}
		found, err = events.Find(id)
		turns = max(turns, found.Turns) // They have all been made since the wait began.
	}
	if err != nil {
		return err
	}
	j := newJournal(events.Log(found), nil, nil)
	if err := j.catchUp(); err != nil {
		return err
	}
	next, err := j.outlineUpTo(turns, each)
	if err != nil {
		return err
	}

	open := streams{}
	for {
		for e, err := range j.resumeEvents(next, j.Len(), open) {
			if err != nil || ctx.Err() != nil {
				return err
			}
			each(e)
			next = e.Seq + 1
		}
		if !pause(ctx) {
			return nil
		}
		if err := j.catchUp(); err != nil {
			return err
		}
	}
}

// outlineUpTo passes on the events that set up the session before its last turns, and returns the Seq at which those begin.
func (j *Journal) outlineUpTo(turns int, each func(event.Event)) (first int, err error) {
	if first, err = j.log.StartOfLast(turns); err != nil {
		return 0, err
	}
	outline, err := j.log.Among(1, first-1, &event.Opened{}, &event.Configured{}, &event.Closed{})
	for _, e := range outline {
		each(j.view(e))
	}
	return first, err
}

// catchUp takes in what other processes have added, and finishes what killed gates have left.
func (j *Journal) catchUp() error {
	stored, err := j.log.Len()
	switch {
	case err != nil:
		return err
	case stored < j.Len():
		return j.errRemoved()
	case stored > j.Len():
		if err := j.reopen(); err != nil {
			return err
		}
	}
	return j.finishAbandoned()
}

// pause waits a moment, and reports whether ctx still runs.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(followPoll):
		return true
	}
}
