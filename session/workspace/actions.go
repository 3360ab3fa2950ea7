package workspace

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/datafile"
	"github.com/parallax/parallax/session/sanitize"
)

// These keys can start no program and reach no address. Every other key, one added later included, is part of an [Action].
const (
	passiveTopKeys = "$schema version name root model servers roles agents supervisor limits rules examples " +
		"show_denied try secrets not_secrets secrets_from review evals"
	passiveServerKeys = "enforce protocol timeout denials tiers assume_write private disposable flow " +
		"witness.path witness.tool witness.arguments witness.role"
)

// Action is something that using a workspace does outside Parallax, and that a person must therefore agree to:
// starting or reaching a server, running the commands of a section such as state, or calling a model.
type Action struct {
	// Subject is "server git", "state" or "model ollama:qwen3:8b".
	Subject string
	// Details are its settings as the file writes them, with variables by name. They are masked, and safe to print.
	Details []string
	// Digest changes with any of its settings, masked or not, and with those that it takes from another file.
	// It does not change when the workspace's folder moves, or with the value of an environment variable.
	Digest string
}

// Actions lists all that the workspace would run or reach.
func (w *Workspace) Actions() []Action {
	var actions []Action
	for _, server := range w.Servers {
		settings := w.activeSettings(datafile.Child(datafile.Child(w.tree, "servers"), server.Name), passiveServerKeys)
		for _, name := range slices.Sorted(maps.Keys(server.fileEnv)) {
			settings = append(settings, w.setting("env_file."+name, datafile.Scalar(0, server.fileEnv[name])))
		}
		actions = append(actions, w.action("server "+server.Name, settings))
	}
	for key, section := range datafile.Pairs(w.tree) {
		if !hasKey(passiveTopKeys, key.Value) {
			actions = append(actions, w.action(key.Value, w.activeSettings(section, "")))
		}
	}
	models := []string{w.Model, w.Team.Supervisor.Model}
	for _, agent := range w.Team.Agents {
		models = append(models, agent.Model)
	}
	slices.Sort(models)
	for _, spec := range without(slices.Compact(models), []string{"", offline}) {
		actions = append(actions, w.action("model "+spec, nil))
	}
	return actions
}

// setting is one line of an [Action], with and without its secrets.
type setting struct{ exact, masked string }

func (w *Workspace) action(subject string, settings []setting) Action {
	if root := portable(filepath.Dir(RealPath(w.Path)), RealPath(w.root)); root != "." && settings != nil {
		settings = append(settings, w.setting("root", datafile.Scalar(0, root)))
	}
	action := Action{Subject: sanitize.Line(w.masker.Text(subject))}
	exact := []string{subject}
	for _, s := range settings {
		exact, action.Details = append(exact, s.exact), append(action.Details, sanitize.Line(s.masked))
	}
	slices.Sort(exact) // The order of keys means nothing.
	action.Digest = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", exact)))
	return action
}

// activeSettings flattens a section, but for its passive keys, into lines such as "env.TOKEN: ${TOKEN}".
func (w *Workspace) activeSettings(section *yaml.Node, passive string) []setting {
	var settings []setting
	var walk func(path string, node *yaml.Node)
	walk = func(path string, node *yaml.Node) {
		nested := slices.ContainsFunc(node.Content, func(item *yaml.Node) bool { return item.Kind != yaml.ScalarNode })
		switch {
		case hasKey(passive, path):
		case node.Kind == yaml.MappingNode:
			for key, value := range datafile.Pairs(node) {
				walk(strings.TrimPrefix(path+"."+key.Value, "."), value)
			}
		case nested:
			for _, item := range node.Content {
				walk(path, item)
			}
		case node.Kind == yaml.SequenceNode:
			settings = append(settings, w.setting(path, node.Content...))
		default:
			settings = append(settings, w.setting(path, node))
		}
	}
	walk("", section)
	return settings
}

func (w *Workspace) setting(path string, values ...*yaml.Node) setting {
	exact, masked := []string{path}, []string{w.masker.Text(path) + ":"}
	for _, node := range values {
		text, shown := w.scalar(node)
		exact, masked = append(exact, text), append(masked, shown)
	}
	return setting{fmt.Sprintf("%q", exact), strings.Join(masked, " ")}
}

// scalar returns a value as the file writes it, and as it may be shown.
func (w *Workspace) scalar(node *yaml.Node) (text, shown string) {
	text = cmp.Or(w.borrowed[node.Value], node.Value)
	shown = w.mask(text)
	if w.exposed[node] && shown == text { // The masker does not know a secret's unused default.
		shown = redact.Mask
	}
	if shown == "" || strings.ContainsAny(shown, " \"\n") {
		shown = strconv.Quote(shown)
	}
	return text, shown
}

// without returns the items of all that some does not have.
func without[T comparable](all, some []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return slices.Contains(some, item) })
}
