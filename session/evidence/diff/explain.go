package diff

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/workspace"
)

// Evidence is what is known of a workspace beyond its file. All of it may be missing.
type Evidence struct {
	// Home is the data folder, and State what ${state} stands for.
	Home, State string
	// Catalogs has no key for a server whose tools are not known. The names in the two files then stand in for them.
	Catalogs workspace.Catalogs
	// Recorded are stored calls. They are always searched for examples, and with Count each is counted where its verdict changes.
	Recorded []event.Operation
	Count    bool
	// Secrets and Private are values that must not be shown, beside the workspaces' own secrets.
	Secrets, Private []string
}

// Explain compares two versions, and finds the calls that they decide differently. It starts no server, and sends nothing.
func Explain(old *workspace.Earlier, next *workspace.Workspace, evidence Evidence) *Report {
	r := &Report{Edits: Compare(old.Workspace, next), workspace: next, counted: evidence.Count, replayed: len(evidence.Recorded)}
	secrets := slices.Concat(old.Secrets, next.Secrets, evidence.Secrets)
	r.noteUnread(old)
	r.Edits = r.Edits.masked(secrets...)
	if !slices.ContainsFunc(r.Edits, func(c Change) bool { return c.Kind != Other }) {
		return r
	}

	e := newExplainer(old.Workspace, next, evidence, r.Edits)
	e.calls = e.next.snapshot(e.offered).rightsSince(e.old.snapshot(e.offered))
	for i, c := range e.calls {
		e.found[keyOf(c)] = i
	}
	e.search()
	r.Undecided = e.replay()
	masker := redact.New(secrets...)
	for i := range e.calls {
		e.next.noteLeftToServer(&e.calls[i], e.offered)
		addArguments(&e.calls[i], masker, evidence.State)
	}
	r.Calls = e.calls.masked(secrets...)
	e.attribute(r.Edits, r.Calls)
	return r
}

// explainer gathers the calls that two versions decide differently.
type explainer struct {
	Evidence
	old, next *version
	offered   map[target]call.Capability
	trials    map[trialKey]*trial
	private   *redact.Masker

	// reconnected holds the servers that are run or reached in another way.
	reconnected map[string]bool

	calls Changes
	// found holds the place of each of calls.
	found map[callKey]int
	// cited holds each rule that refuses a call under one version and not under the other.
	cited map[citation]bool
}

type callKey struct {
	kind         Kind
	who          call.Principal
	server, tool string
}

func keyOf(c Change) callKey { return callKey{c.Kind, c.Principal, c.Server, c.Tool} }

type citation struct {
	kind Kind
	rule string
}

func newExplainer(old, next *workspace.Workspace, evidence Evidence, edits Changes) *explainer {
	reconnected := map[string]bool{}
	for _, c := range edits {
		reconnected[c.Server] = reconnected[c.Server] || c.Kind == Connection
	}
	return &explainer{
		Evidence: evidence, old: newVersion(old, evidence), next: newVersion(next, evidence), reconnected: reconnected,
		offered: offered(evidence.Catalogs, old, next), trials: map[trialKey]*trial{}, private: redact.NewPrivate(evidence.Private...),
		found: map[callKey]int{}, cited: map[citation]bool{},
	}
}

// note records that a trial's verdict changes with these arguments, and returns the change.
// The first arguments stay as its example, unless a rule only failed on those and forbids these.
func (e *explainer) note(t *trial, v *verdict, arguments func() json.RawMessage) *Change {
	kind, refusal := v.kind, v.refusal
	who, holder := t.nextWho, e.next
	if kind == Denied {
		who, holder = t.oldWho, e.old
	}
	key := callKey{kind, who, t.Server, t.Name}
	at, known := e.found[key]
	if !known {
		at, e.found[key] = len(e.calls), len(e.calls)
		c := GrantOf(who, t.Server, t.Kind, t.Name).change(kind, who.Role, "call")
		if designed, _ := holder.ws.Team.Agent(who.Agent); who.Agent != "" && designed.Role != who.Role {
			c.who += " as " + who.Role
		}
		c.byArguments = t.listed[0] == t.listed[1]
		e.calls = append(e.calls, c)
	}
	c := &e.calls[at]
	if c.Arguments == nil || c.cause == call.RuleError && refusal.Cause == call.ByRule {
		c.Arguments, c.rule, c.cause = arguments(), refusal.Rule, refusal.Cause
	}
	e.cited[citation{kind, refusal.Rule}] = true
	return c
}

// addArguments makes a call's arguments safe to show, and adds them to its text if it is they that make the difference.
func addArguments(c *Change, masker *redact.Masker, state string) {
	if c.Arguments != nil {
		c.Arguments = masker.JSON(c.Arguments)
	}
	if c.Arguments != nil && state != "" {
		names := strings.NewReplacer(state, "${state}", call.StateLocation(state).ID(), "${state_id}")
		c.Arguments = redact.Strings(c.Arguments, names.Replace)
	}
	if c.byArguments {
		const maxShown = 300
		c.what += " with " + masker.Shorten(sanitize.Compact(c.Arguments), maxShown)
	}
	c.Text = c.who + " " + c.verb + " " + c.what
}

// attribute gives each call the place of an edit that accounts for it, and marks the edits that no call confirms.
func (e *explainer) attribute(edits, calls Changes) {
	for i, edit := range edits {
		if edit.Kind != Allowed && edit.Kind != Denied {
			continue
		}
		edits[i].Unconfirmed = edit.rule == "" || !e.cited[citation{edit.Kind, edit.rule}]
		for j := range calls {
			c := &calls[j]
			if !accountsFor(&edits[i], c) {
				continue
			}
			edits[i].Unconfirmed = false
			if c.Line == 0 {
				c.File, c.Line = edit.File, edit.Line
			}
		}
	}
}

func accountsFor(edit, c *Change) bool {
	fits := func(want, got string) bool { return want == "" || want == got }
	return edit.Kind == c.Kind && fits(edit.rule, c.rule) && fits(edit.Role, c.Role) && fits(edit.User, c.User) &&
		fits(edit.Agent, c.Agent) && fits(edit.Server, c.Server) && policy.Match(cmp.Or(edit.Tool, "*"), c.Tool)
}
