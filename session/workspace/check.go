package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session/model"
)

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

// Check returns the workspace's warnings, and all that a survey shows to be wrong with it, examples included.
// Of a server that has no catalog it checks what the file alone can tell.
func (w *Workspace) Check(survey Survey) Problems {
	indexes := survey.Catalogs.indexes()
	r := &report{file: w.Policy.File, problems: slices.Clone(w.problems)}
	top := value{node: w.tree, report: r}
	w.checkPatterns(top.get("agents"), survey.Catalogs)

	var capabilities []policy.Capability
	for _, server := range w.Servers {
		v := top.get("servers").get(server.Name)
		offered, reached := indexes[server.Name]
		for _, notice := range survey.Notices[server.Name] {
			v.warn(notice, "look at the server's own settings")
		}
		// A variable that is not set has been reported already, at its own line.
		unset := slices.ContainsFunc(w.Roles, func(role string) bool { return server.roles[role].missing != nil })
		if err := survey.Failures[server.Name]; err != nil && !unset {
			v.fail(advice(err.Error(), "mend that, or pass --no-connect to check the file alone"))
		}
		if reached {
			w.checkServer(server, v, offered)
			for _, entry := range offered.entries {
				capabilities = append(capabilities, entry.Capability)
			}
		}
	}
	for _, doubt := range w.compiled.Doubts(capabilities) {
		r.add(fromPolicy(doubt))
	}
	for i, v := range top.get("examples").list() {
		w.checkExample(w.Examples[i], v, indexes, survey.StateDir)
	}
	for i, v := range top.get("evals").list() {
		if _, err := os.Stat(w.Evals[i]); err != nil {
			v.fail(fmt.Sprintf("cannot read %s: %v", w.Evals[i], withoutPath(err)), "correct the path")
		}
	}
	if survey.OpenModel != nil {
		w.checkModels(top, survey.OpenModel)
	}
	return r.finish(w.masker)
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
func (w *Workspace) checkServer(server Server, v value, offered index) {
	untiered, partial := 0, map[string][]string{}
	for _, entry := range offered.entries {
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
			checkTierName(server.Name, item, offered)
		}
	}
	for name, private := range v.get("private").entries() {
		if v.report.full() {
			break
		}
		tool, ok := offered.tool(name)
		if !ok {
			private.fail("the server has no such tool, so nothing is masked", choose(name, offered.names))
			continue
		}
		for _, argument := range private.list() {
			if declared := argumentNames(tool); len(declared) > 0 {
				argument.oneOf("argument", declared)
			}
		}
	}
	if witness := v.get("witness").get("tool"); witness.given() {
		if tool, ok := offered.tool(witness.text()); !ok {
			witness.oneOf("tool", offered.names)
		} else if w.tierOf(tool.Capability).Tier != policy.Read {
			witness.fail("is not a read tool", "name one that changes nothing, and list it under tiers.read")
		}
	}
}

func checkTierName(server string, item value, offered index) {
	pattern, names := item.text(), offered.names
	if item.report.full() || offered.covers(pattern) {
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

// tierOf gives a decision whose Tier and Hinted are the capability's. They are the same for every role.
func (w *Workspace) tierOf(c policy.Capability) policy.Decision {
	return w.compiled.List(w.Roles[0], "", c)
}

// advice parts another package's message into what is wrong and how to mend it.
func advice(message, otherwise string) (text, fix string) {
	text, fix, _ = strings.Cut(message, "; ")
	return text, cmp.Or(fix, otherwise)
}
