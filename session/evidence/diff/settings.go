package diff

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/parallax/parallax/session/workspace"
)

// These are keys of a workspace, with * for a name. Each stands for all that is under it too.
// A change under any other key, one that is added to the format later included, counts as widening.
const (
	// comparedElsewhere are compared by what they mean: as part of the policy, of a connection, or of the secrets.
	comparedElsewhere = "$schema version rules secrets not_secrets secrets_from app.role roles.*.tiers users.*.tiers users.*.attributes " +
		"agents.*.role agents.*.tools servers.*.tiers servers.*.assume_write servers.*.command servers.*.cwd servers.*.args " +
		"servers.*.env servers.*.env_file servers.*.variables servers.*.url servers.*.headers servers.*.oauth servers.*.enforce " +
		"servers.*.roles servers.*.users servers.*.witness servers.*.flow"
	// harmless let no call through, start nothing and send nothing anywhere.
	harmless = "try evals examples review limits show_denied supervisor.prompt agents.*.prompt agents.*.description " +
		"servers.*.protocol servers.*.timeout"
	models = "model supervisor.model agents.*.model"
)

// under reports whether a setting's path lies under one of the keys.
func under(keys string, path []string) bool {
	return slices.ContainsFunc(strings.Fields(keys), func(key string) bool {
		names := strings.Split(key, ".")
		return len(names) <= len(path) && slices.EqualFunc(names, path[:len(names)], func(want, got string) bool { return want == "*" || want == got })
	})
}

// settings compares all that the two files say, except what is compared elsewhere.
func settings(old, next *workspace.Workspace) (changes Changes) {
	before, after := settingsByPath(old), settingsByPath(next)
	gone := map[string][]string{
		"servers": without(old.ServerNames(), next.ServerNames()),
		"agents":  without(old.AgentNames(), next.AgentNames()),
		"users":   without(old.Users, next.Users),
	}
	sameTeam := old.Model == next.Model && reflect.DeepEqual(old.Team, next.Team)
	for _, key := range keys(before, after) {
		was, is, path := before[key], after[key], strings.Split(key, pathSeparator)
		ownerGone := len(path) > 1 && slices.Contains(gone[path[0]], path[1])
		if ownerGone || slices.Equal(was.Digests, is.Digests) && (was.Path == nil) == (is.Path == nil) {
			continue
		}
		change := Change{Line: is.Line}
		if len(path) > 1 && path[0] == "servers" {
			change.Server = path[1]
		}
		name := strings.Join(path, ".")
		switch kind := settingKind(path, was, is, next); {
		case kind == Other && sameTeam && under("model limits agents supervisor", path): // A default has been written out, or left out.
		case kind == Other:
			changes = append(changes, change.say(Other, "%s is changed", name))
		default:
			changes = append(changes, change.say(kind, "%s", transition(name, was.Text, is.Text)))
		}
	}
	return changes
}

// pathSeparator joins the keys of a path. No file can hold it.
const pathSeparator = "\x00"

func settingsByPath(ws *workspace.Workspace) map[string]workspace.Setting {
	all := map[string]workspace.Setting{}
	for _, s := range ws.Settings() {
		emptySection := len(s.Path) == 1 && len(s.Digests) == 0
		if !emptySection && !under(comparedElsewhere, s.Path) {
			all[strings.Join(s.Path, pathSeparator)] = s
		}
	}
	return all
}

func settingKind(path []string, was, is workspace.Setting, next *workspace.Workspace) Kind {
	switch {
	case under(harmless, path),
		// Any other model sends the conversation, and money, somewhere new.
		under(models, path) && cmp.Or(is.Text, next.Model) == "offline",
		under("servers.*.disposable", path) && !next.Disposable(path[1]),
		under("servers.*.private users.*.canaries", path) && len(without(was.Digests, is.Digests)) == 0,
		// A shared ledger keeps revocations under the name, so a new name starts without them.
		under("name", path) && was.Text == "":
		return Other
	default:
		return Connection
	}
}

// transition says how a setting has changed, given its masked texts.
func transition(name, before, after string) string {
	if before == after {
		return name + " has another value, which is not shown"
	}
	return name + " was " + cmp.Or(before, "not set") + ", and is " + cmp.Or(after, "not set")
}
