// Package export writes the session, with every lane, to the folder of transcripts.
package export

import (
	"cmp"
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/transcript"
	"github.com/parallax/parallax/tui/desk"
)

// Feature gives /export.
func Feature() desk.Feature {
	return desk.Feature{Commands: []desk.Command{{
		Name: "export", Args: "[md|html|jsonl]", Group: desk.Evidence, Live: true,
		Help: "write the session to " + transcript.Dir + "/", Run: export,
	}}}
}

// export waits for a running turn, so that the file holds all of it.
func export(d *desk.Desk, name string) tea.Cmd {
	format, err := transcript.ParseFormat(cmp.Or(name, string(transcript.Markdown)))
	if err != nil {
		d.Fail(err)
		return nil
	}
	s := d.Session
	return d.Turn(func(context.Context) (desk.Action, error) {
		events, err := s.Events(1, s.Len())
		if err != nil {
			return nil, err
		}
		path, err := transcript.Export(transcript.Dir, format, events)
		if err != nil {
			return nil, err
		}
		return desk.Saying("Wrote " + path), nil
	})
}
