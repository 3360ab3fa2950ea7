package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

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

// Write writes a session's events in a format.
func Write(w io.Writer, format Format, events []event.Event) error {
	format, err := ParseFormat(string(format))
	switch {
	case err != nil:
		return err
	case format == JSONL:
		return event.Write(w, events...)
	case format == HTML:
		return New(events).Page().Write(w)
	default:
		_, err = io.WriteString(w, New(events).Markdown())
		return err
	}
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// Export writes a session to a new file in dir, named after its workspace and its ID, and returns the file's path.
func Export(dir string, format Format, events []event.Event) (string, error) {
	if len(events) == 0 {
		return "", errors.New("the session is empty; send a message before you export it")
	}
	var content bytes.Buffer
	if err := Write(&content, format, events); err != nil {
		return "", err
	}
	name := events[0].Session
	if opened, ok := events[0].Body.(*event.Opened); ok {
		name = opened.Workspace + "-" + name
	}
	name = strings.Trim(unsafeInName.ReplaceAllString(name, "-"), "-")
	return Create(dir, name+"."+string(format), content.Bytes())
}

// Create writes a file that only its owner can read, making dir if need be, and returns its path.
// It never overwrites: where name.ext is taken, it uses name-2.ext, and so on.
func Create(dir, name string, content []byte) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", unwritable(err)
	}
	ext := filepath.Ext(name)
	path := filepath.Join(dir, name)
	for n := 2; ; n++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			path = filepath.Join(dir, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, ext), n, ext))
			continue
		}
		if err != nil {
			return "", unwritable(err)
		}
		_, err = file.Write(content)
		if err = errors.Join(err, file.Close()); err != nil {
			return "", unwritable(errors.Join(err, os.Remove(path)))
		}
		return path, nil
	}
}

func unwritable(err error) error {
	return fmt.Errorf("nothing was written (%w); choose a folder that you can write to", err)
}
