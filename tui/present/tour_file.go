package present

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parallax/parallax/session/datafile"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// tourVersion is that of the tour file's format.
const tourVersion = 1

// maxSay is the longest caption, in characters, that fits whole on a screen of 80 columns.
const maxSay = 260

const manual = "docs/workbench.md"

//go:embed orbit.yaml
var builtin []byte

// Tour is a tour file.
type Tour struct {
	Version int `yaml:"version"`
	// Workspace is what -c would take. A path in the file is relative to the file.
	Workspace string `yaml:"workspace"`
	Steps     []Step `yaml:"steps"`
}

// Step is what one key does.
type Step struct {
	// Say is the caption.
	Say string `yaml:"say" json:"say"`
	// Workspace, if set, moves the tour on to a new session on that workspace. It is named as the tour's own is.
	Workspace string `yaml:"workspace" json:"workspace,omitempty"`
	// Do holds slash commands. Each runs once the one before has ended.
	Do datafile.Words `yaml:"do" json:"do"`
	// Expect holds texts that the step must add to the trace or the chat.
	Expect datafile.Words `yaml:"expect" json:"expect"`
}

// LoadTour reads a tour file, or with an empty path gives the built-in tour. Its steps may use the given commands.
func LoadTour(path string, commands []workbench.Command) (*Tour, error) {
	data, name := builtin, cmp.Or(path, "the built-in tour")
	if path != "" {
		var err error
		if data, err = datafile.ReadYAML(path); err != nil {
			return nil, err
		}
	}
	var t Tour
	lines, err := datafile.Format{Version: tourVersion, List: "steps", Page: manual}.Decode(name, data, &t)
	if err != nil {
		return nil, err
	}
	if len(t.Steps) == 0 {
		return nil, fmt.Errorf("%s has no steps; %s shows the format", name, manual)
	}
	for i, step := range t.Steps {
		t.Steps[i].Say, t.Steps[i].Workspace = squeeze(step.Say), locate(step.Workspace, path)
		if err := step.check(commands); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, lines[i], err)
		}
	}
	t.Workspace = cmp.Or(t.Steps[0].Workspace, locate(t.Workspace, path))
	return &t, nil
}

// locate resolves a workspace that the tour file at path names: a file beside it, or else a built-in one.
func locate(workspace, path string) string {
	if path == "" || workspace == "" || filepath.IsAbs(workspace) {
		return workspace
	}
	beside := filepath.Join(filepath.Dir(path), workspace)
	if info, err := os.Stat(beside); err == nil && !info.IsDir() || filepath.Ext(beside) != "" {
		return beside
	}
	return workspace
}

func (s Step) check(commands []workbench.Command) error {
	if length := len([]rune(squeeze(s.Say))); length == 0 || length > maxSay {
		return fmt.Errorf("this step's caption has %d characters; give it from 1 to %d under say", length, maxSay)
	}
	for _, line := range s.Do {
		word, _ := workbench.SplitWord(strings.TrimSpace(line))
		if !slices.ContainsFunc(commands, func(c workbench.Command) bool { return strings.EqualFold("/"+c.Name, word) }) {
			return fmt.Errorf("%q is not a command; docs/keys.md lists them, and \"/send TEXT\" sends a request", word)
		}
	}
	return nil
}

// squeeze makes each run of white space one space.
func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
