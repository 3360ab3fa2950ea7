// Package datafile reads and writes the versioned files that people keep beside a workspace:
// suites and tours in YAML, and results and baselines in JSON. Each error names the file and the next step.
package datafile

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/parallax/parallax/mcpconn/whole"
)

// MaxJSON bounds a file of results, and MaxYAML one that a person writes, with its aliases written out.
const (
	MaxJSON = 256 << 20
	MaxYAML = 8 << 20
)

// read gives a file's text as UTF-8, however an editor or a shell has saved it.
func read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; check the path", err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, tooLarge(path, limit)
	}
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(file, limit+1), unicode.BOMOverride(transform.Nop)))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; name a file", err)
	case int64(len(data)) > limit:
		return nil, tooLarge(path, limit)
	}
	return data, nil
}

func tooLarge(name string, limit int64) error {
	return fmt.Errorf("%s is larger than %d MiB; split it", name, limit>>20)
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
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s cannot be read (%w); use a file that --save wrote", path, err)
	}
	return nil
}

// WriteJSON replaces a file with v, laid out to be kept under version control.
func WriteJSON(path string, v any) error {
	return whole.Replace(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(v)
	})
}
