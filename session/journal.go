package session

import (
	"errors"
	"sync"
	"time"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/store"
)

// Journal is the one way in and out of a session's events: secrets are masked on the way in, and private values on the way out.
type Journal struct {
	log     store.Log
	secrets *redact.Masker
	observe func(event.Event)
	// onlyCopies is set where no call can change anything that lasts, so that no event need wait for the disk.
	onlyCopies bool

	mu      sync.Mutex
	seq     int
	tally   event.Tally
	privacy privacy
	// recalled is the store's mark for the private values that privacy has been given.
	recalled int64
	// streams are those that the observer is in the middle of.
	streams streams
	// cataloged holds the digest of the catalog last recorded for each connection.
	cataloged map[mcpconn.Key]string
}

func newJournal(log store.Log, secrets *redact.Masker, observe func(event.Event)) *Journal {
	return &Journal{log: log, secrets: secrets, observe: observe, privacy: newPrivacy(), streams: streams{}, cataloged: map[mcpconn.Key]string{}}
}

// reopen picks up where the stored events end. It reads few of them, however many there are.
// Gates that share a session do this at every call, so it takes in only the openings that it has not seen.
func (j *Journal) reopen() error {
	stored, err := j.log.Len()
	if err != nil {
		return err
	}
	openings, err := j.log.Among(j.seq+1, stored, &event.Opened{})
	if err != nil {
		return err
	}
	for _, e := range openings {
		j.privacy.learn(e.Body)
	}
	j.seq = stored
	if err := j.recall(); err != nil {
		return err
	}

	done, ok, err := j.log.Last(&event.Done{})
	if err != nil {
		return err
	}
	j.tally = event.Tally{}
	if ok {
		j.tally = done.Body.(*event.Done).Total
	}
	later, err := j.log.Range(done.Seq+1, j.seq)
	for _, e := range later {
		j.tally.Add(e.Body)
	}
	return err
}

// recall takes in the private values that other sessions have stored.
func (j *Journal) recall() error {
	if len(j.privacy.names) == 0 {
		return nil
	}
	values, mark, err := j.log.Private(j.recalled)
	if err == nil {
		j.privacy.values.Add(values...)
		j.recalled = mark
	}
	return err
}

// record stores an event, tells the observer, and returns the event as stored.
func (j *Journal) record(lane, turn int, body event.Body) (event.Event, error) {
	body = event.Rewrite(body, j.secrets.Text, j.secrets.JSON)
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, value := range j.privacy.learn(body) {
		if err := j.log.AddPrivate(value); err != nil {
			return event.Event{}, err
		}
	}
	switch body.(type) {
	case *event.Opened, *event.ToolResult: // a server may answer with what another process has sent it
		if err := j.recall(); err != nil {
			return event.Event{}, err
		}
	}
	e, err := j.append(lane, turn, body)
	for errors.Is(err, store.ErrTaken) { // Gates share a session.
		if err = j.reopen(); err == nil {
			e, err = j.append(lane, turn, body)
		}
	}
	if err != nil {
		return event.Event{}, err
	}
	if j.observe != nil {
		j.observe(j.privacy.view(j.streams.recut(e, j.privacy.values)))
	}
	return e, nil
}

// append stores an event after the last that the journal knows of.
func (j *Journal) append(lane, turn int, body event.Body) (event.Event, error) {
	if done, ok := body.(*event.Done); ok {
		done.Total = j.tally
	}
	e := event.Event{Seq: j.seq + 1, Time: time.Now().Truncate(time.Microsecond), Session: j.log.ID(), Lane: lane, Turn: turn, Body: body}
	if err := j.log.Append(e, durable(body) && !j.onlyCopies); err != nil {
		return event.Event{}, err
	}
	j.seq++
	j.tally.Add(body)
	return e, nil
}

// durable reports whether an event must be on the disk before anything else happens: those around a call that may change something.
func durable(body event.Body) bool {
	switch b := body.(type) {
	case *event.ToolCall:
		return b.Tier != call.Read
	case *event.ToolResult:
		return b.Tier != call.Read && b.Sent
	default:
		return false
	}
}

// newCatalog reports whether a connection's catalog differs from the one last recorded for it, and notes it as recorded.
func (j *Journal) newCatalog(key mcpconn.Key, digest string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	last := j.cataloged[key]
	j.cataloged[key] = digest
	return last != digest
}

// Len is the number of the session's events, and so the Seq of the last.
func (j *Journal) Len() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.seq
}

func (j *Journal) view(e event.Event) event.Event {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.privacy.view(e)
}

// Tally sums up the whole session.
func (j *Journal) Tally() event.Tally {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.tally
}
