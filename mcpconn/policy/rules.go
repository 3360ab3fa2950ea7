package policy

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

// The entity types that a rule can name.
const (
	roleType     cedar.EntityType = "Role"
	actionType   cedar.EntityType = "Action"
	serverType   cedar.EntityType = "Server"
	toolType     cedar.EntityType = "Tool"
	resourceType cedar.EntityType = "Resource"
	promptType   cedar.EntityType = "Prompt"
)

// rule is one Cedar forbid statement.
type rule struct {
	policy *cedar.Policy
	// scope is the statement without its conditions: it matches the calls that the rule is about.
	scope *cedar.Policy
	file  string
	line  int

	// reads holds the attributes that the conditions name. Of those, decimals are compared as decimals,
	// and absolute with a path from the root, so the rule is shown them in those forms.
	reads, decimals, absolute []string
}

var (
	parseError = regexp.MustCompile(`(?s)<input>:(\d+):\d+:? (.*)`)
	// fromRoot matches the Cedar text of a string that begins /, */ or C:/.
	fromRoot = regexp.MustCompile(`^"(\*?/|[A-Za-z]:/)`)
)

func parseRules(source Rules) ([]*rule, error) {
	offset := max(source.Line, 1) - 1
	policies, err := cedar.NewPolicyListFromBytes(source.File, []byte(strings.TrimPrefix(source.Text, "\ufeff")))
	if err != nil {
		line, text := 1, err.Error()
		if found := parseError.FindStringSubmatch(text); found != nil {
			line, _ = strconv.Atoi(found[1])
			text = found[2]
		}
		return nil, &Problem{source.File, offset + line, "the rule is not valid Cedar: " + text}
	}
	rules := make([]*rule, len(policies))
	for i, policy := range policies {
		r := &rule{policy: policy, file: source.File, line: offset + policy.Position().Line}
		if policy.Effect() != cedar.Forbid {
			return nil, &Problem{r.file, r.line, "a rule can only narrow what tiers grant; write forbid (...) unless { ... } in place of permit"}
		}
		scope := *policy.AST()
		scope.Conditions = nil
		r.scope = cedar.NewPolicyFromAST(&scope)
		r.inspect(r.note)
		rules[i] = r
	}
	return rules, nil
}

func (r *rule) inspect(visit func(ast.IsNode)) {
	for _, condition := range r.policy.AST().Conditions {
		ast.Inspect(ast.NewNode(condition.Body), func(node ast.IsNode) bool {
			visit(node)
			return true
		})
	}
}

// note records what one node of a condition shows about the form in which the rule expects its arguments.
func (r *rule) note(node ast.IsNode) {
	switch node := node.(type) {
	case ast.NodeTypeAccess:
		r.reads = append(r.reads, string(node.Value))
	case ast.NodeTypeHas:
		r.reads = append(r.reads, string(node.Value))
	case ast.NodeTypeLike, ast.NodeTypeEquals, ast.NodeTypeNotEquals, ast.NodeTypeContains, ast.NodeTypeContainsAll, ast.NodeTypeContainsAny:
		r.absolute = append(r.absolute, comparedFromRoot(node)...)
	case ast.NodeTypeExtensionCall:
		for _, arg := range node.Args {
			if access, ok := arg.(ast.NodeTypeAccess); ok && hasAnyPrefix(string(node.Name), "lessThan", "greaterThan") {
				r.decimals = append(r.decimals, string(access.Value))
			}
		}
	}
}

// comparedFromRoot returns the attributes in a comparison, if it also holds a path from the root.
func comparedFromRoot(comparison ast.IsNode) (names []string) {
	rooted := false
	ast.Inspect(ast.NewNode(comparison), func(node ast.IsNode) bool {
		switch node := node.(type) {
		case ast.NodeTypeAccess:
			names = append(names, string(node.Value))
		case ast.NodeTypeLike:
			rooted = rooted || fromRoot.Match(node.Value.MarshalCedar())
		case ast.NodeValue:
			rooted = rooted || fromRoot.Match(node.Value.MarshalCedar())
		}
		return true
	})
	if !rooted {
		return nil
	}
	return names
}

// judge reports whether the rule forbids op under any reading of its paths.
func (r *rule) judge(op Operation, tier Tier, args map[string]any) (bool, error) {
	for _, read := range op.readings() {
		entities, request := subject(op, tier, read)
		applies, _ := matches(r.scope, entities, request)
		c := converter{rule: r, read: read}
		if applies {
			if request.Context = c.record(args); c.err != nil {
				return false, c.err
			}
			if forbidden, err := matches(r.policy, entities, request); forbidden || err != nil {
				return forbidden, err
			}
			if c.doubt != nil {
				return false, c.doubt
			}
		}
		if !c.sawPath && op.Kind != Resource {
			break
		}
	}
	return false, nil
}

// subject gives the principal, action and resource of op.
func subject(op Operation, tier Tier, read Reading) (cedar.EntityMap, cedar.Request) {
	name := op.Name
	uid := cedar.NewEntityUID(toolType, cedar.String(QualifiedName(op.Server, name)))
	switch op.Kind {
	case Prompt:
		uid.Type = promptType
	case Resource:
		name = resolveURI(name, read)
		uid = cedar.NewEntityUID(resourceType, cedar.String(name))
	}
	resource := cedar.Entity{
		UID:        uid,
		Parents:    cedar.NewEntityUIDSet(cedar.NewEntityUID(serverType, cedar.String(op.Server))),
		Attributes: cedar.NewRecord(cedar.RecordMap{"name": cedar.String(name), "server": cedar.String(op.Server)}),
	}
	return cedar.EntityMap{uid: resource}, cedar.Request{
		Principal: cedar.NewEntityUID(roleType, cedar.String(op.Role)),
		Action:    cedar.NewEntityUID(actionType, cedar.String(tier)),
		Resource:  uid,
	}
}

// matches evaluates one statement. Cedar itself would skip a statement that errors, and so allow the call.
func matches(policy *cedar.Policy, entities cedar.EntityMap, request cedar.Request) (bool, error) {
	_, diagnostic := cedar.Authorize(cedar.PolicyMap{"": policy}, entities, request)
	if len(diagnostic.Errors) == 0 {
		return len(diagnostic.Reasons) > 0, nil
	}
	// Only these two kinds of message are known to quote no value.
	message := diagnostic.Errors[0].Message
	if name, ok := strings.CutPrefix(message, "record does not have the attribute "); ok {
		return false, errors.New("it needs the argument '" + strings.Trim(name, "`") + "'")
	}
	if strings.HasPrefix(message, "type error: expected") {
		return false, errors.New("an argument has the wrong type (" + strings.TrimPrefix(message, "type error: ") + ")")
	}
	return false, errors.New("an argument's value is out of range, or not of the kind that it compares")
}

func (r *rule) annotation(key string) string {
	i := slices.IndexFunc(r.policy.AST().Annotations, func(a ast.AnnotationType) bool { return string(a.Key) == key })
	if i < 0 {
		return ""
	}
	return string(r.policy.AST().Annotations[i].Value)
}

func (r *rule) title() string {
	if id := r.annotation("id"); id != "" {
		return "rule '" + id + "'"
	}
	return "the rule on line " + strconv.Itoa(r.line)
}

func (r *rule) citation() string { return cite(cmp.Or(r.annotation("id"), "rules"), r.file, r.line) }

func (r *rule) refusal() string {
	if reason := r.annotation("reason"); reason != "" {
		return r.title() + " forbids this call: " + reason
	}
	return r.title() + " forbids this call"
}
