package workspace

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// What follows builds and edits YAML trees, for imports and for writing a workspace out.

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

// flatten copies a tree with its aliases and merge keys written out. It leaves the budget below zero past a limit.
func flatten(node *yaml.Node, budget *int, depth int) *yaml.Node {
	if *budget--; *budget < 0 || depth > MaxDepth {
		*budget = -1
		return &yaml.Node{}
	}
	if node.Kind == yaml.AliasNode {
		return flatten(node.Alias, budget, depth+1)
	}
	flat := *node
	flat.Anchor, flat.Content = "", make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		flat.Content[i] = flatten(child, budget, depth+1)
	}
	if flat.Kind == yaml.MappingNode {
		merge(&flat)
	}
	return &flat
}

// merge replaces a << key with the entries that it brings, except those that the mapping has already.
func merge(node *yaml.Node) {
	brought := remove(node, "<<")
	if brought == nil {
		return
	}
	sources := []*yaml.Node{brought}
	if brought.Kind == yaml.SequenceNode {
		sources = brought.Content
	}
	has := map[string]bool{}
	for key := range pairs(node) {
		has[key.Value] = true
	}
	for _, source := range sources {
		for key, value := range pairs(source) {
			if !has[key.Value] {
				has[key.Value], node.Content = true, append(node.Content, key, value)
			}
		}
	}
}
