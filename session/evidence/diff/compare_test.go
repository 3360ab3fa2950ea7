package diff_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parallax/parallax/session/evidence/diff"
	"github.com/parallax/parallax/session/workspace"
)

func write(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t testing.TB, path, text string) *workspace.Workspace {
	t.Helper()
	ws, err := workspace.Load(write(t, path, text))
	if err != nil {
		t.Fatal(err)
	}
	return ws
}

func TestCompare(t *testing.T) {
	t.Parallel()
	const base = `model: offline
servers:
  s:
    command: run
    env: {KEY: key-4471, ROLE: "${role}"}
    tiers: {read: ["get_*"], write: [put], admin: [get_all, "drop_*"]}
    private: {put: [body]}
    timeout: 1m
roles: {reader: {tiers: [read]}, writer: {tiers: [read, write]}}
agents:
  a: {role: reader, prompt: Old., tools: ["s__get_*"]}
rules: |
  forbid (principal, action, resource) when { context has n && context.n > 1 };
`
	path := filepath.Join(t.TempDir(), "w.yaml")
	old := load(t, path, base)
	if changes := diff.Compare(old, load(t, path, "# New.\n"+strings.Replace(base, "  forbid", "  // Why.\n  forbid", 1))); len(changes) > 0 {
		t.Errorf("comments and layout gave %q", changes.Texts())
	}

	const ask, apply = true, false
	for _, c := range []struct {
		from, to string
		consent  bool
		text     string
	}{
		{"reader: {tiers: [read]}", "reader: {tiers: [read, write]}", ask, "role reader gains write"},
		{"[read, write]", "[read]", apply, "role writer loses write"},
		{"roles: {", "roles: {guest: {tiers: [read]}, ", ask, "role guest is added"},
		{"role: reader", "role: writer", ask, "agent a acts as writer, not reader"},
		{`"s__get_*"`, `"s__*"`, ask, "agent a gains the pattern s__*"},
		{`, tools: ["s__get_*"]`, "", ask, "agent a gains the pattern *"},
		{`"s__get_*"`, `s__get_one, "s__get_t*"`, apply, "agent a loses the pattern s__get_*"},
		{"Old.", "New.", apply, "agents.a.prompt is changed"},
		{`"get_*"], write: [put]`, `"get_*", put]`, ask, "put on s is read, and was write"},
		{"[put], admin: [", "[], admin: [put, ", apply, "put on s is admin, and was write"},
		{"get_all, ", "", ask, "get_all on s is read, and was admin"},
		{`, "drop_*"`, "", ask, "drop_* on s is unlisted, and was admin"},
		{"[put]", "[put, drop_one]", ask, "drop_one on s is write, and was admin"},
		{"[put]", "[put, other]", ask, "other on s is write, and was unlisted"},
		{"[put]", "[put, get_one]", apply, "get_one on s is write, and was read"},
		{"> 1", "> 2", ask, "the rule on line 13 is changed"},
		{"  forbid", "  forbid (principal, action, resource);\n  forbid", apply, "is added"},
		{"command: run", "command: other", ask, "role reader on s: command was run, and is other"},
		{"timeout: 1m", "variables: {unused: x}", ask, "variables.unused was not set, and is x"},
		{"[put]", "[{guess: put}]", apply, "put on s is marked as a guess"},
		{"key-4471", "new-4471", ask, "role writer on s: env.KEY has another value, which is not shown"},
		{"servers:\n", "servers:\n  t: {command: t}\n", ask, "role reader on t: command is t"},
		{"timeout: 1m", "timeout: 2m", apply, "servers.s.timeout is changed"},
		{"timeout: 1m", "enforce: server", ask, "enforce was not set, and is server"},
		{`"${role}"}`, `"${role}", DIR: "${state}"}` + "\n    disposable: true", ask, "disposable was not set, and is true"},
		{"timeout: 1m", "assume_write: true", ask, "assume_write: true"},
		{"timeout: 1m", "witness: {path: notes}", ask, "witness.path was not set, and is notes"},
		{"timeout: 1m", "denials: [timeout]", ask, "servers.s.denials was not set, and is [timeout]"},
		{"[body]", "[]", ask, "servers.s.private.put was [body], and is []"},
		{"model: offline", "model: openai:x", ask, "model was offline, and is openai:x"},
		{"model: offline", "limits: {steps: 3}", apply, "limits.steps is changed"},
		{"  forbid", "  @reason(\"Why.\") forbid", apply, "has another id or reason"},
		{"> 1", "> 0", apply, "the rule on line 13 is stricter"},
		{"[body]", "[body, title]", apply, "servers.s.private.put is changed"},
		{"key-4471", "\"${UNSET_KEY:-key-4471}\"", ask, "env.KEY"},
		{"model: offline", "root: ..", ask, "root was ., and is "},
		{"model: offline", "state: {seed: {a: a}}", ask, "state.seed.a was not set, and is a"},
		{"model: offline", "users: {ann: {tiers: [read]}}", apply, "user ann is added"},
		{"prompt: Old.", "model: 'openai:x'", ask, "agents.a.model"},
		{"timeout: 1m", "flow: {trusted: [get_one]}", apply, "the data-flow check is on"},
	} {
		changes := diff.Compare(old, load(t, path, strings.Replace(base, c.from, c.to, 1)))
		if texts := fmt.Sprint(changes); !strings.Contains(texts, c.text) || changes.Widen() != c.consent || strings.Contains(texts, "4471") {
			t.Errorf("with %s: got %q, want %q, widening: %t, and no secret", c.to, changes.Texts(), c.text, c.consent)
		}
	}
}

