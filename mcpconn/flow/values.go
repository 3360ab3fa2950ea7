package flow

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/mcpconn/wire"
)

// valuesOf lists what must be vouched for in a call: its labelled arguments, and any link if it writes or has destinations.
func valuesOf(labels policy.Spec, op call.Operation, tier call.Tier) []Value {
	destinations, fromUser := labels.Labelled(op.Server, toolName(op.Capability))
	checksLinks := tier != call.Read || len(destinations) > 0
	if !checksLinks && len(fromUser) == 0 {
		return nil
	}
	arguments := op.Arguments
	if op.Kind == call.Resource {
		arguments = wire.Set([]byte("{}"), wire.Quote(op.Name), "uri")
	}
	var values []Value
	for _, leaf := range leaves(string(arguments)) {
		var texts []string
		var kind Kind
		// The name of a member is structure, unless it looks like an address: {"bob@example.com": "owner"}.
		isData := !leaf.isName || strings.ContainsAny(leaf.text, "@./:+")
		switch {
		case isData && leaf.under(fromUser):
			kind, texts = FromUser, []string{leaf.text}
		case isData && leaf.under(destinations):
			kind, texts = Destination, addresses(leaf.text)
		case checksLinks:
			kind, texts = Link, links(leaf.text)
		}
		for _, text := range texts {
			values = append(values, Value{Argument: leaf.argument, Kind: kind, Text: text})
		}
	}
	return values
}

// leaf is a string, a number or a truth value in a call's arguments, or the name of a member of an object within them.
type leaf struct {
	// path has the names that lead to it, joined by dots. The first of them is argument.
	path, argument string
	text           string
	isName         bool
}

// under reports whether a label covers the leaf. Case is ignored, as some servers ignore it.
func (l leaf) under(labels []string) bool {
	return slices.ContainsFunc(labels, func(label string) bool {
		return strings.HasPrefix(foldCase(l.path)+".", foldCase(label)+".")
	})
}

func foldCase(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// maxDepth bounds the walk. The policy refuses arguments that are nested less deeply than this.
const maxDepth = 128

// leaves reads arguments as far as they are JSON. The policy refuses any that are not.
func leaves(arguments string) (all []leaf) {
	tokens := newDecoder(arguments)
	// open holds, for each object or array that is open, the place of its current member.
	open := []leaf{{}}
	for len(open) < maxDepth {
		kind, length := tokens.StackIndex(tokens.StackDepth())
		token, err := tokens.ReadToken()
		if err != nil {
			break
		}
		at := len(open) - 1
		found := open[at]
		switch token.Kind() {
		case '{', '[':
			open = append(open, found)
		case '}', ']':
			open = open[:at]
		case 'n':
		default:
			found.text = token.String()
			if kind == '{' && length%2 == 0 {
				open[at] = open[at-1].member(found.text)
				found.path, found.isName = open[at-1].path, true
			}
			if !found.isName || at > 1 {
				all = append(all, found)
			}
		}
	}
	return all
}

func (l leaf) member(name string) leaf {
	if l.path == "" {
		return leaf{path: name, argument: name}
	}
	return leaf{path: l.path + "." + name, argument: l.argument}
}

// addresses splits a list such as "Bob <bob@example.com>, eve@example.com". A URL or a path is never split.
func addresses(text string) (items []string) {
	separates := func(r rune) bool { return strings.ContainsRune(",;<>\n", r) }
	if strings.Contains(text, "/") {
		return []string{text}
	}
	for item := range strings.FieldsFuncSeq(text, separates) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// linkStart finds where a link begins in a word. A bare name counts only under the commonest endings,
// since most others are also the endings of files' names. The host of a mail address, and a folder in a path, are no links.
// It is compiled at first use, since that would slow every start.
var linkStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^\pL\pN@./_-])(` + strings.Join([]string{
		`[a-z][a-z0-9+.-]*:[/\\]{2}[^/]`,
		`(?:https?|mailto):\S`,
		`(?://|www\.)[\pL\pN-]+\.[\pL\pN]`,
		`(?:[\pL\pN-]+\.)+(?:\pL{2,}\.?(?::\d+)?[/?#]\S|(?:com|net|org)(?:$|[^\pL\pN@_-]))`,
		`\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?/`,
	}, "|") + `)|(https?://|www\.[\pL\pN-]+\.)`)
})

// links finds the links in a text. Each runs to the next space, double quote or angle bracket, less any closing punctuation.
func links(text string) (found []string) {
	ends := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"<>`, r) }
	for word := range strings.FieldsFuncSeq(separateLinks(text), ends) {
		if !strings.ContainsAny(strings.TrimRight(word, stops), ".:") {
			continue
		}
		if at := linkStart().FindStringSubmatchIndex(word); at != nil {
			found = append(found, bare(word[max(at[2], at[4]):]))
		}
	}
	return found
}
