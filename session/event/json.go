package event

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/parallax/parallax/session/datafile"
	"github.com/parallax/parallax/session/sanitize"
)

// Format is the version of the JSON form. A change that an older reader would misread raises it.
const Format = 1

// header is the part of the JSON form that every event has. The body's fields stand beside it.
type header struct {
	Type    string    `json:"type"`
	Lane    int       `json:"lane"`
	Turn    int       `json:"turn"`
	Seq     int       `json:"seq"`
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
}

var bodies = func() map[string]func() Body {
	byType := make(map[string]func() Body, len(kinds))
	for _, kind := range kinds {
		byType[kind().Type()] = kind
	}
	return byType
}()

// decoding reads what encoding/json would, but in one pass, where that checks the whole text first.
var decoding = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

// emptyBody returns the function that makes an empty body of a type.
func emptyBody(kind string) (func() Body, error) {
	empty, ok := bodies[kind]
	if !ok {
		return nil, fmt.Errorf("unknown event type %q", kind)
	}
	return empty, nil
}

// DecodeBody reads the body of an event of the given type.
func DecodeBody(kind string, data []byte) (Body, error) {
	empty, err := emptyBody(kind)
	if err != nil {
		return nil, err
	}
	body := empty()
	return body, jsonv2.Unmarshal(data, body, decoding)
}

// MarshalJSON gives the event as one flat object.
func (e Event) MarshalJSON() ([]byte, error) { return e.appendJSON(nil) }

func (e Event) appendJSON(out []byte) ([]byte, error) {
	head, err := json.Marshal(&header{e.Body.Type(), e.Lane, e.Turn, e.Seq, e.Time.UTC(), e.Session})
	if err != nil {
		return nil, err
	}
	out = append(out, head...)
	body, err := encodeBody(e.Body)
	if err != nil || len(body) == len("{}") {
		return out, err
	}
	out[len(out)-1] = ','
	return append(out, body[1:]...), nil
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (e *Event) UnmarshalJSON(data []byte) error {
	var h header
	if err := json.Unmarshal(data, &h); err != nil {
		return err
	}
	body, err := DecodeBody(h.Type, data)
	*e = Event{Seq: h.Seq, Time: h.Time, Session: h.Session, Lane: h.Lane, Turn: h.Turn, Body: body}
	return err
}

// Lines gives events as JSON Lines. No character in them can act on a terminal.
func Lines(events []Event) (_ string, err error) {
	const usualLine = 512
	lines := make([]byte, 0, usualLine*len(events))
	for _, e := range events {
		if lines, err = e.appendJSON(lines); err != nil { // An encoder would check and compact each again.
			return "", err
		}
		lines = append(lines, '\n')
	}
	return sanitize.JSON(string(lines)), nil
}

// Write writes the [Lines] of events.
func Write(w io.Writer, events ...Event) error {
	lines, err := Lines(events)
	if err == nil {
		_, err = io.WriteString(w, lines)
	}
	return err
}

// Read reads a whole JSON Lines export.
func Read(r io.Reader) ([]Event, error) { return Collect(Scan(r)) }

// Scan yields the events of a JSON Lines export, one at a time. An error is the last thing that it yields.
func Scan(r io.Reader) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		lines := json.NewDecoder(datafile.UTF8(r))
		for n := 1; ; n++ {
			var e Event
			err := lines.Decode(&e)
			switch {
			case errors.Is(err, io.EOF) && n > 1:
				return
			case errors.Is(err, io.EOF):
				err = errors.New("the file is empty")
			case errors.Is(err, io.ErrUnexpectedEOF):
				err = errors.New("the file ends in the middle of it")
			}
			if err != nil {
				err = fmt.Errorf("event %d cannot be read (%w); use a file written by `parallax export --format jsonl`", n, err)
			}
			if opened, ok := e.Body.(*Opened); ok {
				err = cmp.Or(datafile.CheckVersion("the export", opened.Format, Format), err)
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// Collect gathers a run of events, or returns its error.
func Collect(events iter.Seq2[Event, error]) (all []Event, _ error) {
	for e, err := range events {
		if err != nil {
			return nil, err
		}
		all = append(all, e)
	}
	return all, nil
}