func TestAMoveToFewerTiersNarrowsOnlyOverTheSameConnections(t *testing.T) {
	t.Parallel()
	const base = `servers:
  files: {command: run, args: [public], roles: {auditor: {args: [public, payroll]}}}
roles: {reader: {tiers: [read]}, auditor: {tiers: [read]}, writer: {tiers: [read, write]}}
users: {ann: {tiers: [read, write]}, bob: {tiers: [read]}}
`
	path := filepath.Join(t.TempDir(), "w.yaml")
	actingAs := func(role string) *workspace.Workspace { return load(t, path, base+"agents: {a: {role: "+role+"}}") }
	old := actingAs("writer")
	if changes := diff.Compare(old, actingAs("reader")); changes.Widen() {
		t.Errorf("the same folder and fewer tiers gave %q", changes.Texts())
	}
	changes := diff.Compare(old, actingAs("auditor"))
	if !changes.Widen() || strings.Count(fmt.Sprint(changes.Texts()), "agent a connects to files as auditor, and did as writer") != 1 {
		t.Errorf("another folder gave %q, want one change of connection", changes.Texts())
	}
}

// A reload applies only what the comparison notices.
func TestAnEditUnderAnyKeyIsNoticed(t *testing.T) {
	t.Parallel()
	const base = "servers:\n  s:\n    command: run\n"
	path := filepath.Join(t.TempDir(), "w.yaml")
	old := load(t, path, base)
	for _, edit := range []string{
		"    cwd: ..", "    args: [a]", "    env: {A: b}", "    env_file: .env", "    variables: {a: b}", "    roles: {reader: {args: [a]}}",
		"    protocol: 2025-06-18", "    timeout: 1s", "    denials: [nope]", "    tiers: {read: [a]}", "    assume_write: true",
		"    witness: {path: a}", "    private: {a: [b]}", "    flow: {}",
		"name: other", "model: openai:x", "state: {create: [a, '${state_id}']}", "roles: {a: {tiers: []}}", "users: {a: {tiers: []}}",
		"app: {command: a, args: ['${request}']}", "agents: {a: {role: reader}}", "supervisor: {prompt: a}", "limits: {steps: 1}",
		"rules: 'forbid (principal, action, resource);'", "examples: [{deny: a, role: reader}]", "show_denied: true", "try: [a]",
		"review: {accepted: {a: b}}", "evals: [a]",
	} {
		if changes := diff.Compare(old, load(t, path, base+edit)); len(changes) == 0 {
			t.Errorf("%s went unnoticed", edit)
		}
	}
}

func TestRaisingAToolToAdminMayEscapeARuleOnWrites(t *testing.T) {
	t.Parallel()
	const rule = "rules: 'forbid (principal, action == Action::\"write\", resource) when { context has n };'\n"
	path := filepath.Join(t.TempDir(), "w.yaml")
	old := load(t, path, rule+"servers: {s: {command: run, tiers: {write: [put]}}}")
	if changes := diff.Compare(old, load(t, path, rule+"servers: {s: {command: run, tiers: {admin: [put]}}}")); !changes.Widen() {
		t.Errorf("got %q, none of which widens", changes.Texts())
	}
}

func TestLoweringAnAgentOnABuiltInServerOnlyNarrows(t *testing.T) {
	t.Parallel()
	const base = `servers: {orbit: {command: "${self}", args: [serve, orbit], env: {MCP_AGENT_ROLE: "${role}"}, enforce: server}}` + "\n"
	path := filepath.Join(t.TempDir(), "w.yaml")
	old := load(t, path, base+"agents: {a: {role: writer}}")
	if changes := diff.Compare(old, load(t, path, base+"agents: {a: {role: reader}}")); len(changes) == 0 || changes.Widen() {
		t.Errorf("got %q", changes.Texts())
	}
}

func TestDroppingAssumeWriteMayEscapeARuleOnWrites(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "w.yaml")
	for rule, widens := range map[string]bool{"": false, `rules: 'forbid (principal, action == Action::"write", resource);'`: true} {
		old := load(t, path, rule+"\nservers: {s: {command: run, assume_write: true}}")
		if changes := diff.Compare(old, load(t, path, rule+"\nservers: {s: {command: run}}")); changes.Widen() != widens {
			t.Errorf("got %q, want widening: %t", changes.Texts(), widens)
		}
	}
}

func TestALostCanaryMayHideALeak(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "w.yaml")
	const source = "servers: {s: {command: run}}\nusers: {ann: {tiers: [read]%s}}"
	with, without := load(t, path, fmt.Sprintf(source, ", canaries: [ANN-7731]")), load(t, path, fmt.Sprintf(source, ""))
	if lost, added := diff.Compare(with, without), diff.Compare(without, with); !lost.Widen() || added.Widen() {
		t.Errorf("got %q and %q; only the first may widen", lost.Texts(), added.Texts())
	}
}
