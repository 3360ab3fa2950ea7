package tree

import "go.yaml.in/yaml/v4"

// budget is what is left of the limits on a file while its aliases are written out.
type budget struct{ values, bytes int }

func (b *budget) exceeded() bool { return b.values < 0 || b.bytes < 0 }

// flatten copies a tree with its aliases and merge keys written out. Past a limit, the copy is of no use.
func (b *budget) flatten(node *yaml.Node, depth int) *yaml.Node {
	b.values, b.bytes = b.values-1, b.bytes-len(node.Value)
	if depth > MaxDepth {
		b.values = -1
	}
	if b.exceeded() {
		return &yaml.Node{}
	}
	if node.Kind == yaml.AliasNode {
		return b.flatten(node.Alias, depth+1)
	}
	flat := *node
	flat.Anchor, flat.Content = "", make([]*yaml.Node, len(node.Content))
	for i, below := range node.Content {
		flat.Content[i] = b.flatten(below, depth+1)
	}
	if flat.Kind == yaml.MappingNode {
		merge(&flat)
	}
	return &flat
}

// merge replaces a << key with the entries that it brings, except those that the mapping has already.
func merge(node *yaml.Node) {
	brought := Remove(node, "<<")
	if brought == nil {
		return
	}
	sources := []*yaml.Node{brought}
	if brought.Kind == yaml.SequenceNode {
		sources = brought.Content
	}
	has := map[string]bool{}
	for key := range Pairs(node) {
		has[key.Value] = true
	}
	for _, source := range sources {
		for key, value := range Pairs(source) {
			if !has[key.Value] {
				has[key.Value], node.Content = true, append(node.Content, key, value)
			}
		}
	}
}
