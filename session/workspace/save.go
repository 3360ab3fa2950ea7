package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/parallax/parallax/mcpconn/sys/atomicfile"
	"github.com/parallax/parallax/session/datafile"
)

// Starter returns a commented workspace that runs as it is.
func Starter() []byte {
	text, _ := builtins.ReadFile("builtin/orbit.yaml") // it is embedded
	return text
}

// SavePath is where a review of this workspace is saved unless a person says otherwise:
// over the file itself if it is a YAML workspace, and else as [DefaultFile] in the working folder.
func (w *Workspace) SavePath() string {
	if w.editable() {
		return w.Path
	}
	return DefaultFile
}

func (w *Workspace) editable() bool {
	return w.Format == Native && w.Path != "" && datafile.SyntaxOf(w.Path, w.text) == datafile.YAML
}

// Save writes the workspace to path with the reviewed tiers in it, as [Workspace.Render] gives it, and loads it again.
// It replaces only the workspace's own YAML file, and only if that is still as it was loaded. Any other file at path
// is an error that wraps [fs.ErrExist].
func (w *Workspace) Save(path string, review []ToolTier) (*Workspace, error) {
	text, err := w.Render(path, review)
	if err != nil {
		return nil, err
	}
	return w.store(path, text)
}

// IsAt reports whether path is the file that the workspace was loaded from.
func (w *Workspace) IsAt(path string) bool { return sameFile(path, w.Path) }

func (w *Workspace) store(path string, text []byte) (*Workspace, error) {
	own := w.IsAt(path)
	if own {
		if now, err := readText(path); err != nil || !bytes.Equal(now, w.text) {
			return nil, fmt.Errorf("%s has changed since it was loaded; load it again, and then save", path)
		}
		if raw, _ := os.ReadFile(path); bytes.Contains(raw, []byte("\r\n")) { //nolint:gosec // The user chose this workspace.
			text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
		}
	}
	if err := WriteFile(path, text, own); err != nil {
		return nil, err
	}
	if own {
		return w.Reload()
	}
	return loadFile(path, w.getenv)
}

// WriteFile writes a workspace's text, whole or not at all. Unless replace is set,
// a file that is already there is an error that wraps [fs.ErrExist].
func WriteFile(path string, text []byte, replace bool) error {
	if syntax := datafile.SyntaxOf(path, nil); syntax != datafile.YAML {
		return fmt.Errorf("a workspace is written as YAML, and %s would be read as %s; choose a name that ends in .yaml", path, syntax)
	}
	if _, err := os.Lstat(path); err == nil && !replace {
		return fmt.Errorf("%s: %w", path, fs.ErrExist)
	}
	return atomicfile.Replace(path, atomicfile.Bytes(text))
}

// Render returns the text of a commented workspace that, saved at path, reaches the same servers with the reviewed tiers.
// Relative paths keep their meaning by way of `root`. No secret is copied: each stays in the file that it came from,
// which `secrets_from` names.
func (w *Workspace) Render(path string, review []ToolTier) ([]byte, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	own := sameFile(path, w.Path)
	if own && !w.editable() {
		return nil, errors.New("a workspace is never written over the config that it comes from; choose another name")
	}
	d := draft{w, datafile.Clone(w.tree)}
	if !own {
		if err := d.move(path); err != nil {
			return nil, err
		}
	}
	if w.Format != Native {
		d.explain()
	}
	d.setTiers(review)
	if !own {
		d.setFlow(review)
	}
	text, err := d.text()
	if err != nil {
		return nil, err
	}
	if err := w.checkLoads(path, text); err != nil {
		return nil, err
	}
	return text, nil
}

func (w *Workspace) checkLoads(path string, text []byte) error {
	if _, err := readAsYAML(path, text, w.getenv); err != nil {
		return fmt.Errorf("the workspace would not load, and was not written: %w", err)
	}
	return nil
}

// readAsYAML reads a text that is to be saved at an absolute path, whatever that path's extension.
func readAsYAML(path string, text []byte, getenv func(string) (string, bool)) (*Workspace, error) {
	return read(at(strings.TrimSuffix(path, filepath.Ext(path))+".yaml"), text, getenv)
}
