package workspace

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/datafile"
)

// statePath matches ${state} with the rest of the path that it begins.
var statePath = regexp.MustCompile(`\x00(?:[/\\][^\x00:;,?"']*|[\w.-]+)?`)

// requireOwnState refuses `disposable: true` on a server whose data can be seen to lie outside the state.
// Bulk commands write to a disposable server, and run its admin tools, with nobody's approval.
func (l *loader) requireOwnState(server Server, v datafile.Value) {
	disposable := v.Get("disposable")
	if !disposable.Bool() {
		return
	}
	const otherwise = "; or remove disposable: true, and each write from a bulk command will wait for a person"
	for _, who := range l.ws.Identities() {
		e := server.reaches[who].endpoint
		switch {
		case launchNamesState(e) && onlyByProducts(e):
			disposable.Fail("the server is given the state only for a log, a cache or the like, so its writes would land on real data",
				`give it its data as "${state}/data" too, or witness that path if it is the data`+otherwise)
		case launchNamesState(e):
			if live := liveData(e, l.ws.State.Seed); live != "" {
				disposable.Fail("the server is given "+live+", so its writes would land on real data", "give it the copy"+otherwise)
			}
		case slices.ContainsFunc(l.ws.Identities(), func(other call.Principal) bool { return launchNamesState(server.reaches[other].endpoint) }):
			disposable.Fail(fmt.Sprintf("role %q reaches the server with neither ${state} nor ${state_id}, so its writes would land on real data", who.Label()),
				"name one of them in that role's settings too"+otherwise)
		default:
			disposable.Fail("the server is started or reached with neither ${state} nor ${state_id}, so its writes would land on real data",
				`copy its data in with state: {seed: {data: ./data}}, and give it "${state}/data"`+otherwise)
		}
		if outside := pathOutsideState(e); outside != "" {
			disposable.Fail(fmt.Sprintf("the server is given %s, which is outside ${state}", strings.ReplaceAll(outside, stateMark, "${state}")),
				"give it a path inside"+otherwise)
		}
		for i, witness := range e.Witnesses {
			if witness.Path != "" && !insideState(witness.Path) {
				witnessEntries(v)[i].Get("path").Fail("is outside ${state}, so the server's data is not disposable",
					`witness the copy, as in "${state}/data"`+otherwise)
			}
			if witness.Command != nil && !slices.ContainsFunc(witness.Command, namesState) {
				witnessEntries(v)[i].Get("command").Fail("names neither ${state} nor ${state_id}, so it reads real data and not the copy",
					"pass it one of them"+otherwise)
			}
		}
	}
}

// pathOutsideState returns a path in a launch that begins with ${state} and leaves it, as ${state}/.. and ${state}.db do.
func pathOutsideState(e mcpconn.Endpoint) string {
	for _, text := range slices.Concat([]string{e.Dir, e.URL}, e.Args, slices.Sorted(maps.Values(e.Env)), slices.Sorted(maps.Values(e.Headers))) {
		for _, found := range statePath.FindAllString(text, -1) {
			if !insideState(found) {
				return found
			}
		}
	}
	return ""
}

func insideState(name string) bool {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	return name == stateMark || strings.HasPrefix(name, stateMark+"/")
}

// checkUndeclared points out a server that seems to keep its data in the state, and yet counts as live.
func (w *Workspace) checkUndeclared(server Server, v datafile.Value) {
	if w.UsesState(server.Name) && !v.Get("disposable").Given() {
		v.Warn("names the state but is not declared disposable, so it counts as live, and a second lane's writes wait for a person",
			"add disposable: true if all of its data is in the state, or disposable: false if not")
	}
}
