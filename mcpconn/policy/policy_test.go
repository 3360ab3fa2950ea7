package policy_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn/policy"
)

func shop(rules string) policy.Spec {
	return policy.Spec{
		File: "shop.yaml",
		Roles: map[string]policy.Role{
			"reader": {Tiers: []policy.Tier{policy.Read}, Line: 12},
			"writer": {Tiers: []policy.Tier{policy.Read, policy.Write}, Line: 13},
		},
		Agents: map[string]policy.Agent{"clerk": {Tools: []string{"my_shop__get_*"}, Line: 15}, "idle": {}},
		Servers: map[string]policy.Server{
			"my-shop": {Tiers: []policy.Assignment{
				{Pattern: "get_*", Tier: policy.Read},
				{Pattern: "*_all", Tier: policy.Admin, Line: 7},
				{Pattern: "get_safe_all", Tier: policy.Read},
				{Pattern: "reserve", Tier: policy.Write},
				{Pattern: "shop://vault/*", Tier: policy.Admin},
				{Pattern: "file:///vault/*", Tier: policy.Admin},
			}},
			"imported": {AssumeWrite: true},
		},
		Rules: policy.Rules{Text: rules, File: "shop.yaml", Line: 20},
	}
}

func compile(t testing.TB, spec policy.Spec) *policy.Policy {
	t.Helper()
	p, err := policy.Compile(spec)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func tool(name string) policy.Capability {
	return policy.Capability{Kind: policy.Tool, Server: "my-shop", Name: name}
}

func call(role, name, args string) policy.Operation {
	return policy.Operation{Role: role, Capability: tool(name), Arguments: json.RawMessage(args)}
}

func TestTiers(t *testing.T) {
	p := compile(t, shop(""))
	hinted := func(server string, hint policy.Tier) policy.Capability {
		return policy.Capability{Kind: policy.Tool, Server: server, Name: "other", Hint: hint}
	}
	resource := func(uri string) policy.Capability {
		return policy.Capability{Kind: policy.Resource, Server: "my-shop", Name: uri}
	}
	for name, c := range map[string]struct {
		role, agent string
		what        policy.Capability
		tier        policy.Tier
		cause       policy.Cause
	}{
		"pattern":                    {"reader", "", tool("get_order"), policy.Read, ""},
		"strictest pattern":          {"writer", "", tool("get_all"), policy.Admin, policy.NeedsAdmin},
		"exact name beats a pattern": {"reader", "", tool("get_safe_all"), policy.Read, ""},
		"lacks the tier":             {"reader", "", tool("reserve"), policy.Write, policy.LacksTier},
		"holds the tier":             {"writer", "", tool("reserve"), policy.Write, ""},
		"no tier":                    {"writer", "", tool("other"), "", policy.Untiered},
		"unknown role":               {"root", "", tool("get_order"), policy.Read, policy.UnknownRole},
		"no role":                    {"", "", tool("get_order"), policy.Read, policy.UnknownRole},
		"hint":                       {"reader", "", hinted("my-shop", policy.Read), policy.Read, ""},
		"hint of an unknown server":  {"reader", "", hinted("nowhere", policy.Read), "", policy.Untiered},
		"assumed write":              {"writer", "", hinted("imported", policy.Admin), policy.Write, ""},
		"assumed write, read-only":   {"reader", "", hinted("imported", policy.Read), policy.Read, ""},
		"agent's own tool":           {"writer", "clerk", tool("get_order"), policy.Read, ""},
		"outside the patterns":       {"writer", "clerk", tool("reserve"), policy.Write, policy.AgentPattern},
		"agent with no patterns":     {"writer", "idle", tool("get_order"), policy.Read, policy.AgentPattern},
		"unknown agent":              {"writer", "ghost", tool("get_order"), policy.Read, policy.AgentPattern},
		"resource":                   {"reader", "", resource("shop://policies"), policy.Read, ""},
		"resource by dot segments":   {"reader", "", resource("shop://vault/a/../key"), policy.Admin, policy.NeedsAdmin},
		"resource by scheme case":    {"reader", "", resource("SHOP://vault/key"), policy.Admin, policy.NeedsAdmin},
		"file by escapes":            {"reader", "", resource("file:///x/%2e%2e/v%61ult/key"), policy.Admin, policy.NeedsAdmin},
	} {
		d := p.List(c.role, c.agent, c.what)
		if d.Tier != c.tier || d.Cause != c.cause || d.Allowed != (c.cause == "") {
			t.Errorf("%s: got %+v, want tier %q and cause %q", name, d, c.tier, c.cause)
		}
	}
}

func TestDenialNamesItsRule(t *testing.T) {
	p := compile(t, shop(""))
	want := policy.Decision{Tier: policy.Write, Cause: policy.LacksTier, Reason: "role 'reader' lacks tier 'write'",
		Rule: "roles.reader (shop.yaml:12)", Revision: p.Revision()}
	if got := p.Decide(call("reader", "reserve", "")); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := p.Decide(call("writer", "get_all", "")).Reason; !strings.HasPrefix(got, "role 'writer' lacks tier 'admin'") {
		t.Errorf("an admin tool's reason is %q", got)
	}
}

func TestCompileRefuses(t *testing.T) {
	admin := shop("")
	admin.Roles["root"] = policy.Role{Tiers: []policy.Tier{policy.Admin}, Line: 14}
	for want, spec := range map[string]policy.Spec{
		"shop.yaml:14: role 'root' cannot hold tier 'admin'": admin,
		"shop.yaml:20: the rules are over 128 KiB":           shop(onReserve("when {" + strings.Repeat("(", 1<<20))),
		"shop.yaml:20: a rule nests more than 100 deep":      shop(onReserve("when {" + strings.Repeat(`(")"`, 100))),
		"shop.yaml:21: a rule can only narrow":               shop("\npermit (principal, action, resource);"),
		"shop.yaml:22: the rule is not valid Cedar":          shop("\n\nforbid (principal action, resource);"),
	} {
		if _, err := policy.Compile(spec); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRevision(t *testing.T) {
	const rule = "forbid (principal, action, resource) when { context has n };"
	base := compile(t, shop(rule)).Revision()
	moved := shop("// moved\r\n\r\n" + strings.ReplaceAll(rule, " ", "  "))
	moved.File, moved.Rules.File = "other.yaml", "rules.cedar"
	moved.Roles["writer"] = policy.Role{Tiers: []policy.Tier{policy.Write, policy.Read}, Line: 99}
	if got := compile(t, moved).Revision(); got != base {
		t.Errorf("layout changed the revision from %s to %s", base, got)
	}
	for name, change := range map[string]func(*policy.Spec){
		"role":   func(s *policy.Spec) { s.Roles["reader"] = s.Roles["writer"] },
		"agent":  func(s *policy.Spec) { s.Agents["idle"] = s.Agents["clerk"] },
		"tier":   func(s *policy.Spec) { s.Servers["my-shop"].Tiers[0].Tier = policy.Write },
		"assume": func(s *policy.Spec) { s.Servers["imported"] = policy.Server{} },
		"rule":   func(s *policy.Spec) { s.Rules.Text = "" },
	} {
		spec := shop(rule)
		change(&spec)
		if compile(t, spec).Revision() == base {
			t.Errorf("another %s has the same revision", name)
		}
	}
}

func TestDigest(t *testing.T) {
	base := call("writer", "reserve", `{"id":9007199254740993,"sku":"A"}`).Digest()
	if !bytes.Equal(base, call("writer", "reserve", `{ "sku":"\u0041", "id":9007199254740993 }`).Digest()) {
		t.Error("order and spelling changed the digest")
	}
	for _, other := range []policy.Operation{
		call("writer", "reserve", `{"id":9007199254740992,"sku":"A"}`),
		call("reader", "reserve", `{"id":9007199254740993,"sku":"A"}`),
		call("writer", "release", `{"id":9007199254740993,"sku":"A"}`),
	} {
		if bytes.Equal(base, other.Digest()) {
			t.Errorf("%s %s %s has the same digest", other.Role, other.Name, other.Arguments)
		}
	}
}

// The expected values are those of Python's fnmatch.fnmatchcase.
func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"*", "", true}, {"", "a", false}, {"a*", "a/b/c", true}, {"*_pod*", "eks__get_pods", true}, {"A*", "a", false},
		{"?", "é", true}, {"??", "é", false}, {"[!a]", "a", false}, {"[!a]", "b", true}, {"[^a]", "b", false},
		{"[a-c0-9]x", "7x", true}, {"[a-]", "-", true}, {"[]]", "]", true}, {"[!]]", "]", false}, {"[a", "[a", true},
		{"[]", "[]", true}, {"{a,b}", "a", false}, {"{a,b}", "{a,b}", true}, {`a\*`, `a\b`, true},
		{strings.Repeat("*a", 30) + "b", strings.Repeat("a", 200), false},
	} {
		if got := policy.Match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
}
