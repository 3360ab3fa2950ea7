package report

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/parallax/parallax/mcpconn/sys/atomicfile"
	"github.com/parallax/parallax/mcpconn/sys/parallel"
	"github.com/parallax/parallax/session/event"
)

// Dir is where exports go, under the working folder.
const Dir = "transcripts"

// Format is a kind of export, and its files' extension.
type Format string

// The formats.
const (
	Markdown Format = "md"
	HTML     Format = "html"
	JSONL    Format = "jsonl"
)

// ParseFormat reads a format's name as a person types it.
func ParseFormat(name string) (Format, error) {
	switch format := Format(strings.ToLower(name)); format {
	case Markdown, HTML, JSONL:
		return format, nil
	case "markdown":
		return Markdown, nil
	default:
		return "", fmt.Errorf("unknown format %q; use md, html or jsonl", name)
	}
}

// Write writes a session in a format.
func Write(w io.Writer, format Format, events Events) error {
	if format == JSONL {
		return writeLines(w, events)
	}
	d, err := newDocument(events)
	switch {
	case err != nil:
		return err
	case format == HTML:
		return d.writeHTML(w)
	default:
		return d.writeMarkdown(w)
	}
}

// batchSize is how many events one goroutine encodes.
const batchSize = 150

func writeLines(w io.Writer, events Events) error {
	var unread error
	batches := func(yield func([]event.Event) bool) {
		batch := make([]event.Event, 0, batchSize)
		for e, err := range events {
			if err != nil {
				unread = err
				return
			}
			batch = append(batch, e)
			if len(batch) == batchSize {
				if !yield(batch) {
					return
				}
				batch = make([]event.Event, 0, batchSize)
			}
		}
		yield(batch)
	}
	for lines, err := range parallel.Map(batches, event.Lines) {
		if err == nil {
			_, err = io.WriteString(w, lines)
		}
		if err != nil {
			return err
		}
	}
	return unread
}

// Export writes a session to a new file in dir, named after its workspace and its ID, and returns the file's path.
// The file is whole or absent, and replaces no other.
func Export(dir string, format Format, events Events) (string, error) {
	name, err := fileName(events)
	if err != nil {
		return "", err
	}
	return atomicfile.Create(dir, name+"."+string(format), func(w io.Writer) error { return Write(w, format, events) })
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

func fileName(events Events) (string, error) {
	for first, err := range events {
		name := first.Session
		if opened, ok := first.Body.(*event.Opened); ok {
			name = opened.Workspace + "-" + name
		}
		return strings.Trim(unsafeInName.ReplaceAllString(name, "-"), "-"), err
	}
	return "", errors.New("the session is empty; send a message before you export it")
}
