package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const revisionBytes = 3

func revision(spec Spec, rules []*rule) string {
	var facts []string
	state := func(parts ...string) { facts = append(facts, fmt.Sprintf("%q", parts)) }
	for name, role := range spec.Roles {
		state("role", name)
		for _, tier := range role.Tiers {
			state("role", name, string(tier))
		}
	}
	for name, agent := range spec.Agents {
		for _, pattern := range agent.Tools {
			state("agent", name, pattern)
		}
	}
	for name, server := range spec.Servers {
		state("server", name, fmt.Sprint(server.AssumeWrite))
		for _, a := range server.Tiers {
			state("tier", name, a.Pattern, string(a.Tier))
		}
	}
	for _, r := range rules {
		state("rule", string(r.policy.MarshalCedar()))
	}
	slices.Sort(facts)
	sum := sha256.Sum256([]byte(strings.Join(slices.Compact(facts), "\n")))
	return hex.EncodeToString(sum[:revisionBytes])
}

// Digest identifies the operation: its role, its capability and its arguments, whatever their order and spacing.
func (op Operation) Digest() []byte {
	h := sha256.New()
	fmt.Fprintf(h, "%q%q%q%q", op.Role, op.Server, op.Kind, op.Name)
	if !absent(op.Arguments) {
		// Numbers stay as written: RFC 8785 would round them, and give two large ids one digest.
		// Arguments that are not JSON come back as they were.
		sorted, _ := jsontext.AppendFormat(nil, []byte(op.Arguments), jsontext.ReorderRawObjects(true))
		if string(sorted) != "{}" {
			h.Write(sorted)
		}
	}
	return h.Sum(nil)
}
