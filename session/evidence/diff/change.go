// Package diff compares two versions of a workspace, and says whether access has widened.
//
// The verdict comes from the files alone, in [Compare]: an edit widens access unless it is known not to, so a key that this
// package has never heard of counts too. [Explain] then looks for what each edit means in calls, and can only add to the verdict.
// [Snapshot.Since] is the part of the comparison that a saved access table allows.
package diff

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/sanitize"
)

// Kind is the direction of a change.
type Kind string

// The kinds of change. The first two widen access, or may.
const (
	// Allowed lets a call through, or data out, that did not pass before.
	Allowed Kind = "allowed"
	// Connection changes how a server is reached, run or watched. Only the server knows what that permits.
	Connection Kind = "connection"
	// Denied can only refuse more.
	Denied Kind = "denied"
	// Other has no bearing on access: a prompt, say.
	Other Kind = "other"
)

// Change is one difference: an edit to the file, or a call that is decided differently.
type Change struct {
	Kind Kind `json:"change"`
	// Principal, Server and Tool are whom and what it concerns, as far as that is known. An edit's Tool may be a pattern.
	call.Principal
	Server string `json:"server,omitempty"`
	Tool   string `json:"tool,omitempty"`
	// Arguments are those of a call that the two versions decide differently.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Recorded is how many stored calls change their verdict so.
	Recorded int `json:"recorded"`
	// NotReplayed marks an edit to the data-flow check. It depends on a call's conversation, so Recorded does not count for it.
	NotReplayed bool `json:"not_replayed,omitempty"`
	// Unconfirmed marks an edit for which no such call was found, which does not prove that there is none.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Text says it in one line. It is safe to print, and holds no secret of either version.
	Text string `json:"text"`
	// File is the newer version's rules file, or is empty for its own file. Line is 0 where there is none.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`

	// who, verb and what are the parts of the Text of a call or a connection, by which those that are alike are merged.
	who, verb, what string
	// byArguments is set where both versions allow the tool, and only some arguments are decided differently.
	byArguments bool
	// leftToServer is set where a call that is newly denied is still sent, for its server to refuse.
	leftToServer bool
	// rule cites the rule that an edit is to, or that refuses a call under one of the versions.
	rule string
	// cause is why that call is refused.
	cause call.Cause
}

// unsearchable is the rule of an edit that no single call could confirm. No decision cites it.
const unsearchable = "-"

// Widens reports whether the change widens access, or may.
func (c Change) Widens() bool { return c.Kind == Allowed || c.Kind == Connection }

func (c Change) say(kind Kind, format string, args ...any) Change {
	c.Kind, c.Text = kind, fmt.Sprintf(format, args...)
	return c
}

// allowedIf gives the kind of a change that is sure to narrow access unless it widens it.
func allowedIf(widens bool) Kind {
	if widens {
		return Allowed
	}
	return Denied
}

// Changes are the differences between two versions.
type Changes []Change

// Widen reports whether access has widened, or may have.
func (cs Changes) Widen() bool { return slices.ContainsFunc(cs, Change.Widens) }

// Texts returns the text of each change.
func (cs Changes) Texts() []string {
	texts := make([]string, len(cs))
	for i, c := range cs {
		texts[i] = c.Text
	}
	return texts
}

func (cs Changes) masked(secrets ...string) Changes {
	masker := redact.New(secrets...)
	for i := range cs {
		c := &cs[i]
		c.Text, c.Tool, c.what = sanitize.Line(masker.Text(c.Text)), masker.Text(c.Tool), masker.Text(c.what)
	}
	return cs
}

// without returns the items of all that some does not have.
func without[T comparable](all, some []T) []T {
	has := make(map[T]bool, len(some))
	for _, item := range some {
		has[item] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return has[item] })
}

// keys returns the sorted keys of two maps together.
func keys[V any](a, b map[string]V) (all []string) {
	for _, m := range []map[string]V{a, b} {
		for key := range m {
			all = append(all, key)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
