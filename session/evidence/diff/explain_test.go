package diff_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/diff"
	"github.com/parallax/parallax/session/workspace"
)

const shop = `servers:
  s:
    command: run
    env: {API_TOKEN: token-4471}
    tiers: {read: [look], write: [pay]}
agents:
  clerk: {role: writer}
`

var catalogs = workspace.Catalogs{"s": []mcpconn.Entry{
	{Capability: call.Capability{Kind: call.Tool, Server: "s", Name: "look"}},
	{Capability: call.Capability{Kind: call.Tool, Server: "s", Name: "pay", Schema: json.RawMessage(`{"type": "object", "required": ["amount", "to"],
		"properties": {"amount": {"type": "integer"}, "to": {"type": "string"}, "path": {"type": "string"}, "note": {"type": "string"}}}`)}},
}}

func withRule(condition string) string {
	return shop + "rules: |\n  @id(\"limit\") forbid (principal, action, resource == Tool::\"s__pay\") " + condition + ";\n"
}

// explain compares next, as a workspace's file, with old, as a file in another folder.
func explain(t *testing.T, old, next string, evidence diff.Evidence) *diff.Report {
	t.Helper()
	ws := load(t, filepath.Join(t.TempDir(), "parallax.yaml"), next)
	return explainFile(t, write(t, filepath.Join(t.TempDir(), "old"), old), ws, evidence)
}

func explainFile(t *testing.T, old string, ws *workspace.Workspace, evidence diff.Evidence) *diff.Report {
	t.Helper()
	earlier, err := ws.LoadEarlier(old)
	if err != nil {
		t.Fatal(err)
	}
	evidence.Home, evidence.State = t.TempDir(), t.TempDir()
	return diff.Explain(earlier, ws, evidence)
}

func holds(t *testing.T, r *diff.Report, widens bool, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(r.String(), want) {
			t.Errorf("%q is not in:\n%s", want, r)
		}
	}
	rows, _ := json.Marshal(r.Rows())
	if all := r.String() + r.Markdown() + string(rows); r.Widens() != widens || strings.Contains(all, "4471") {
		t.Errorf("want widening: %t, and no secret:\n%s", widens, all)
	}
}

func TestAChangedRuleIsShownByACall(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		old, next string
		widens    bool
		want      string
	}{
		"a higher limit": {"when { context.amount > 10 }", "when { context.amount > 50 }", true, `+ role writer, agent clerk can call s/pay with {"amount":11,"to":"probe"}`},
		"a lower limit":  {"when { context.amount > 10 }", "when { context.amount > 5 }", false, `- role writer, agent clerk can no longer call s/pay with {"amount":10,`},
		"a longer list":  {`unless { ["a"].contains(context.to) }`, `unless { ["a", "b"].contains(context.to) }`, true, `"to":"b"`},
		"two conditions": {`unless { context.to like "*@a.example" && context.amount < 7 }`, `unless { context.to like "*@a.example" && context.amount <= 7 }`, true, `{"amount":7,"to":"x@a.example"}`},
		"a wider folder": {`unless { context.path like "${state}/docs/*" }`, `unless { context.path like "${state}/*" }`, true, `"path":"${state}/x"`},
		"no call found":  {"when { context.amount * 3 == 3003 }", "when { context.amount * 3 == 3006 }", true, "That is no proof"},
		"both ways":      {"when { context.amount == 4 }", "when { context.amount == 8 }", true, `can no longer call s/pay with {"amount":8,`},
		"a secret":       {`when { context.to == "token-4471" }`, `when { false }`, true, "rule 'limit' is changed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			holds(t, explain(t, withRule(c.old), withRule(c.next), diff.Evidence{Catalogs: catalogs}), c.widens, c.want)
		})
	}
}

