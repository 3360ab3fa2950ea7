package workspace

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session/model"
)

// Catalogs holds, by server, what it offers under any role. A server that was not reached has no key.
type Catalogs map[string][]mcpconn.Entry

// Add records that a server was reached, and those of its entries that are new.
func (c Catalogs) Add(server string, entries ...mcpconn.Entry) {
	type identity struct {
		kind policy.Kind
		name string
	}
	all, at := c[server], map[identity]int{}
	for i, entry := range all {
		at[identity{entry.Kind, entry.Name}] = i
	}
	for _, entry := range entries {
		if entry.Name == "" {
			continue // it can be neither called nor given a tier
		}
		if i, known := at[identity{entry.Kind, entry.Name}]; known {
			all[i].Hint = policy.Stricter(all[i].Hint, entry.Hint)
			continue
		}
		at[identity{entry.Kind, entry.Name}], all = len(all), append(all, entry)
	}
	c[server] = all
}

// Survey is what was learnt outside the file. Its zero value knows nothing.
type Survey struct {
	Catalogs Catalogs
	// Failures holds why each other server was not reached, and Notices what a server did amiss.
	Failures map[string]error
	Notices  map[string][]string
	// StateDir is what ${state} stands for, where the path in an example is resolved.
	StateDir string
	// OpenModel, if set, says why a model cannot be used here.
	OpenModel func(spec string) error
}

// Revision identifies the workspace's policy.
func (w *Workspace) Revision() string { return w.compiled.Revision() }

// Check returns the workspace's warnings, and all that a survey shows to be wrong with it, examples included.
// Of a server that has no catalog it checks what the file alone can tell.
func (w *Workspace) Check(survey Survey) Problems {
	catalogs := survey.Catalogs
	r := &report{file: w.Policy.File, problems: slices.Clone(w.problems)}
	top := value{node: w.tree, report: r}
	w.checkPatterns(top.get("agents"), catalogs)

	var capabilities []policy.Capability
	for _, server := range w.Servers {
		v := top.get("servers").get(server.Name)
		entries, reached := catalogs[server.Name]
		for _, notice := range survey.Notices[server.Name] {
			v.warn(notice, "look at the server's own settings")
		}
		// A variable that is not set has been reported already, at its own line.
		unset := slices.ContainsFunc(w.Roles, func(role string) bool { return server.roles[role].missing != nil })
		if err := survey.Failures[server.Name]; err != nil && !unset {
			v.fail(advice(err.Error(), "mend that, or pass --no-connect to check the file alone"))
		}
		if reached {
			w.checkServer(server, v, entries)
			for _, entry := range entries {
				capabilities = append(capabilities, entry.Capability)
			}
		}
	}
	for _, doubt := range w.compiled.Doubts(capabilities) {
		r.add(fromPolicy(doubt))
	}
	for i, v := range top.get("examples").list() {
		w.checkExample(w.Examples[i], v, survey)
	}
	for i, v := range top.get("evals").list() {
		if _, err := os.Stat(w.Evals[i]); err != nil {
			v.fail(fmt.Sprintf("cannot read %s: %v", w.Evals[i], withoutPath(err)), "correct the path")
		}
	}
	if survey.OpenModel != nil {
		w.checkModels(top, survey.OpenModel)
	}
	return r.finish(w.Secrets)
}

// checkModels only warns, since a model that has no key here may have one where the workspace is run.
func (w *Workspace) checkModels(top value, open func(spec string) error) {
	check := func(v value, spec string) {
		if !v.given() {
			return
		}
		if err := open(spec); errors.Is(err, model.ErrSpec) {
			v.fail(advice(err.Error(), "mend that"))
		} else if err != nil {
			v.warn(advice(err.Error(), "mend that, or pass --model"))
		}
	}
	check(top.get("model"), w.Model)
	check(top.get("supervisor").get("model"), w.Team.Supervisor.Model)
	for _, a := range w.Team.Agents {
		check(top.get("agents").get(a.Name).get("model"), a.Model)
	}
}

// checkServer finds each name in a server's entry that its catalog does not have.
// Such a slip is silent at run time: the tool falls back on its hint, or a private argument is shown.
func (w *Workspace) checkServer(server Server, v value, entries []mcpconn.Entry) {
	var names []string
	untiered, partial := 0, map[string][]string{}
	for _, entry := range entries {
		names = append(names, entry.Name)
		if w.tierOf(entry.Capability).Tier == "" {
			untiered++
		}
		if gap := policy.SchemaGap(entry.Schema); gap != "" {
			partial[gap] = append(partial[gap], entry.Name)
		}
	}
	if untiered > 0 {
		v.warn(fmt.Sprintf("%d of its tools have no tier, and are denied to every role", untiered),
			"list them under tiers, or have `parallax init --from` propose theirs")
	}
	for _, gap := range slices.Sorted(maps.Keys(partial)) {
		v.warn(fmt.Sprintf("the gate cannot check the whole schema of %s, for %s", strings.Join(partial[gap], ", "), gap),
			"the server must check that part, and tiers and rules apply as ever")
	}
	for _, list := range v.get("tiers").entries() {
		for _, item := range list.list() {
			checkTierName(server.Name, item, entries, names)
		}
	}
	for name, private := range v.get("private").entries() {
		tool, ok := findTool(entries, name)
		if !ok {
			private.fail("the server has no such tool, so nothing is masked", choose(name, names))
			continue
		}
		for _, argument := range private.list() {
			if declared := argumentNames(tool); len(declared) > 0 {
				argument.oneOf("argument", declared)
			}
		}
	}
	if witness := v.get("witness").get("tool"); witness.given() {
		if tool, ok := findTool(entries, witness.text()); !ok {
			witness.oneOf("tool", names)
		} else if w.tierOf(tool.Capability).Tier != policy.Read {
			witness.fail("is not a read tool", "name one that changes nothing, and list it under tiers.read")
		}
	}
}

func checkTierName(server string, item value, entries []mcpconn.Entry, names []string) {
	pattern := item.text()
	if slices.ContainsFunc(entries, func(e mcpconn.Entry) bool {
		return e.Name == pattern || policy.Match(pattern, e.Name) || e.Template && policy.Match(literalHead(e.Name, "{")+"*", pattern)
	}) {
		return
	}
	text := fmt.Sprintf("%q matches nothing that the server offers", pattern)
	switch own := slices.IndexFunc(names, func(name string) bool { return policy.Match(pattern, policy.QualifiedName(server, name)) }); {
	case own >= 0:
		item.fail(text, fmt.Sprintf("tiers take the server's own names, such as %q", names[own]))
	case isLiteral(pattern):
		item.fail(text, choose(pattern, names))
	default:
		item.warn(text, "correct it, or keep it for tools to come")
	}
}

func findTool(entries []mcpconn.Entry, name string) (mcpconn.Entry, bool) {
	for _, entry := range entries {
		if entry.Kind == policy.Tool && entry.Name == name {
			return entry, true
		}
	}
	return mcpconn.Entry{}, false
}

// tierOf gives a decision whose Tier and Hinted are the capability's. They are the same for every role.
func (w *Workspace) tierOf(c policy.Capability) policy.Decision {
	return w.compiled.List(w.Roles[0], "", c)
}
