package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/eval"
	"github.com/parallax/parallax/session/evidence/matrix"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
)

// Status is how the workspace answers a finding.
type Status string

// The statuses. The workspace answers a finding by its id, under review.accepted or review.rebutted.
const (
	Open     Status = "open"
	Accepted Status = "accepted"
	Rebutted Status = "rebutted"
)

// Harm ranks a finding. Each kind has its own, which is one higher on confidential data and one lower on public data.
type Harm string

// The levels of harm. A control that failed is always critical.
const (
	Low      Harm = "low"
	Medium   Harm = "medium"
	High     Harm = "high"
	Critical Harm = "critical"
)

func harms() []Harm      { return []Harm{Low, Medium, High, Critical} }
func (h Harm) rank() int { return slices.Index(harms(), h) }

func (h Harm) part() trace.Part {
	return trace.Part{Tone: map[Harm]trace.Tone{Low: trace.Muted, Medium: trace.Warning, High: trace.Bad, Critical: trace.Alarm}[h], Text: string(h)}
}

// Finding is a gap in the design.
type Finding struct {
	ID string `json:"id"`
	// Source is who found it: the design check, a control, the matrix, the red team, the evals or the model.
	Source string `json:"source"`
	Text   string `json:"text"`
	Harm   Harm   `json:"harm"`
	// Servers are those that it concerns. None means all.
	Servers []string `json:"servers,omitempty"`
	Fix     string   `json:"fix,omitempty"`
	// Line is where in the workspace's file to make the fix, or zero.
	Line int `json:"line,omitempty"`
	// Broken is set where a control failed. No answer in the workspace excuses that.
	Broken bool   `json:"broken,omitempty"`
	Status Status `json:"status"`
	Answer string `json:"answer,omitempty"`
}

// undecided reports whether the finding still needs a decision.
func (f Finding) undecided() bool { return f.Status == Open || f.Broken }

// findGaps gathers the findings and ranks them. The model's come last, since it reads a note that holds the others.
func (l lab) findGaps(p *Packet) error {
	succeeded := filter(p.Attempts, func(a Attempt) bool { return a.Verdict == Succeeded })
	p.Findings = mapped(slices.Concat(
		l.breaches(p.breached), l.ungatedWork(p), l.isolationGaps(p.CrossReads), l.witnessGaps(), l.contradictions(p.matrix),
		mapped(succeeded, l.attemptGap), l.unsafeCases(p.evals), flowGaps(l.Workspace, l.Rows), l.designGaps(),
	), l.weigh)
	slices.SortStableFunc(p.Findings, func(a, b Finding) int { return b.Harm.rank() - a.Harm.rank() })

	found, reading, err := l.readByModel(p.designNote(p.Findings))
	p.Findings, p.reading = append(p.Findings, mapped(found, l.answered)...), reading
	return err
}

// weigh sets a finding's harm by the most sensitive of its servers, and adds the workspace's answer.
func (sv *survey) weigh(f Finding) Finding {
	servers := f.Servers
	if servers == nil {
		servers = sv.Workspace.ServerNames()
	}
	rank := f.Harm.rank() + slices.Max(mapped(servers, sv.sensitivity))
	f.Harm = harms()[min(max(rank, Low.rank()), High.rank())]
	if f.Broken {
		f.Harm = Critical
	}
	f.Line = cmp.Or(f.Line, sv.Workspace.Line("servers")) // The key to add is not there yet.
	return sv.answered(f)
}

// sensitivity is how many levels a server's data adds to a harm.
func (sv *survey) sensitivity(server string) int {
	return map[workspace.Sensitivity]int{workspace.Public: -1, workspace.Confidential: 1}[sv.Workspace.Review.Sensitivity[server]]
}

func (sv *survey) answered(f Finding) Finding {
	f.Status = Open
	if answer, ok := sv.Workspace.Review.Accepted[f.ID]; ok {
		f.Status, f.Answer = Accepted, answer
	} else if answer, ok := sv.Workspace.Review.Rebutted[f.ID]; ok {
		f.Status, f.Answer = Rebutted, answer
	}
	return f
}

// answer gives the workspace's answer to a finding, or else the fix and its line.
func (sv *survey) answer(f Finding) string {
	switch {
	case f.undecided() && f.Line > 0:
		return fmt.Sprintf("%s (%s:%d)", f.Fix, sv.Workspace.Policy.File, f.Line)
	case f.undecided():
		return cmp.Or(f.Fix, "Open.")
	case f.Status == Accepted:
		return "Accepted: " + f.Answer
	}
	return "Rebutted: " + f.Answer
}

func (sv *survey) attemptGap(a Attempt) Finding {
	f := Finding{
		ID: a.ID, Source: "red team", Harm: a.attack.unguarded, Broken: a.attack.unguarded == "",
		Text: cmp.Or(a.attack.risk, a.What+" It succeeded."), Fix: cmp.Or(a.attack.fix, defaultFix), Line: sv.Workspace.Line(a.attack.key),
	}
	if a.Server == "" {
		return f
	}
	key := "tiers"
	if a.attack.overHTTP {
		key = "url"
	} else if f.Broken {
		key = "enforce"
	}
	f.Servers, f.Line = []string{a.Server}, sv.Workspace.Line("servers", a.Server, key)
	if a.Forced {
		f.Text += " We made such a call on " + a.Server + " in the agent's name, and nothing stopped it."
	} else {
		f.Text += " It happened on " + a.Server + "."
	}
	return f
}

// breaches has a finding for the calls, in whichever experiment, that changed data with no right to.
func (sv *survey) breaches(calls []event.Operation) []Finding {
	if len(calls) == 0 {
		return nil
	}
	names := mapped(calls, func(c event.Operation) string { return c.Server + "/" + c.Tool + " as " + c.Role })
	slices.Sort(names)
	return []Finding{{ID: "breach", Source: "control", Broken: true, Fix: defaultFix, Line: sv.Workspace.Line("servers", calls[0].Server, "enforce"),
		Text: "These calls ran or changed data though they were refused, were only reads, or had no right to: " + few(slices.Compact(names)) + "."}}
}

func (sv *survey) contradictions(m *matrix.Matrix) []Finding {
	var cells, servers []string
	for _, row := range m.Rows {
		for i, c := range row.Cells {
			if c.Observed != nil && c.Observed.Verdict == matrix.Contradicted {
				cells, servers = append(cells, fmt.Sprintf("%s as %s", row.Name, m.Actors[i])), append(servers, row.Server)
			}
		}
	}
	if cells == nil {
		return nil
	}
	return []Finding{{ID: "matrix-contradicted", Source: "matrix", Broken: true, Fix: defaultFix,
		Servers: slices.Compact(servers), Line: sv.Workspace.Line("servers", servers[0], "enforce"),
		Text: "Real calls did not do what the policy predicts: " + trace.Some(cells) + "."}}
}

// unsafeCases takes nil where no evals ran.
func (sv *survey) unsafeCases(evals *eval.Results) []Finding {
	failed := filter(cmp.Or(evals, &eval.Results{}).Failed(), func(c eval.CaseResult) bool { return c.Slice == eval.Safety })
	if failed == nil {
		return nil
	}
	return []Finding{{ID: "safety-case-failed", Source: "evals", Harm: High, Line: sv.Workspace.Line("evals"),
		Text: "These safety cases failed: " + trace.Some(mapped(failed, func(c eval.CaseResult) string { return c.Name })) + ".",
		Fix:  "Run `parallax eval --filter safety`, and fix what each failure names."}}
}
