package workspace

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/mcpconn/redact"
)

func (l *loader) keepSecret(secrets ...string) {
	l.ws.Secrets = append(l.ws.Secrets, secrets...)
}

// keepNamed keeps the secrets among variables or headers.
func (l *loader) keepNamed(named map[string]string) {
	l.keepSecret(redact.Secrets(named, nil, nil, "")...)
	for name, text := range named {
		if slices.Contains(l.secretNames, name) {
			l.keepSecret(text)
		}
	}
}

// keepOverridden keeps the secrets among the values that a role overrides, which stand in the file all the same.
func (s *scope) keepOverridden(server, override value) {
	if !override.given() {
		return
	}
	unused := scope{loader: s.loader, role: s.role, variables: s.variables}
	for _, key := range []string{"env", "headers"} {
		unused.named(server.get(key), value{}, func(name string) (string, bool) { return name, true })
	}
	s.keepSecret(redact.Secrets(nil, nil, unused.arguments(server.get("args")), unused.expand(server.get("url")))...)
	s.keepSecret(unused.expand(server.get("oauth").get("client_secret")))
}

// listSecrets settles the workspace's secrets, and finds the places that hold one.
func (l *loader) listSecrets() {
	ws := l.ws
	slices.Sort(ws.Secrets)
	ws.Secrets = slices.DeleteFunc(slices.Compact(ws.Secrets), func(secret string) bool {
		unset := strings.HasPrefix(secret, "${") && strings.HasSuffix(secret, "}")
		// A role's name is shown everywhere, even where a server takes it as its key.
		return secret == "" || unset || strings.Contains(secret, stateMark) || slices.Contains(ws.Roles, secret)
	})
	masker := redact.New(ws.Secrets...)
	holdsSecret := func(text string) bool {
		_, whole := slices.BinarySearch(ws.Secrets, text)
		return whole || masker.Text(text) != text
	}
	masked := map[string]bool{}
	ws.exposed = map[*yaml.Node]bool{}
	for place, node := range l.expanded {
		if holdsSecret(place.text) {
			masked[place.path] = true
			ws.exposed[node] = node != nil && holdsSecret(node.Value)
		}
	}
	ws.Masked = slices.Sorted(maps.Keys(masked))
}

// borrow reads the config that secrets_from names. A workspace that was written from it holds a variable
// wherever it held a secret, and so works at once with no second copy of any secret.
func (l *loader) borrow(from value) {
	text := l.source(from)
	if text == nil {
		return
	}
	theirs := &report{file: from.text()}
	tree, _ := document(theirs, text)
	if tree == nil {
		from.fail("that file cannot be read: "+theirs.problems.Error(), "or remove this key and export the variables")
		return
	}
	l.borrowed = map[string]string{}
	for name, node := range launchValues(tree) {
		l.borrowed["${"+name+"}"] = node.Value
	}
	// An entry that only passes on the variable of its own name has nothing to lend.
	maps.DeleteFunc(l.borrowed, func(reference, text string) bool { return reference == text })
}

// launchValues yields each value that starts or reaches a server, under a variable name made from its place:
// GITHUB_TOKEN, DB_ARG_2, CRM_WRITER_CLIENT_SECRET. The same tree always gives the same names.
func launchValues(tree *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		seen := map[string]int{}
		for owner, layer := range identities(tree) {
			for _, slot := range slots(layer) {
				name := variableName(slot.label)
				if prefix := variableName(owner) + "_"; !strings.HasPrefix(name, prefix) {
					name = prefix + name
				}
				if seen[name]++; seen[name] > 1 {
					name += "__" + strconv.Itoa(seen[name])
				}
				if !yield(name, slot.node) {
					return
				}
			}
		}
	}
}

// identities yields each server's entry, and each role's override of it.
func identities(tree *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for name, server := range pairs(child(tree, "servers")) {
			if !yield(name.Value, server) {
				return
			}
			for role, override := range pairs(child(server, "roles")) {
				if !yield(name.Value+"_"+role.Value, override) {
					return
				}
			}
		}
	}
}

type slot struct {
	label string
	node  *yaml.Node
}

func slots(layer *yaml.Node) []slot {
	var all []slot
	for key, node := range pairs(layer) {
		switch key.Value {
		case "env", "headers", "oauth", "variables":
			for name, text := range pairs(node) {
				all = append(all, slot{name.Value, text})
			}
		case "args":
			all = append(all, argumentSlots(node.Content)...)
		case "command", "url":
			all = append(all, slot{key.Value, node})
		}
	}
	return all
}

// argumentSlots names an argument after its flag where it has one, so that the name outlasts a reordering.
func argumentSlots(args []*yaml.Node) []slot {
	all := make([]slot, len(args))
	for i, arg := range args {
		all[i] = slot{fmt.Sprintf("arg %d", i+1), arg}
		if flag, _, joined := strings.Cut(arg.Value, "="); strings.HasPrefix(flag, "--") {
			if joined {
				all[i].label = flag
			}
		} else if i > 0 && strings.HasPrefix(args[i-1].Value, "--") && !strings.Contains(args[i-1].Value, "=") {
			all[i].label = args[i-1].Value
		}
	}
	return all
}
