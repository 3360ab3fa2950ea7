// Package themes holds the workbench's colours as data: a dozen of them, each named for what it means.
// The built-in themes are ordinary theme files.
package themes

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The built-in themes.
const (
	Dark         = "dark"
	Light        = "light"
	HighContrast = "high-contrast"
	ColourBlind  = "colour-blind"
)

const (
	version = 1
	// maxFile bounds a theme file, in bytes.
	maxFile = 64 << 10
	// maxValues bounds its keys and values. The library words an error for every pair of keys that are the same.
	maxValues = 300
)

//go:embed builtin/*.yaml
var builtin embed.FS

// Theme is a set of colours.
type Theme struct {
	Version int `yaml:"version"`
	// Name is a built-in theme's name, or a file's name without its ending.
	Name  string `yaml:"-"`
	About string `yaml:"about"`
	// Base names the built-in theme that gives whatever a file leaves out. The default is [Dark].
	Base string `yaml:"base"`

	Background Colour `yaml:"background"`
	Text       Colour `yaml:"text"`
	// Muted is for text of second rank, and Rule for lines, which need not be read.
	Muted Colour `yaml:"muted"`
	Rule  Colour `yaml:"rule"`
	// Surface lies behind what the user wrote, and Selection behind the chosen row.
	Surface   Colour `yaml:"surface"`
	Selection Colour `yaml:"selection"`
	Accent    Colour `yaml:"accent"`
	Allowed   Colour `yaml:"allowed"`
	Denied    Colour `yaml:"denied"`
	Warning   Colour `yaml:"warning"`
	// Agents are dealt to a workspace's agents in order.
	Agents []Colour `yaml:"agents"`
	// Code names the Chroma style of code blocks.
	Code string `yaml:"code"`
}

// Colour is written "#rrggbb".
type Colour string

var hexColour = regexp.MustCompile(`^#[0-9a-fA-F]{6}$`)

// Builtin lists the built-in themes, [Dark] and [Light] first.
func Builtin() []Theme {
	return []Theme{compiled(Dark), compiled(Light), compiled(HighContrast), compiled(ColourBlind)}
}

// ForTerminal gives the theme that suits a terminal's own background.
func ForTerminal(dark bool) Theme {
	if dark {
		return compiled(Dark)
	}
	return compiled(Light)
}

func compiled(name string) Theme {
	theme := Theme{Name: name}
	data, err := builtin.ReadFile("builtin/" + name + ".yaml")
	if err = errors.Join(err, theme.decode(data)); err != nil {
		panic(err) // The files are compiled in, and a test reads each.
	}
	return theme
}

// List gives the built-in themes, then those of the YAML files in dir. It goes on past a file that it cannot read.
func List(dir string) ([]Theme, error) {
	all := Builtin()
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return all, nil
	}
	for _, entry := range entries {
		if ext := strings.ToLower(filepath.Ext(entry.Name())); ext != ".yaml" && ext != ".yml" {
			continue
		}
		theme, fault := read(filepath.Join(dir, entry.Name()))
		if err = errors.Join(err, fault); fault == nil {
			all = append(all, theme)
		}
	}
	return all, err
}

// Load finds a theme by its name in [List], or else reads ref as the path of a file.
func Load(ref, dir string) (Theme, error) {
	all, listErr := List(dir)
	if theme, ok := named(all, ref); ok {
		return theme, nil
	}
	theme, err := read(ref)
	if errors.Is(err, os.ErrNotExist) {
		err = errors.Join(fmt.Errorf("no theme is called %q; use %s, or the path of a theme file", ref, names(all)), listErr)
	}
	return theme, err
}

func read(path string) (Theme, error) {
	file, err := os.Open(path)
	if err != nil {
		return Theme{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil {
		return Theme{}, err
	}
	theme, err := parse(data)
	if err != nil {
		return Theme{}, fmt.Errorf("theme %s: %w", path, err)
	}
	theme.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return theme, nil
}

// parse reads a file twice: once to learn its base, and once on top of that base.
func parse(data []byte) (Theme, error) {
	if len(data) > maxFile {
		return Theme{}, fmt.Errorf("it is larger than %d KiB, so it cannot be a theme; check the path", maxFile>>10)
	}
	var document yaml.Node
	if yaml.Unmarshal(data, &document) == nil && values(&document) > maxValues {
		return Theme{}, fmt.Errorf("it holds over %d keys and values, so it cannot be a theme; check the path", maxValues)
	}
	own := struct {
		Version int
		Base    string
	}{version, Dark}
	// Only these two keys are read at first: a newer format may have others.
	if err := yaml.Unmarshal(data, &own); err != nil {
		return Theme{}, fmt.Errorf("%w; docs/workbench.md shows the format", err)
	}
	if own.Version != version {
		return Theme{}, fmt.Errorf("it has version %d, and this Parallax reads version %d; upgrade Parallax", own.Version, version)
	}
	theme, ok := named(Builtin(), own.Base)
	if !ok {
		return Theme{}, fmt.Errorf("base %q is not built in; use %s", own.Base, names(Builtin()))
	}
	theme.About = "your own"
	if err := theme.decode(data); err != nil {
		return Theme{}, err
	}
	if len(theme.Agents) == 0 {
		return Theme{}, errors.New("agents is empty; list one colour at least, or leave the key out")
	}
	return theme, nil
}

func values(node *yaml.Node) int {
	n := len(node.Content)
	for _, child := range node.Content {
		n += values(child)
	}
	return n
}

func (t *Theme) decode(data []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(t); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	// YAML takes a bare #rrggbb for a comment, and would leave the base's colour in place without a word.
	if bare := bareColour.Find(data); bare != nil {
		return fmt.Errorf("%q is a comment to YAML; put the colour in quotes", bytes.TrimSpace(bare))
	}
	return nil
}

var bareColour = regexp.MustCompile(`(?m)^[ \t]*(\w+:|-)[ \t]+#[0-9a-fA-F]{6}\b`)

// UnmarshalYAML refuses anything but "#rrggbb".
func (c *Colour) UnmarshalYAML(node *yaml.Node) error {
	if !hexColour.MatchString(node.Value) {
		return fmt.Errorf(`%q on line %d is not a colour; write it as "#rrggbb"`, node.Value, node.Line)
	}
	*c = Colour(node.Value)
	return nil
}

func named(all []Theme, name string) (Theme, bool) {
	i := slices.IndexFunc(all, func(t Theme) bool { return strings.EqualFold(t.Name, name) })
	if i < 0 {
		return Theme{}, false
	}
	return all[i], true
}

func names(all []Theme) string {
	list := make([]string, len(all))
	for i, theme := range all {
		list[i] = theme.Name
	}
	return strings.Join(list, ", ")
}
