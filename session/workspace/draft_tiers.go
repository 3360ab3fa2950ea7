package workspace

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/mcpconn/policy"
)

// setTiers writes down each tier of a review that the workspace does not give already.
func (d draft) setTiers(review []ToolTier) {
	byServer := map[string][]ToolTier{}
	for _, t := range review {
		if listed := t.Guess == "" && t.Tier == t.proposed; !listed {
			byServer[t.Server] = append(byServer[t.Server], t)
		}
	}
	for name, server := range pairs(child(d.tree, "servers")) {
		if tools := byServer[name.Value]; tools != nil {
			listTiers(server, tools)
		}
	}
}

func listTiers(server *yaml.Node, tools []ToolTier) {
	remove(server, "assume_write") // from now on, a new tool goes by its hints
	server.Style = 0
	lists, moved := tierLists(server), map[string]bool{}
	for _, t := range tools {
		moved[t.Tool], moved[Exactly(t.Tool)] = true, true
	}
	for _, list := range pairs(lists) {
		list.Content = slices.DeleteFunc(list.Content, func(n *yaml.Node) bool { return moved[n.Value] })
	}
	for _, t := range tools {
		item := scalar(0, Exactly(t.Tool))
		if t.Tier == t.proposed {
			item.LineComment = "guessed: " + t.Guess
			if t.Concern != "" {
				item.LineComment += ". LOOK AGAIN: " + t.Concern
			}
		}
		list := child(lists, string(cmp.Or(t.Tier, policy.Admin)))
		list.Style, list.Content = 0, append(list.Content, item)
	}
}

// tierLists returns a server's tiers, having seen to it that each of the three is there as a list.
func tierLists(server *yaml.Node) *yaml.Node {
	tiers := child(server, "tiers")
	if tiers == nil {
		tiers = mapping(0)
		put(server, "tiers", tiers)
	}
	tiers.Kind, tiers.Tag, tiers.Style = yaml.MappingNode, "", 0
	for tier := range strings.FieldsSeq(tierKeys) {
		switch list := child(tiers, tier); {
		case list == nil:
			put(tiers, tier, sequence(0))
		case list.ShortTag() == nullTag:
			*list = *sequence(0)
		case list.Kind == yaml.ScalarNode:
			*list = *sequence(0, list.Value)
		}
	}
	return tiers
}
