package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"strconv"
	"time"

	"github.com/parallax/parallax/mcpconn/wire"
)

// messageEvent names the events that hold a frame. It is also the name of an event that gives none.
const messageEvent = "message"

// event is one server-sent event.
type event struct {
	name string
	data []byte
}

// cursor is what a stream of server-sent events has said about resuming it.
type cursor struct {
	lastID string
	retry  time.Duration
}

// events yields each event that has data, and ends with an error if the stream breaks.
// An event that the stream ends inside is dropped, as the standard asks.
func (c *cursor) events(stream io.Reader) iter.Seq2[event, error] {
	return func(yield func(event, error) bool) {
		lines := bufio.NewScanner(stream)
		lines.Buffer(nil, wire.MaxFrame+len("data: \r\n"))
		lines.Split(new(lineSplitter).split)
		var next event
		id := c.lastID
		for lines.Scan() {
			line := bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))
			if len(line) == 0 {
				c.lastID = id
				if data := bytes.TrimSpace(next.data); len(data) > 0 && !yield(event{cmp.Or(next.name, messageEvent), data}, nil) {
					return
				}
				next = event{}
				continue
			}
			field, value, _ := bytes.Cut(line, []byte(":"))
			value = bytes.TrimPrefix(value, []byte(" "))
			switch string(field) {
			case "data":
				if len(next.data)+len(value) > wire.MaxFrame {
					yield(event{}, wire.ErrTooLong)
					return
				}
				next.data = append(append(next.data, value...), '\n')
			case "event":
				next.name = string(value)
			case "id":
				id = string(value)
			case "retry":
				if ms, err := strconv.ParseUint(string(value), 10, 31); err == nil {
					c.retry = time.Duration(ms) * time.Millisecond
				}
			}
		}
		switch err := lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield(event{}, wire.ErrTooLong)
		case err != nil:
			yield(event{}, err)
		}
	}
}

// lineSplitter is [bufio.ScanLines], but does not search a long line from its start again after each read.
type lineSplitter struct{ searched int }

func (s *lineSplitter) split(data []byte, atEOF bool) (int, []byte, error) {
	if !atEOF && bytes.IndexByte(data[s.searched:], '\n') < 0 {
		s.searched = len(data)
		return 0, nil, nil
	}
	s.searched = 0
	return bufio.ScanLines(data, atEOF)
}
