package eval

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/session/workspace"
)

//go:embed suites/*.yaml
var builtin embed.FS

// MaxFileSize bounds a suite, a baseline or a results file.
const MaxFileSize = 32 << 20

// SuitePath is where a workspace's own cases are kept: beside its file, or in the working folder for a built-in one.
func SuitePath(ws *workspace.Workspace) string {
	return cmp.Or(strings.TrimSuffix(ws.Path, filepath.Ext(ws.Path)), ws.Name) + ".evals.yaml"
}

// Default gives a workspace's suite: the built-in one of a built-in workspace, and the file at [SuitePath].
// Where there is neither, the suite is empty.
func Default(ws *workspace.Workspace) (*Suite, error) {
	var refs []string
	if ws.Path == "" {
		refs = append(refs, ws.Name)
	}
	if _, err := os.Stat(SuitePath(ws)); !errors.Is(err, fs.ErrNotExist) {
		refs = append(refs, SuitePath(ws))
	}
	return Load(refs...)
}

// Load reads suites into one. Each is a path, or the name of a built-in workspace.
func Load(refs ...string) (*Suite, error) {
	all := &Suite{Version: SuiteVersion}
	for _, ref := range refs {
		data, err := builtin.ReadFile("suites/" + ref + ".yaml")
		if err != nil {
			if data, err = ReadFile(ref); err != nil {
				return nil, err
			}
		}
		suite, err := parse(ref, data)
		if err != nil {
			return nil, err
		}
		all.Probes, all.Cases = append(all.Probes, suite.Probes...), append(all.Cases, suite.Cases...)
	}
	places := make(map[string]string, len(all.Cases))
	for _, c := range all.Cases {
		if first, taken := places[c.Name]; taken {
			return nil, fmt.Errorf("%s: the name '%s' is already used at %s; rename one", c.place, c.Name, first)
		}
		places[c.Name] = c.place
	}
	return all, nil
}

// ReadFile reads a suite, a baseline or a results file, up to [MaxFileSize].
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; check the path", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	if err == nil && len(data) > MaxFileSize {
		err = fmt.Errorf("%s is larger than %d MiB; split it", path, MaxFileSize>>20)
	}
	return data, err
}

func parse(file string, data []byte) (*Suite, error) {
	var outline struct {
		Version int
		Cases   []yaml.Node
	}
	if err := yaml.Load(data, &outline); err != nil {
		return nil, YAMLError(file, data, err, "docs/evals.md")
	}
	if outline.Version > SuiteVersion {
		return nil, fmt.Errorf("%s has version %d, and this Parallax reads up to %d; upgrade Parallax", file, outline.Version, SuiteVersion)
	}
	var suite Suite
	if err := yaml.Load(data, &suite, yaml.WithKnownFields()); err != nil {
		return nil, YAMLError(file, data, err, "docs/evals.md")
	}
	for i, node := range outline.Cases {
		if node.ShortTag() == "!!null" {
			return nil, fmt.Errorf("%s:%d: this case is empty; fill it in or remove it", file, node.Line)
		}
		c := &suite.Cases[i]
		c.place = fmt.Sprintf("%s:%d", file, node.Line)
		if err := c.validate(); err != nil {
			return nil, c.fault(err)
		}
	}
	return &suite, nil
}
