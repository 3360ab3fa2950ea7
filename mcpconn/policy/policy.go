package policy

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
)

// Policy is a compiled [Spec]. It is safe for concurrent use.
type Policy struct {
	spec     Spec
	revision string
	// namesState is set where the policy differs between copies of the state.
	namesState bool
	// tiers are by server, and tools by agent.
	tiers, tools map[string]patterns
	rules        []*rule
	schemas      schemas
	// attributes are by user.
	attributes map[string]map[string]any
}

// Problem is something wrong with a policy, with its file and line.
type Problem struct {
	File string
	Line int
	Text string
}

func (p *Problem) Error() string { return place(p.File, p.Line) + ": " + p.Text }

// Empty returns the policy that knows no role, and so denies everything.
func Empty() *Policy {
	p, _ := Compile(Spec{}) // An empty spec holds nothing that could be wrong.
	return p
}

// Compile checks spec and prepares its rules. Its error is a [*Problem]. The caller must not change spec afterwards.
func Compile(spec Spec) (*Policy, error) {
	for _, name := range slices.Sorted(maps.Keys(spec.Roles)) {
		if err := checkHeld("role", name, spec.Roles[name].Tiers); err != nil {
			return nil, &Problem{spec.File, spec.Roles[name].Line, err.Error()}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Servers)) {
		for _, a := range spec.Servers[name].Tiers {
			if a.Tier.Rank() == 0 {
				return nil, &Problem{spec.File, a.Line, fmt.Sprintf("'%s' is not a tier; use read, mixed, write or admin", a.Tier)}
			}
		}
	}
	rules, err := parseRules(spec.Rules)
	if err != nil {
		return nil, err
	}
	p := &Policy{spec: spec, namesState: spec.namesState(), revision: revision(spec, rules), tiers: map[string]patterns{}, tools: map[string]patterns{}, rules: rules}
	if p.attributes, err = compileUsers(spec); err != nil {
		return nil, err
	}
	for name, server := range spec.Servers {
		p.tiers[name] = indexTiers(server.Tiers)
	}
	for name, agent := range spec.Agents {
		p.tools[name] = indexTools(agent.Tools)
	}
	return p, nil
}

// Revision is a short digest of what the policy decides. Names of files, lines, order and comments do not count.
func (p *Policy) Revision() string { return p.revision }

// Spec returns what the policy was compiled from.
func (p *Policy) Spec() Spec { return p.spec }

// Decide judges one operation: [Policy.List], and then [Policy.Bounds].
// The readings are the ways in which the server may resolve a path, and a rule must pass under each.
// With none, only dot segments are resolved.
func (p *Policy) Decide(op call.Operation, readings ...Reading) call.Decision {
	d := p.list(op, readings)
	if !d.Allowed {
		return d
	}
	return p.bounds(op, readings, d)
}

// List decides whether c is offered to a principal.
// It reads no rule, since a rule on arguments says nothing until there are arguments.
func (p *Policy) List(who call.Principal, c call.Capability) call.Decision {
	return p.list(call.Operation{Principal: who, Capability: c}, nil)
}

// Knows decides only whether the principal's role and user exist.
func (p *Policy) Knows(who call.Principal) call.Decision {
	d := call.Decision{Allowed: true, Revision: p.revision}
	if reason := p.unknownRole(who.Role); reason != "" {
		return d.Deny(call.UnknownRole, reason, p.cite("roles", 0))
	}
	if reason := p.unknownUser(who.User); reason != "" {
		return d.Deny(call.UnknownUser, reason, p.cite("users", 0))
	}
	return d
}

func (p *Policy) unknownRole(name string) string {
	if _, ok := p.spec.Roles[name]; ok {
		return ""
	}
	return fmt.Sprintf("role '%s' is not defined; the roles are: %s", name, strings.Join(slices.Sorted(maps.Keys(p.spec.Roles)), ", "))
}

// Holds reports whether a principal's role and user have both been granted a tier, which can only be read or write.
func (p *Policy) Holds(who call.Principal, tier call.Tier) bool {
	return slices.Contains(p.spec.Roles[who.Role].Tiers, tier) && p.userHolds(who.User, tier)
}

