package policy

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
)

// InState returns the policy as it applies to one copy of the state, which ${state} and ${state_id} in its rules and
// in its tiers' patterns then stand for. Its revision and its Spec stay the same, since the policy is.
func (p *Policy) InState(at call.StateLocation) *Policy {
	if !p.namesState {
		return p
	}
	spec := p.spec
	// A rule sees a path with forward slashes, and holds it in a string literal.
	inLiteral := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.ToSlash(string(at)))
	spec.Rules.Text = strings.ReplaceAll(at.Expand(spec.Rules.Text), string(at), inLiteral)
	spec.Servers = maps.Clone(spec.Servers)
	for name, server := range spec.Servers {
		server.Tiers = slices.Clone(server.Tiers)
		for i := range server.Tiers {
			server.Tiers[i].Pattern = at.Expand(server.Tiers[i].Pattern)
		}
		spec.Servers[name] = server
	}
	placed, err := Compile(spec)
	if err != nil { // The path has taken the rules past their limit.
		return Empty()
	}
	placed.spec, placed.revision, placed.namesState = p.spec, p.revision, true
	return placed
}

// namesState reports whether the rules or a tier's pattern may hold ${state} or ${state_id}.
func (s Spec) namesState() bool {
	for _, server := range s.Servers {
		if slices.ContainsFunc(server.Tiers, func(a Assignment) bool { return call.MayNameState(a.Pattern) }) {
			return true
		}
	}
	return call.MayNameState(s.Rules.Text)
}
