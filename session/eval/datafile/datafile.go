// Package datafile reads and writes the versioned files that people keep beside a workspace:
// suites and tours in YAML, and results and baselines in JSON. Each error names the file and the next step.
package datafile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/parallax/parallax/mcpconn/whole"
)

// The limits on a JSON file. Its values are counted by their commas, before each is given the room of a whole record.
const (
	MaxJSON   = 256 << 20
	MaxValues = 4_000_000
)

// read gives a file's text as UTF-8, however an editor or a shell has saved it.
func read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; check the path", err)
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s is larger than %d MiB; split it", path, limit>>20)
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; name a file", err)
	case int64(len(data)) > limit:
		return nil, tooLarge
	}
	return data, nil
}

// CheckVersion refuses a file that a later Parallax wrote.
func CheckVersion(name string, version, newest int) error {
	if version > newest {
		return fmt.Errorf("%s has version %d, and this Parallax reads up to %d; upgrade Parallax", name, version, newest)
	}
	return nil
}

// ReadJSON reads a file that [WriteJSON] wrote. On an error, v still holds each field that could be read.
func ReadJSON(path string, v any) error {
	data, err := read(path, MaxJSON)
	if err != nil {
		return err
	}
	if bytes.Count(data, []byte(",")) > MaxValues {
		return fmt.Errorf("%s holds over %d values; save a smaller run", path, MaxValues)
	}
	if err = json.Unmarshal(data, v); err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		path += fmt.Sprint(":", 1+bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n")))
	}
	return fmt.Errorf("%s cannot be read (%w); use a file that --save wrote", path, err)
}

// WriteJSON replaces a file with v, laid out to be kept under version control.
func WriteJSON(path string, v any) error {
	return whole.Replace(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(v)
	})
}
