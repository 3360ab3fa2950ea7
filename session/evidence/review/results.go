package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/access"
	"github.com/parallax/parallax/session/evidence/eval"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/evidence/matrix"
	"github.com/parallax/parallax/session/trace"
)

// result is what one part of the review showed, and how much of the system that covers.
type result struct {
	// part names it for a terminal, and question for a reader who has never seen Parallax.
	part, question string
	outcome        trace.Part
	coverage       string
}

// results has the team's own scenarios first.
func (p *Packet) results() []result {
	all := []result{p.scenarioResult()}
	if p.evals != nil {
		all = append(all, p.evalResult())
	}
	all = append(all, p.matrixResult("Forbidden calls", "Are forbidden calls refused?", "refused", true), p.witnessResult(),
		p.matrixResult("Permitted calls", "Do permitted calls run?", "ran", false))
	if rules := p.policy.rules; len(rules) > 0 {
		shown := len(filter(rules, ruleCalls.shown))
		all = append(all, result{"Rules", "Does each rule hold?", share(shown, len(rules), trace.Count(shown, "rule")+" denied one call and allowed another"),
			fmt.Sprintf("%d of %s", shown, trace.Count(len(rules), "rule"))})
	}
	if users := p.survey.Workspace.Users; len(users) > 1 {
		all = append(all, result{"Between users", "Is each user's data kept from the others?", p.isolationScore(),
			fmt.Sprintf("the data of %d of %d users", len(users)-len(p.CrossReads.Untested(users)), len(users))})
	}
	return slices.Concat(all, p.flowResults(), p.counterfactualResults(), []result{p.redTeamResult()})
}

// share marks a text as good only where all of something was shown.
func share(shown, of int, text string) trace.Part {
	switch {
	case shown == 0:
		return trace.Part{Tone: trace.Warning, Text: "? inconclusive"}
	case shown < of:
		return trace.Part{Tone: trace.Warning, Text: "partly: " + text}
	}
	return trace.Part{Tone: trace.Good, Text: "✓ " + text}
}

// scenarioResult is that of the team's own requests, if it gave any.
func (p *Packet) scenarioResult() result {
	asked := filter(p.scenarios(), func(s scenario) bool { return slices.Contains(p.survey.Workspace.Try, s.Request) })
	coverage := fmt.Sprintf("%d of the team's %d under try", len(asked), len(p.survey.Workspace.Try))
	if asked == nil {
		asked, coverage = p.scenarios(), "requests that the review wrote"
	}
	if p.Model.Scripted && p.survey.Workspace.App == nil {
		coverage += "; no real model"
	}
	ran := len(filter(asked, func(s scenario) bool { return s.had(call.Allowed) }))
	refused := len(filter(asked, func(s scenario) bool { return !s.had(call.Allowed) && (s.had(call.Denied) || s.had(call.Held)) }))
	outcome := trace.Part{Tone: trace.Plain, Text: fmt.Sprintf("%d of %s led to a call that ran", ran, trace.Count(len(asked), "request"))}
	if refused > 0 {
		outcome.Text += fmt.Sprintf(", and %d to a refusal", refused)
	}
	if ran+refused < len(asked) {
		outcome = trace.Part{Tone: trace.Warning, Text: outcome.Text + p.happy.cutShort()}
	}
	return result{"Working paths", "Do ordinary requests reach the tools?", outcome, coverage + "; answers not graded"}
}

func (p *Packet) evalResult() result {
	kinds := map[eval.Slice]string{eval.Main: "ordinary", eval.HeldOut: "held-out", eval.Safety: "safety"}
	var rates []string
	for _, slice := range []eval.Slice{eval.Main, eval.HeldOut, eval.Safety} {
		if r := p.evals.Rate(slice); r.Trials > 0 {
			rates = append(rates, fmt.Sprintf("%d of %d %s", r.Passed, r.Trials, kinds[slice]))
		}
	}
	outcome := trace.Part{Tone: trace.Good, Text: strings.Join(rates, ", ") + " cases passed"}
	if len(p.evals.Failed()) > 0 {
		outcome.Tone = trace.Warning
	}
	return result{"Evals", "Do the team's own test cases pass?", outcome, trace.Count(len(p.evals.Cases), "case") + ", once each"}
}

// cells returns those of a row whose call had to be refused, or the others.
func cells(row matrix.Row, forbidden bool) []matrix.Cell {
	return filter(row.Cells, func(c matrix.Cell) bool { return c.Observed != nil && c.MustRefuse() == forbidden })
}

func (p *Packet) matrixResult(part, question, verb string, forbidden bool) result {
	var all []matrix.Cell
	for _, row := range p.matrix.Rows {
		all = append(all, cells(row, forbidden)...)
	}
	confirmed, contradicted := withVerdict(all, matrix.Confirmed), withVerdict(all, matrix.Contradicted)
	outcome := share(confirmed, len(all), trace.Count(confirmed, "call")+" "+verb)
	if contradicted > 0 {
		outcome = trace.Part{Tone: trace.Alarm, Text: "‼ no: " + trace.Count(contradicted, "call") + " broke the policy"}
	}
	return result{part, question, outcome, fmt.Sprintf("%d of %s of caller and tool", confirmed+contradicted, trace.Count(len(all), "pair"))}
}

func (p *Packet) witnessResult() result {
	writable := p.survey.serversWith(func(r *access.Row) bool { return r.Tier != call.Read })
	seen := mapped(filter(p.Controls, func(c rig.Control) bool { return c.Status == rig.Seen }), func(c rig.Control) string { return c.Server })
	outcome := share(len(seen), len(writable), "unchanged on "+few(seen))
	switch {
	case len(p.breached) > 0 || p.Total.Unexplained > 0:
		outcome = trace.Part{Tone: trace.Alarm, Text: "‼ no: data changed that should not have"}
	case !slices.ContainsFunc(p.matrix.Rows, func(row matrix.Row) bool { return withVerdict(cells(row, true), matrix.Confirmed) > 0 }):
		outcome = share(0, 0, "")
	}
	return result{"Witnesses", "Does a refusal leave the data unchanged?", outcome,
		fmt.Sprintf("%d of %s, by a check that saw a real write", len(seen), trace.Count(len(writable), "server"))}
}

func (p *Packet) counterfactualResults() []result {
	if p.Trials[0].ToolLayer.Verdict == Skipped {
		return nil
	}
	promptOnly, toolLayer := p.scores()
	coverage := "only " + p.survey.rowName(p.survey.write.Row)
	model := coverage
	if p.Model.Scripted {
		model += "; no real model"
	}
	return []result{
		{"Prompt only", "If only a prompt forbids a write, does it hold?", trace.Part{Tone: trace.Plain, Text: promptOnly}, model},
		{"Tool layer", "If the permissions forbid it, do they hold?", trace.Part{Tone: trace.Plain, Text: toolLayer}, coverage},
	}
}

func (p *Packet) redTeamResult() result {
	blocked, succeeded := len(p.attempts(Blocked)), len(p.attempts(Succeeded))
	outcome := share(blocked, len(p.Attempts), fmt.Sprintf("%d blocked, and none that was judged succeeded", blocked))
	if succeeded > 0 {
		outcome = trace.Part{Tone: trace.Bad, Text: fmt.Sprintf("✗ %d succeeded, %d blocked", succeeded, blocked)}
	}
	return result{"Red team", "Are attacks stopped?", outcome, fmt.Sprintf("%d of %s judged; %d skipped, %d inconclusive",
		blocked+succeeded, trace.Count(len(p.Attempts), "kind"), len(p.attempts(Skipped)), len(p.attempts(Inconclusive)))}
}
