package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/session/datafile"
)

// Setting is one value of a workspace's file, or one list of plain values.
type Setting struct {
	// Path holds the keys that lead to it.
	Path []string
	// Text is the value as the file writes it, with variables by name and secrets masked.
	Text string
	// Digests has a digest of each value, secret or not. They are for comparing, and must not be stored or shown.
	Digests []string
	Line    int
}

// Settings lists all that the file says, whatever its keys, in order. The root is always among them, as the folder that it names.
// What is in a list of mappings or of lists is one setting.
func (w *Workspace) Settings() []Setting {
	all := []Setting{{Path: []string{"root"}, Text: portable(filepath.Dir(w.Path), w.root), Digests: []string{digestOf(RealPath(w.root))}}}
	var walk func(path []string, mapping *yaml.Node)
	walk = func(path []string, mapping *yaml.Node) {
		for key, node := range datafile.Pairs(mapping) {
			s := Setting{Path: append(slices.Clip(path), key.Value), Line: key.Line}
			switch {
			case slices.Equal(s.Path, all[0].Path):
				all[0].Line = key.Line
			case node.Kind == yaml.MappingNode && len(node.Content) > 0:
				walk(s.Path, node)
			default:
				s.Text = w.written(node, &s.Digests)
				all = append(all, s)
			}
		}
	}
	walk(nil, w.tree)
	return all
}

// written gives a node as masked text on one line, and adds a digest of each of its items to digests.
func (w *Workspace) written(node *yaml.Node, digests *[]string) string {
	if node.Kind == yaml.ScalarNode {
		exact, masked := w.scalar(node)
		*digests = append(*digests, digestOf(exact))
		return masked
	}
	var text strings.Builder
	for i, item := range node.Content {
		switch {
		case node.Kind == yaml.MappingNode && i%2 == 1:
			text.WriteString(": ")
		case i > 0:
			text.WriteString(", ")
		}
		var inner []string
		text.WriteString(w.written(item, &inner))
		*digests = append(*digests, digestOf(item.Kind, inner))
	}
	if node.Kind == yaml.MappingNode {
		return "{" + text.String() + "}"
	}
	return "[" + text.String() + "]"
}