// Names reports whether a server's tiers list name itself, and not only a pattern that matches it.
func (p *Policy) Names(server, name string) bool {
	_, ok := p.tiers[server].exact[name]
	return ok
}

func (p *Policy) list(op call.Operation, readings []Reading) call.Decision {
	d, tieredBy := p.tiered(op, readings)
	if known := p.Knows(op.Principal); !known.Allowed {
		return d.Deny(known.Cause, known.Reason, known.Rule)
	}
	if op.Agent != "" && !p.tools[op.Agent].match(op.ModelName()) {
		return d.Deny(call.AgentPattern, fmt.Sprintf("agent '%s' has no tool pattern that matches '%s'", op.Agent, op.ModelName()),
			p.cite("agents."+op.Agent, p.spec.Agents[op.Agent].Line))
	}
	tiers := "servers." + op.Server + ".tiers"
	switch {
	case d.Tier == "":
		return d.Deny(call.Untiered, fmt.Sprintf("%s '%s' has no tier; list it under %s", op.Kind, op.Name, tiers), p.cite(tiers, 0))
	case d.Tier == call.Admin:
		return d.Deny(call.NeedsAdmin, lacks("role", op.Role, call.Admin)+", which no role may hold; a person can approve this one call",
			p.cite(tiers, tieredBy))
	case !slices.ContainsFunc(d.Tier.Actions(), func(t call.Tier) bool { return p.Holds(op.Principal, t) }):
		return p.DenyTier(d, op.Principal, d.Tier.Actions()[0])
	}
	return d
}

// Bounds judges only the arguments and the rules, whatever the role's tiers. Those checks still apply to a call
// whose tier is checked elsewhere: by a person's approval, or by the server.
func (p *Policy) Bounds(op call.Operation, readings ...Reading) call.Decision {
	d, _ := p.tiered(op, readings)
	return p.bounds(op, readings, d)
}

// bounds returns d, which allows op, unless the arguments or a rule refuse it.
func (p *Policy) bounds(op call.Operation, readings []Reading, d call.Decision) call.Decision {
	args, err := decodeArguments(op.Arguments)
	if err == nil {
		err = p.schemas.check(op.Schema, args)
	}
	if err != nil {
		return d.Deny(call.BadArguments, err.Error(), "the input schema of "+op.Name)
	}
	for _, r := range p.rules {
		// A mixed call must pass as a read and as a write, so that the label exempts it from no rule.
		for _, action := range d.Tier.Actions() {
			switch forbidden, err := p.judge(r, op, readings, action, args); {
			case err != nil:
				return d.Deny(call.RuleError, fmt.Sprintf("%s cannot judge this call: %v", r.title(), err), r.citation())
			case forbidden:
				return d.Deny(call.ByRule, r.refusal(), r.citation())
			}
		}
	}
	return d
}

// tiered gives the decision that allows op, and the line that set its tier.
func (p *Policy) tiered(op call.Operation, readings []Reading) (call.Decision, int) {
	server, known := p.spec.Servers[op.Server]
	d := call.Decision{Allowed: true, Revision: p.revision, Rule: p.cite("roles."+op.Role, p.spec.Roles[op.Role].Line)}
	var found Assignment
	for _, name := range spellings(op.Capability, readings) {
		if a := p.tiers[op.Server].assignment(name); a.Tier.Rank() > found.Tier.Rank() {
			found = a
		}
	}
	switch {
	case found.Tier != "" || !known:
		d.Tier, d.Guessed = found.Tier, found.Guessed
	case op.Kind == call.Resource || op.Kind == call.Prompt:
		d.Tier = call.Read
	case server.AssumeWrite && op.Hint != call.Read:
		d.Tier, d.Hinted = call.Write, true
	case op.Hint.Rank() > 0:
		d.Tier, d.Hinted = op.Hint, true
	}
	return d, found.Line
}

func lacks(kind, name string, tier call.Tier) string {
	return kind + " '" + name + "' lacks tier '" + string(tier) + "'"
}

func (p *Policy) cite(key string, line int) string { return cite(key, p.spec.File, line) }

func cite(name, file string, line int) string {
	if file == "" {
		return name
	}
	return name + " (" + place(file, line) + ")"
}

func place(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}
