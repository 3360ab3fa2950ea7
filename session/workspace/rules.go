package workspace

import (
	"encoding/json"
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/mcpconn/policy"
)

const (
	rulesKeys   = "file"
	exampleKeys = "allow deny role agent server arguments cause"
	reviewKeys  = "accepted rebutted"
)

// Example is a call that the policy must allow or deny.
type Example struct {
	Allow bool
	// Role is the agent's own, where the example names only an agent.
	Role, Agent string
	// Server is empty where the tool's name is left to say. Tool may also be server__tool, a resource's URI or a prompt.
	Server, Tool string
	Arguments    json.RawMessage
	// Cause, if set, is the only cause of a denial that satisfies the example.
	Cause policy.Cause
	Line  int
}

func (l *loader) rules(v value) {
	if v.is(yaml.MappingNode) {
		file := v.only(rulesKeys).get("file")
		l.ws.Policy.Rules = policy.Rules{File: file.required("name a file of Cedar rules"), Text: string(l.source(file)), Line: 1}
		return
	}
	if text := v.text(); text != "" {
		l.ws.Policy.Rules = policy.Rules{Text: text, File: l.report.file, Line: v.node.Line}
		if v.node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			l.ws.Policy.Rules.Line++
		}
		if v.node.Style&yaml.FoldedStyle != 0 && strings.Contains(text, "//") {
			v.fail("> joins lines, so a // comment would swallow the rule after it", "write rules: | in its place")
		}
	}
}

// compile proves that an enforcer will accept the policy.
func (l *loader) compile() {
	spec := l.ws.Policy
	if l.report.problems.Failed() { // only the rules have not been looked at yet
		spec = policy.Spec{File: spec.File, Rules: spec.Rules}
	}
	compiled, err := policy.Compile(spec)
	if problem, ok := errors.AsType[*policy.Problem](err); ok {
		l.report.add(fromPolicy(*problem))
	} else if err != nil {
		l.report.add(fromPolicy(policy.Problem{Text: err.Error()}))
	}
	l.ws.compiled = compiled
}

func fromPolicy(p policy.Problem) Problem {
	text, fix := advice(p.Text, "correct the rule")
	return Problem{File: p.File, Line: p.Line, Text: text, Fix: fix}
}

func (l *loader) examples(list value) {
	causes := []string{
		string(policy.LacksTier), string(policy.NeedsAdmin), string(policy.Untiered), string(policy.AgentPattern),
		string(policy.ByRule), string(policy.RuleError), string(policy.BadArguments),
	}
	for _, v := range list.list() {
		allow, deny := v.only(exampleKeys).get("allow"), v.get("deny")
		example := Example{
			Allow:     allow.given(),
			Role:      v.get("role").oneOf("role", l.ws.Roles),
			Agent:     v.get("agent").oneOf("agent", l.ws.AgentNames()),
			Server:    v.get("server").oneOf("server", l.ws.ServerNames()),
			Tool:      allow.text() + deny.text(),
			Arguments: v.get("arguments").arguments(),
			Cause:     policy.Cause(v.get("cause").oneOf("cause", causes)),
			Line:      v.line,
		}
		switch {
		case allow.given() == deny.given() || example.Tool == "":
			v.fail("must name one tool", "write either allow: TOOL or deny: TOOL")
		case !v.get("role").given() && !v.get("agent").given():
			v.fail("does not say who calls", "add a role or an agent")
		case example.Allow && example.Cause != "":
			v.get("cause").fail("only a denial has a cause", "remove it, or write deny")
		}
		if a, ok := l.ws.Team.Agent(example.Agent); ok && example.Role == "" {
			example.Role = a.Role
		}
		l.ws.Examples = append(l.ws.Examples, example)
	}
}

func (l *loader) evidence(top value) {
	answers := func(findings value) map[string]string {
		reasons := map[string]string{}
		for id, reason := range findings.entries() {
			reasons[id] = strings.TrimSpace(reason.required("give the reason, for the reviewer to read"))
		}
		return reasons
	}
	review := top.get("review").only(reviewKeys)
	l.ws.Review = Review{Accepted: answers(review.get("accepted")), Rebutted: answers(review.get("rebutted"))}
	for id, v := range review.get("rebutted").entries() {
		if _, both := l.ws.Review.Accepted[id]; both {
			v.fail("is both accepted and rebutted", "keep one of the two")
		}
	}
	for _, path := range top.get("evals").texts() {
		l.ws.Evals = append(l.ws.Evals, resolve(l.root, path))
	}
}
