package replay

import (
	"fmt"
	"io"
	"math"

	"github.com/parallax/parallax/session/event"
)

// Read reads a JSON Lines export, and refuses one whose events no session could have written.
func Read(path string) ([]event.Event, error) {
	file, err := event.OpenFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	events, err := event.Read(io.LimitReader(file, event.MaxFileSize))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	seq, first, last := 0, math.MaxInt, 0
	for i, e := range events {
		if e.Lane != 0 {
			first, last = min(first, e.Turn), max(last, e.Turn)
		}
		fault := ""
		lane, configures := e.Body.(*event.Configured)
		switch {
		case e.Seq <= seq:
			fault = "is out of order"
		case e.Lane < 0 || e.Turn < 0 || e.Turn > math.MaxInt32 || last-first > len(events):
			fault = "has a lane or a turn that the events before it do not lead to"
		case configures && (lane.Parent < 0 || lane.Parent >= e.Lane):
			fault = "forks from a lane that is not older"
		}
		if seq = e.Seq; fault != "" {
			return nil, fmt.Errorf("%s: event %d %s; open one session's export, as it was written", path, i+1, fault)
		}
	}
	return events, nil
}
