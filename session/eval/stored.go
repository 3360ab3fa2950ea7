package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/workspace"
)

// ReadJSON reads a file that [WriteJSON] wrote, even after an editor or a shell has saved it again.
func ReadJSON(path string, v any) error {
	data, err := ReadFile(path)
	if err != nil {
		return err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		err = json.Unmarshal(data, v)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be read (%w); use a file that --save wrote", path, err)
	}
	return nil
}

// WriteJSON replaces a file with v, laid out to be kept under version control.
func WriteJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return WriteFile(path, append(data, '\n'))
}

// WriteFile replaces a file in one step, making its folder if need be. A new file is for its owner alone.
func WriteFile(path string, data []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = atomic.WriteFile(path, bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("%s was not written (%w); choose a place that you can write to", path, err)
	}
	return nil
}

// ReadResults reads the results of an earlier run.
func ReadResults(path string) (*Results, error) {
	var r Results
	switch err := ReadJSON(path, &r); {
	case err != nil:
		return nil, err
	case r.Version == 0:
		return nil, fmt.Errorf("%s holds no eval results; use a file that `parallax eval --save` wrote", path)
	case r.Version > ResultsVersion:
		return nil, fmt.Errorf("%s has version %d, and this Parallax reads up to %d; upgrade Parallax", path, r.Version, ResultsVersion)
	}
	return &r, nil
}

// LastPath is where a workspace's latest results are kept.
func LastPath(home string, ws *workspace.Workspace) string {
	return filepath.Join(home, "evals", ws.ID+".json")
}

// Last reads a workspace's latest results.
func Last(home string, ws *workspace.Workspace) (*Results, error) {
	r, err := ReadResults(LastPath(home, ws))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no eval has run on %s yet; run `parallax eval`", ws.Name)
	}
	return r, err
}

// Events gives what happened in a case's first failed trial, or else in its first, as a session that can be viewed.
func (r *Results) Events(home, name string) ([]event.Event, error) {
	i := slices.IndexFunc(r.Cases, func(c CaseResult) bool { return c.Name == name && len(c.Trials) > 0 })
	if i < 0 {
		return nil, fmt.Errorf("the last run had no case named %q; use a name that `parallax eval` printed", name)
	}
	trial := r.Cases[i].Failure()
	if trial == nil {
		trial = &r.Cases[i].Trials[0]
	}
	events, err := session.Load(home, trial.Session)
	return slices.DeleteFunc(events, func(e event.Event) bool {
		switch e.Body.(type) {
		case *event.Opened, *event.Configured:
			return false
		default:
			return e.Seq < trial.From || e.Seq > trial.To
		}
	}), err
}
