package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/evidence/matrix"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
)

// maxDecisions bounds the risks on page one. The design note has the rest.
const maxDecisions = 5

// decisions splits the findings into those on page one and the rest. After the open ones come the serious ones that the team has accepted,
// since a board may not agree.
func (p *Packet) decisions() (top, rest []Finding) {
	accepted := filter(p.Findings, func(f Finding) bool { return f.Status == Accepted && f.Harm == High })
	top = slices.Concat(filter(p.Findings, Finding.undecided), accepted)
	top = top[:min(len(top), maxDecisions)]
	return top, filter(p.Findings, func(f Finding) bool { return !slices.ContainsFunc(top, func(o Finding) bool { return o.ID == f.ID }) })
}

// pageOne is for a reader who has five minutes, and has never seen Parallax.
func (p *Packet) pageOne() sequence {
	proved := table{Header: []string{"Question", "Result", "Coverage"}}
	for _, r := range p.results() {
		proved.row(r.question, r.outcome, trace.Part{Tone: trace.Muted, Text: r.coverage})
	}
	return sequence{
		callout(p.verdict()),
		heading("What is this system?"), paragraph(p.survey.system()),
		heading("Who can do what?"), p.whoCanDoWhat(),
		heading("What was proved?"), paragraph("Each result comes from real calls. " + p.survey.startingState("test")), proved,
		heading("What was not tested?"), p.untested(),
		heading("What must we decide?"), p.toDecide(),
	}
}

func (p *Packet) verdict() string {
	if err := p.Err(false); err != nil {
		return "‼ " + err.Error() + "."
	}
	held := "No permission failed in the tests that ran. "
	if succeeded := len(p.attempts(Succeeded)); succeeded > 0 {
		held += trace.Count(succeeded, "attack") + " succeeded without breaking one. "
	}
	open := filter(p.Findings, Finding.undecided)
	if open == nil {
		return held + "No risk is open."
	}
	var counts []string
	for harm, alike := range grouped(open, func(f Finding) Harm { return f.Harm }) {
		counts = append(counts, fmt.Sprint(len(alike), " ", harm))
	}
	return held + "To decide: " + trace.Count(len(open), "open risk") + " (" + strings.Join(counts, ", ") + ")."
}

func (sv *survey) system() string {
	ws := sv.Workspace
	actors := trace.Count(len(ws.Team.Agents), "AI agent") + " (" + trace.Some(ws.AgentNames()) + ")"
	if ws.App != nil {
		actors = "the team's own agent program (" + workspace.AppAgent + ")"
	}
	if len(ws.Users) > 0 {
		actors += ", working for " + trace.Count(len(ws.Users), "user") + " (" + few(ws.Users) + "),"
	}
	servers := mapped(ws.ServerNames(), func(name string) string {
		if level := ws.Review.Sensitivity[name]; level != "" {
			return name + " (" + string(level) + " data)"
		}
		return name
	})
	purpose := "The team has not stated its purpose (review.purpose)."
	if description := ws.Team.Agents[0].Description; len(ws.Team.Agents) == 1 && ws.Assigned() && description != "" {
		purpose = description
	}
	return fmt.Sprintf("%s It lets %s call %s on %s: %s. Each call is allowed or refused by the caller's role, outside the model.",
		cmp.Or(ws.Review.Purpose, purpose), actors, trace.Count(len(sv.Tools()), "tool"), trace.Count(len(servers), "server"), trace.Some(servers))
}

// untested lists what nothing in the packet shows.
func (p *Packet) untested() (lines bullets) {
	ws := p.survey.Workspace
	add := func(applies bool, format string, args ...any) {
		if applies {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	add(p.Model.Scripted && ws.App == nil, "How a real model behaves. No language model took part: a script stood in for one.")
	for _, line := range p.NotTried {
		add(true, "%s.", line)
	}
	forbidden, permitted := p.unconfirmedTools(true), p.unconfirmedTools(false)
	add(forbidden != "", "That forbidden calls are refused on %s.", forbidden)
	add(permitted != "", "That permitted calls work on %s. The review had no working arguments, or could not send them.", permitted)
	unshown := filter(p.policy.rules, func(r ruleCalls) bool { return !r.shown() })
	add(unshown != nil, "Both sides of %s.", few(mapped(unshown, func(r ruleCalls) string { return r.Title })))
	mixed := p.survey.toolNames(isMixed)
	add(mixed != nil, "What else each account permits through %s, such as a change that cannot be undone.", few(mixed))
	add(!ws.Policy.ChecksFlow(), "Whether an agent can be led to send data to an outsider. No server has flow labels, so nothing checks that.")
	add(p.evals == nil, "The quality of the answers: no test case of the team's ran.")
	add(p.Trials[0].ToolLayer.Verdict == Skipped, "A prompt against the permissions: %s.", p.Trials[0].ToolLayer.Detail)
	add(p.LeftOut != nil, "Attacks on %s.", p.leftOut())

	var reasons []string
	unjudged := slices.Concat(p.attempts(Inconclusive), p.attempts(Skipped))
	for why, attempts := range grouped(unjudged, func(a Attempt) string {
		switch {
		case a.Verdict != Inconclusive:
			return a.Detail
		case strings.HasPrefix(a.Detail, workedUngated):
			return workedUngated
		default:
			return "the evidence shows neither a success nor a block"
		}
	}) {
		reasons = append(reasons, few(mapped(attempts, func(a Attempt) string { return a.ID }))+", since "+why)
	}
	add(unjudged != nil, "%s of attack: %s.", trace.Count(len(unjudged), "kind"), strings.Join(reasons, "; "))
	return lines
}

// unconfirmedTools names the tools for which a forbidden, or else a permitted, call was skipped or showed nothing.
func (p *Packet) unconfirmedTools(forbidden bool) string {
	rows := filter(p.matrix.Rows, func(row matrix.Row) bool {
		all := cells(row, forbidden)
		return withVerdict(all, matrix.Inconclusive)+withVerdict(all, matrix.Skipped) > 0
	})
	// Only a few are named, and a gap on a tool that writes matters most.
	reads := func(row matrix.Row) bool { return row.Tier == call.Read }
	rows = slices.Concat(slices.DeleteFunc(slices.Clone(rows), reads), filter(rows, reads))
	return few(mapped(rows, matrix.Row.String))
}

func (p *Packet) toDecide() block {
	top, rest := p.decisions()
	var after []string
	if more := len(filter(rest, Finding.undecided)); more > 0 {
		after = append(after, trace.Count(more, "more open risk"))
	}
	if answered := len(filter(rest, func(f Finding) bool { return !f.undecided() })); answered > 0 {
		after = append(after, trace.Count(answered, "other risk")+" that the team has accepted or rebutted, with its reasons")
	}
	var others paragraph
	if after != nil {
		others = paragraph("“Other findings”, below, lists " + strings.Join(after, ", and ") + ".")
	}
	if len(top) == 0 {
		return sequence{paragraph("Nothing is open."), others}
	}
	t := table{Header: []string{"Harm", "Risk", "What to change, or the team's answer"}}
	for _, f := range top {
		t.row(f.Harm.part(), f.Text+" ("+f.ID+")", p.survey.answer(f))
	}
	return sequence{paragraph("Whether to have each risk fixed, or to accept it by name under review.accepted. A critical one must be fixed."), t, others}
}
