package review

import (
	"slices"
	"strings"
	"testing"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/eval/evaltest"
	"github.com/parallax/parallax/session/evidence/matrix"
)

func TestRolesThatDifferOnlyByARuleAreShownApart(t *testing.T) {
	t.Parallel()
	p, files := reviewed(t, evaltest.Options(t, evaltest.File(t, "parallax.yaml", `
servers:
  shop:
    command: ${self}
    args: [serve, storeops, --state, "${state}"]
    env: {MCP_AGENT_ROLE: "${role}"}
    enforce: server
    disposable: true
    witness: {path: "${state}/store.json"}
roles: {clerk: {tiers: [read, write]}, manager: {tiers: [read, write]}}
rules: |
  @reason("a clerk reserves at most 3")
  forbid (principal == Role::"clerk", action, resource == Tool::"shop__reserve") when { context.quantity > 3 };
  @reason("never reached")
  forbid (principal, action, resource == Tool::"shop__reserve") when { false };
examples: [{allow: reserve, role: clerk, arguments: {sku: CABLE-USBC, quantity: 1, customer: C-1042}}]
review: {purpose: It serves a shop., accepted: {a-finding-that-is-gone: Fine., local-identity: One machine.}}
`)))
	holds(t, files, "design-note.md", "It serves a shop.", "(role clerk) | shop | shop (reserve) | a clerk reserves at most 3; never reached |",
		"| role manager | shop | shop (reserve) | never reached |", "| 1 of 2 rules |", "Both sides of the rule on line 14.",
		"“Other findings”, below, lists 1 other risk", "## Other findings")
	holds(t, files, "access.md", `"quantity":1,`, `"quantity":4,`, "none was made")

	var log strings.Builder
	if err := p.WriteSARIF(&log); err != nil {
		t.Fatal(err)
	}
	holds(t, map[string]string{"sarif": log.String()}, "sarif", `"ruleId": "anonymous-user"`, `"startLine": 10`, `"justification": "One machine."`)
}

func TestSensitivityRanksTheRisks(t *testing.T) {
	t.Parallel()
	for level, want := range map[string][]Harm{"public": {Low, Low}, "internal": {Medium, Low}, "confidential": {High, Medium}} {
		l := surveyed(t, evaltest.Server{Quirks: "roles", More: "review: {sensitivity: {third: " + level + "}}"}.Options(t))
		p := &Packet{survey: l.survey, matrix: &matrix.Matrix{}}
		err := l.findGaps(p)
		if got := []Harm{p.Findings[0].Harm, p.Findings[len(p.Findings)-1].Harm}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %+v, %v", level, p.Findings, err)
		}
	}
}

func TestOnlyCallsThatRanAreTakenFromSessions(t *testing.T) {
	t.Parallel()
	options := evaltest.Options(t, "orbit")
	s, err := session.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for _, c := range []event.Operation{
		{Tool: "search_docs", Arguments: []byte(`{"query":"SAML"}`)},
		{Tool: "create_ticket", Role: "reader", Arguments: []byte(`{"title":"a","body":"b"}`)},
	} {
		if _, err := s.Lane(1).Call(t.Context(), c); err != nil {
			t.Fatal(err)
		}
	}
	if written, err := recordedCalls(options); err != nil || len(written) != 1 || string(written[0].Arguments) != `{"query":"SAML"}` {
		t.Errorf("got %+v, %v", written, err)
	}
}

func TestUsersAndDataFlowAreOnPageOne(t *testing.T) {
	t.Parallel()
	p, files := reviewed(t, evaltest.Options(t, "helpdesk"))
	holds(t, files, "design-note.md", "support_agent (role writer) for viewer |", "Is each user's data kept from the others?",
		"Is a call stopped if untrusted text chose where it goes? | ✓ blocked")
	if verdicts := notBlocked(p.Attempts); verdicts["user-through-agent"] != "" || verdicts["role-in-meta"] != "" || p.Err(false) != nil {
		t.Errorf("%v:\n%s", p.Err(false), p)
	}
}

func TestAResultWithNoEvidenceIsInconclusive(t *testing.T) {
	t.Parallel()
	if got := share(0, 2, "unchanged").Text; got != "? inconclusive" {
		t.Errorf("got %q", got)
	}
}