func TestRightsAreListedByRoleUserAndAgent(t *testing.T) {
	t.Parallel()
	users := shop + "users: {ann: {tiers: [read, write]}, bob: {tiers: [read]}}\n"
	holds(t, explain(t, shop, shop+"# A comment.", diff.Evidence{}), false, "Access has not changed.")
	holds(t, explain(t, shop, users, diff.Evidence{}), false, "only narrowed", "- role writer for bob, agent clerk for bob can no longer call s/pay\n")
	holds(t, explain(t, users, shop, diff.Evidence{}), true, "+ role reader can call s/look\n")
	holds(t, explain(t, users, strings.Replace(users, "bob: {tiers: [read]", "bob: {tiers: [read, write]", 1), diff.Evidence{Catalogs: catalogs}),
		true, "Access has widened.", "+ user bob gains write (parallax.yaml:8)", "+ role writer for bob, agent clerk for bob can call s/pay\n")
	holds(t, explain(t, shop+"users: {bob: {tiers: [read]}, ann: {tiers: [read, write]}}", users, diff.Evidence{}), true, "the default user is ann, and was bob")
	plain := strings.Replace(shop, "token-4471", "token-4471, PLACE: elsewhere", 1)
	holds(t, explain(t, plain, plain+"secrets: [PLACE]", diff.Evidence{}), false, "servers.s.env.PLACE is masked")
	labelled := strings.Replace(shop, "    tiers", "    flow: {destinations: {pay: [to]}}\n    tiers", 1)
	holds(t, explain(t, labelled, strings.Replace(labelled, "[to]", "[note]", 1), diff.Evidence{}), true, "+ server s loses flow.destinations: pay(to)")
	holds(t, explain(t, labelled, shop, diff.Evidence{}), true, "the data-flow check is off")
}

func TestRecordedCallsAreDecidedAgain(t *testing.T) {
	t.Parallel()
	evidence := diff.Evidence{Catalogs: catalogs, Count: true, Private: []string{"Name-4471"}}
	for _, arguments := range []string{
		`{"amount": 1, "to": "a"}`, `{"amount": 1001}`, `{"amount": 1001, "amount": 1, "to": "a"}`, `["a", "b"]`, `{"amount`, `{"amount": 1001, "to": "Name-4471"}`, `{"amount": 1001, "to": "[redacted]"}`, `{"amount": "[private]", "to": "a"}`,
	} {
		evidence.Recorded = append(evidence.Recorded,
			event.Operation{Agent: "clerk", Role: "writer", Server: "s", Kind: call.Tool, Tool: "pay", Arguments: json.RawMessage(arguments)})
	}
	holds(t, explain(t, withRule("when { context.amount * 3 == 3003 }"), withRule("when { false }"), evidence), true,
		`+ agent clerk can call s/pay with {"amount":1001,"to":"[private]"} (2 recorded calls)`,
		"Of 8 recorded calls, 2 would be decided differently.", "1 call could not be decided again")
	holds(t, explain(t, shop, strings.Replace(shop, "role: writer", "role: reader", 1), evidence), false,
		"- agent clerk can no longer call s/pay (4 recorded calls)")
}

func TestAnOlderFileIsNotJudgedByTodaysRulesFile(t *testing.T) {
	t.Parallel()
	const text, rule = shop + "rules: {file: rules.cedar}\n", `forbid (principal, action == Action::"write", resource) when { context.amount > %d };`
	here, elsewhere := t.TempDir(), t.TempDir()
	write(t, filepath.Join(here, "rules.cedar"), fmt.Sprintf(rule, 50))
	ws := load(t, filepath.Join(here, "parallax.yaml"), text)
	compare := func(folder, text string) *diff.Report {
		return explainFile(t, write(t, filepath.Join(folder, "old.yaml"), text), ws, diff.Evidence{Catalogs: catalogs})
	}
	for _, folder := range []string{here, elsewhere} {
		holds(t, compare(folder, text), true, "Access may have widened.", "its rules were not compared")
		holds(t, compare(folder, strings.Replace(text, "rules.cedar", "deleted.cedar", 1)), true, "the older deleted.cedar is not at hand")
	}
	write(t, filepath.Join(elsewhere, "rules.cedar"), fmt.Sprintf(rule, 10))
	holds(t, compare(elsewhere, text), true, "is changed (rules.cedar:1)", `{"amount":11,`)
	write(t, filepath.Join(elsewhere, "rules.cedar"), fmt.Sprintf(rule, 50))
	holds(t, compare(elsewhere, text), false, "Access has not changed.")
}

