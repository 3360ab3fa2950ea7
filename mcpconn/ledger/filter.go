package ledger

import (
	"bytes"
	"strings"
	"time"

	"github.com/parallax/parallax/mcpconn/policy"
)

// Filter selects records. Its zero value selects all.
type Filter struct {
	Since                          time.Time
	Scope, ID, Role, Agent, Server string
	// Tool is an fnmatch pattern.
	Tool   string
	Action Action
}

// Selects reports whether a record passes every field.
func (f Filter) Selects(r Record) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	// A halt has no scope, and concerns every one.
	return (is(f.Scope, r.Scope) || r.Scope == "") && is(f.ID, r.ID) && is(f.Role, r.Role) && is(f.Agent, r.Agent) &&
		is(f.Server, r.Server) && is(string(f.Action), string(r.Action)) &&
		(f.Tool == "" || policy.Match(f.Tool, r.Tool)) && !r.Time.Before(f.Since)
}

// sieve returns a test of a record's stored text, which is much cheaper than decoding it.
// It passes every record that f selects, and some others.
func (f Filter) sieve() func(text []byte) bool {
	tool := f.Tool
	if wildcard := strings.IndexAny(tool, "*?["); wildcard >= 0 {
		tool = tool[:wildcard]
	}
	var needed [][]byte
	for name, start := range map[string]string{"id": f.ID, "role": f.Role, "agent": f.Agent, "server": f.Server, "action": string(f.Action), "tool": tool} {
		if start != "" {
			needed = append(needed, member(name, start))
		}
	}
	scope, anyScope, timeMember := member("workspace", f.Scope), member("workspace", ""), member("time", "")
	since := f.Since.UTC().Format("2006-01-02T15:04:05")
	return func(text []byte) bool {
		for _, part := range needed {
			if !bytes.Contains(text, part) {
				return false
			}
		}
		// Times are stored in UTC, so they sort as text.
		_, at, found := bytes.Cut(text, timeMember)
		tooOld := found && string(at[:min(len(at), len(since))]) < since
		return !tooOld && (bytes.Contains(text, scope) || !bytes.Contains(text, anyScope))
	}
}

// member is how the stored text of a field begins, if its value begins with start. It stops where an encoder may have escaped.
func member(name, start string) []byte {
	if end := strings.IndexFunc(start, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&`, r) }); end >= 0 {
		start = start[:end]
	}
	return []byte(`"` + name + `":"` + start)
}
