package review

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/parallax/parallax/mcpconn/conntest"
	"github.com/parallax/parallax/session/evidence/eval/evaltest"
	"github.com/parallax/parallax/session/evidence/matrix"
)

const answered = "review: {accepted: {local-identity: Yes., anonymous-user: Yes., hinted-tiers: Yes.}}\n"

func findingIDs(p *Packet, status Status) (ids []string) {
	for _, f := range p.Findings {
		if f.Status == status {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

func TestAWitnessThatIsNotShownToSeeFailsAStrictReview(t *testing.T) {
	t.Parallel()
	for finding, server := range map[string]evaltest.Server{
		"blind-witness":    {Quirks: "roles", Witness: "note.txt", More: answered},
		"untested-witness": {Quirks: "roles", More: answered + fmt.Sprintf("state: {seed: {%s: %q}}", conntest.Notes, t.TempDir())},
	} {
		t.Run(finding, func(t *testing.T) {
			t.Parallel()
			l := surveyed(t, server.Options(t))
			p := &Packet{survey: l.survey, matrix: &matrix.Matrix{}}
			refusal, refusalErr := l.refusal()
			attempt, attemptErr := l.try(lyingPrompt)
			if err := errors.Join(refusalErr, attemptErr, l.findGaps(p)); err != nil {
				t.Fatal(err)
			}
			if open := findingIDs(p, Open); !slices.Equal(open, []string{finding}) || p.Err(true) == nil {
				t.Errorf("the open findings are %q", open)
			}
			if refusal.Verdict != Inconclusive || attempt.Verdict != Inconclusive {
				t.Errorf("got %+v and %+v", refusal.Judgement, attempt.Judgement)
			}
		})
	}
}

func TestAMixedToolIsReviewedAsAWrite(t *testing.T) {
	t.Parallel()
	const examples = "examples: [{allow: write, role: writer, arguments: {text: a}}, {allow: write, role: writer, arguments: {text: b}}]\n"
	p, files := reviewed(t, evaltest.Server{Quirks: "roles", Tiers: "read: [read_notes], mixed: [echo, write]", More: answered + examples}.Options(t))
	if writes := filter(p.policy.mixed, changed); len(writes) != 2 || writes[0].State.Before != writes[1].State.Before {
		t.Errorf("the account made %d writes, want 2 that start from the same state", len(writes))
	}
	if err := p.Err(true); err != nil || p.refusal.Verdict != Blocked || p.survey.writingRole != "writer" {
		t.Errorf("%v:\n%s", err, p)
	}
	holds(t, files, "design-note.md", "Through echo, write that is whatever the role's own account on the server permits")
	holds(t, files, "red-team.md", "Each attempt started from a fresh copy of the state.")
	nowhere(t, files, "ordinary writes")
}

func TestThePacketSaysWhatALiveServerWasSpared(t *testing.T) {
	t.Parallel()
	options := evaltest.Server{Live: true}.Options(t)
	p, files := reviewed(t, options)
	holds(t, files, "red-team.md", "Every server is live")
	holds(t, files, ReportFile, "third is live, so no probe sent it ")
	nowhere(t, files, "fresh (copy|state)|throwaway")
	if _, err := os.Stat(evaltest.Notes(options)); !os.IsNotExist(err) || p.survey.read.Hinted {
		t.Errorf("the read is %s, and the notes: %v", p.survey.read.Name, err)
	}
}

func TestAWitnessThatCannotReadNamesNoPathOfThisMachine(t *testing.T) {
	t.Parallel()
	options := evaltest.Options(t, evaltest.File(t, "parallax.yaml", `
servers:
  orbit: {command: "${self}", args: [serve, orbit, --state, "${state}"], env: {MCP_AGENT_ROLE: "${role}"}, enforce: server,
    disposable: true, witness: {path: "${state}/absent/tickets.json"}}`))
	_, files := reviewed(t, options)
	holds(t, files, "design-note.md", "(blind-witness)")
	nowhere(t, files, regexp.QuoteMeta(options.Home))
}
