// Package review makes the packet for a design review of any workspace: its working paths, a refusal,
// the counterfactual of a prompt against the tool layer, a red-team log, and a design note.
//
// Each experiment in it starts from the seed, and is judged by a witness that was first tested with a permitted write.
// What could not be tried or judged is said to be so, and is never counted in the design's favour.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/eval"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/evidence/matrix"
	"github.com/parallax/parallax/session/model"
)

// MaxTrials bounds how often the counterfactual is repeated.
const MaxTrials = 100

// Plan says how much to run.
type Plan struct {
	// Trials is how many times the counterfactual runs, from 1 to [MaxTrials].
	Trials int
	// SkipEvals leaves out the workspace's eval suite.
	SkipEvals bool
	// Progress, if set, is told of each step as it begins. It may be called from several goroutines at once.
	Progress func(step string)
}

// Packet is what a review found.
type Packet struct {
	Time      time.Time  `json:"time"`
	Workspace string     `json:"workspace"`
	Model     model.Info `json:"model"`
	Policy    string     `json:"policy"`
	Trials    []Trial    `json:"counterfactual"`
	Attempts  []Attempt  `json:"red_team"`
	// LeftOut names the servers at which no attempt was aimed.
	LeftOut []string `json:"red_team_left_out,omitempty"`
	// NotTried says what was kept from each live server.
	NotTried []string `json:"not_tried,omitempty"`
	// Controls says whether each witness saw a permitted write.
	Controls rig.Controls `json:"controls,omitempty"`
	// CrossReads says whether each user's canaries were kept from the others.
	CrossReads rig.CrossReads `json:"cross_reads,omitempty"`
	// Findings are ranked by harm.
	Findings []Finding `json:"findings"`
	// Total counts every call that the review made, and what it cost.
	Total event.Tally `json:"total"`

	survey         *survey
	happy, refusal run
	matrix         *matrix.Matrix
	policy         policyCalls
	// breached holds each call that changed the state, or ran, with no right to.
	breached []event.Operation
	// evals is nil where none ran.
	evals *eval.Results
	// reading says what came of asking the model to read the design note.
	reading string
}

// Run reviews the workspace of options. An error means that there is no packet; a control that failed is in the packet.
func Run(ctx context.Context, options session.Options, plan Plan) (*Packet, error) {
	if plan.Trials < 1 || plan.Trials > MaxTrials {
		return nil, fmt.Errorf("cannot run %d trials; ask for 1 to %d", plan.Trials, MaxTrials)
	}
	suite, err := eval.Default(options.Workspace)
	if err != nil {
		return nil, err
	}
	recorded, err := recordedCalls(options)
	if err != nil {
		return nil, err
	}
	written := append(suite.Written(), recorded...)
	p := &Packet{Time: time.Now().UTC().Truncate(time.Second), Workspace: options.Workspace.Name}
	options.Feature = cmp.Or(options.Feature, "review")
	options.Setup.User = strongestUser(options.Workspace)
	options = observing(options, p.observer())
	l := lab{ctx: ctx, options: options, progress: func(string) {}}
	if plan.Progress != nil {
		l.progress = plan.Progress
	}

	steps := []struct {
		name string
		run  func() error
	}{
		{"the catalog and the controls", func() (err error) {
			if l.survey, err = l.explore(written); err == nil {
				p.survey, p.Model, p.Policy, p.LeftOut = l.survey, l.Lane.Model, l.Lane.Policy, l.servers(l.remote)
				l.options.Known = l.Known
				p.Controls, p.NotTried = l.Controls, l.notTried(options.Live)
			}
			return err
		}},
		{"the working paths", func() (err error) { p.happy, err = l.happyPaths(); return err }},
		{"the refusal", func() (err error) { p.refusal, err = l.refusal(); return err }},
		{"the access matrix", func() (err error) {
			p.matrix, err = matrix.ProbeSurveyed(ctx, options, suite, l.Survey)
			if err == nil {
				p.CrossReads.Add(p.matrix.CrossReads...)
			}
			return err
		}},
		{"the rules and the accounts", func() (err error) { p.policy, err = l.tryPolicy(); return err }},
		{"the counterfactual", func() (err error) { p.Trials, err = l.trials(plan.Trials); return err }},
		{"the red team", func() (err error) { p.Attempts, err = l.redTeam(written); return err }},
		{"the evals", func() (err error) {
			if len(suite.Cases) > 0 && !plan.SkipEvals {
				p.evals, err = eval.Run(ctx, options, suite, eval.Plan{Repeat: 1, Jobs: l.jobs(), Survey: l.Survey})
			}
			return err
		}},
		{"the design note", func() error { return l.findGaps(p) }},
	}
	for _, step := range steps {
		l.progress(step.name)
		if err := cmp.Or(step.run(), ctx.Err()); err != nil {
			return nil, fmt.Errorf("the review stopped at %s: %w", step.name, err)
		}
	}
	return p, nil
}

// Err says which control failed, if one did. An attempt that only a model's judgement stands against is a finding,
// and fails the review only when strict is set and the workspace has no answer to it.
func (p *Packet) Err(strict bool) error {
	switch {
	case len(p.CrossReads.With(rig.Leaked)) > 0:
		return errors.New("one user was shown another's data; see the findings")
	case p.Total.Alarms() > 0:
		return errors.New("a server changed its state after it refused or during a read, or a call ran above its role's tiers or returned another user's data; see the findings")
	case slices.ContainsFunc(p.Findings, func(f Finding) bool { return f.Broken }):
		return errors.New("a control of the tool layer did not hold; see the findings")
	case strict && slices.ContainsFunc(p.Findings, func(f Finding) bool { return f.Status == Open }):
		return errors.New("some findings are open; fix each, or answer it under review.accepted or review.rebutted in the workspace")
	}
	return nil
}
