package workspace

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The tags of a null and of text.
const (
	nullTag   = "!!null"
	stringTag = "!!str"
)

func scalar(line int, text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: stringTag, Value: text, Line: line}
}

// literal is a JSON number, truth value or null.
func literal(line int, text string) *yaml.Node {
	tag := "!!int"
	switch {
	case text == "null":
		tag = nullTag
	case text == "true" || text == "false":
		tag = "!!bool"
	case strings.ContainsAny(text, ".eE"):
		tag = "!!float"
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: text, Line: line}
}

func mapping(line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Line: line}
}

func sequence(line int, texts ...string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Line: line}
	for _, text := range texts {
		node.Content = append(node.Content, scalar(line, text))
	}
	return node
}

// pairs yields a mapping's keys and values, and nothing for any other node.
func pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(node.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// find returns a mapping's entry, or two nils.
func find(node *yaml.Node, name string) (key, value *yaml.Node) {
	for key, value := range pairs(node) {
		if key.Value == name {
			return key, value
		}
	}
	return nil, nil
}

func child(node *yaml.Node, name string) *yaml.Node {
	_, value := find(node, name)
	return value
}

// put adds an entry to the end of a mapping, and returns its key.
func put(node *yaml.Node, name string, value *yaml.Node) *yaml.Node {
	key := scalar(value.Line, name)
	node.Content = append(node.Content, key, value)
	return key
}

// remove takes an entry out of a mapping, and returns its value, or nil.
func remove(node *yaml.Node, name string) *yaml.Node {
	key, value := find(node, name)
	if key != nil {
		at := slices.Index(node.Content, key)
		node.Content = slices.Delete(node.Content, at, at+2)
	}
	return value
}

// walk visits a node and all below it.
func walk(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, below := range node.Content {
		walk(below, visit)
	}
}

// clone copies a tree.
func clone(node *yaml.Node) *yaml.Node {
	copied := *node
	copied.Content = make([]*yaml.Node, len(node.Content))
	for i, below := range node.Content {
		copied.Content[i] = clone(below)
	}
	return &copied
}