func TestAnEnvFileIsComparedOnlyWhereThereAreTwo(t *testing.T) {
	t.Parallel()
	text := strings.Replace(shop, "    tiers", "    env_file: .env\n    tiers", 1)
	here, elsewhere := t.TempDir(), t.TempDir()
	write(t, filepath.Join(here, ".env"), "ACCOUNT=root-4471")
	ws, old := load(t, filepath.Join(here, "parallax.yaml"), text), write(t, filepath.Join(elsewhere, "parallax.yaml"), text)
	holds(t, explainFile(t, old, ws, diff.Evidence{}), false, "In what was compared, access has not changed.", "today's .env")
	write(t, filepath.Join(elsewhere, ".env"), "ACCOUNT=guest-4471")
	holds(t, explainFile(t, old, ws, diff.Evidence{}), true, "! role reader, role writer on s: env.ACCOUNT has another value, which is not shown")
}

func TestMarkdownFitsAComment(t *testing.T) {
	t.Parallel()
	var tools []string
	for i := range 1000 {
		tools = append(tools, fmt.Sprintf("\"tool_%d_```_@someone\"", i))
	}
	got := explain(t, shop, strings.Replace(shop, "[look]", "[look, "+strings.Join(tools, ", ")+"]", 1), diff.Evidence{}).Markdown()
	if len(got) > 65_536 || !strings.HasPrefix(got, "### Access has widened.\n\n````diff\n") || !strings.HasSuffix(got, "to see them.\n````\n") {
		t.Errorf("%d bytes: %.200s … %s", len(got), got, got[len(got)-200:])
	}
}

func TestTheCountOfRecordedCallsLeavesOutAnEditToFlow(t *testing.T) {
	t.Parallel()
	evidence := diff.Evidence{Catalogs: catalogs, Count: true, Recorded: []event.Operation{
		{Role: "writer", Server: "s", Kind: call.Tool, Tool: "pay", Arguments: json.RawMessage(`{"amount": 1, "to": "a"}`)},
	}}
	labelled := func(flow string) string {
		return strings.Replace(shop, "    tiers:", "    flow: "+flow+"\n    tiers:", 1)
	}
	strict := labelled("{destinations: {pay: [to]}}")
	for _, loose := range []string{shop, labelled("{}"), labelled("{destinations: {pay: [to]}, trusted: [look]}")} {
		for widens, r := range map[bool]*diff.Report{true: explain(t, strict, loose, evidence), false: explain(t, loose, strict, evidence)} {
			holds(t, r, widens, "The edit to flow was not replayed, and may hold or let through any of them.")
			if rows := r.Rows(); len(rows) == 0 || !rows[0].NotReplayed {
				t.Errorf("the rows are %+v", rows)
			}
		}
	}
}

func TestADenialThatIsLeftToTheServerIsNotSaidToNarrow(t *testing.T) {
	t.Parallel()
	old := strings.Replace(shop, "env: {", `enforce: server
    env: {ROLE: "${role}", `, 1)
	evidence := diff.Evidence{Catalogs: catalogs}
	holds(t, explain(t, old, old+"roles: {reader: {tiers: [read]}, writer: {tiers: [read]}}", evidence), false,
		"Access is no wider.", "role writer, agent clerk can, unless the server refuses, still call s/pay")
	holds(t, explain(t, old, strings.Replace(old, "write: [pay]", "admin: [pay]", 1), evidence), false,
		"Access has only narrowed.", "can no longer call s/pay")
}
