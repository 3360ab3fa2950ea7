package remote

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strconv"
	"time"

	"github.com/parallax/parallax/mcpconn/wire"
)

// cursor is what a stream of server-sent events has said about resuming it.
type cursor struct {
	lastID string
	retry  time.Duration
}

// messages yields the data of each message event, and ends with an error if the stream breaks.
// An event that the stream ends inside is dropped, as the standard asks.
func (c *cursor) messages(stream io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		lines := bufio.NewScanner(stream)
		lines.Buffer(nil, wire.MaxFrame+len("data: \r\n"))
		var data []byte
		id, isMessage := c.lastID, true
		for lines.Scan() {
			line := bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))
			if len(line) == 0 {
				c.lastID = id
				if data = bytes.TrimSpace(data); isMessage && len(data) > 0 && !yield(data, nil) {
					return
				}
				data, isMessage = nil, true
				continue
			}
			field, value, _ := bytes.Cut(line, []byte(":"))
			value = bytes.TrimPrefix(value, []byte(" "))
			switch string(field) {
			case "data":
				if len(data)+len(value) > wire.MaxFrame {
					yield(nil, wire.ErrTooLong)
					return
				}
				data = append(append(data, value...), '\n')
			case "event":
				isMessage = len(value) == 0 || string(value) == "message"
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
			yield(nil, wire.ErrTooLong)
		case err != nil:
			yield(nil, err)
		}
	}
}
