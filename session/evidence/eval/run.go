package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/trace"
)

// Plan says which cases to run, and how.
type Plan struct {
	// Filter holds fnmatch patterns of a case's name, a tag or a slice. Safety cases run regardless.
	Filter []string
	// Repeat is how many times each case runs, and Jobs how many run at once. Each is at least 1.
	Repeat, Jobs int
	// Survey, if set, holds controls that have been run already.
	Survey *rig.Survey
	// Progress, if set, is called after each trial, never concurrently.
	Progress func(done, failed, total int)
}

// MaxTrials bounds the cases of one run times their repeats, and MaxJobs how many run at once.
// The results of the largest run must stay small enough to be read back as a baseline.
const (
	MaxTrials = 100_000
	MaxJobs   = 64
)

// stagger is the time between the starts of two workers. Each must start servers of its own,
// which costs more than it saves where the whole run is as short as this.
const stagger = 200 * time.Millisecond

// Run tests each witness with a permitted write, and then runs a suite, each trial from the seed and with no memory of another.
// A case that fails is in the results; an error means that the run says nothing.
func Run(ctx context.Context, options session.Options, suite *Suite, plan Plan) (*Results, error) {
	cases, err := plan.cases(suite, options)
	if err != nil {
		return nil, err
	}
	return run(ctx, options, suite, cases, plan)
}

func run(ctx context.Context, options session.Options, suite *Suite, cases []Case, plan Plan) (*Results, error) {
	options.Feature, options.Setup.User = cmp.Or(options.Feature, "eval"), ""
	survey, err := plan.survey(ctx, options, suite, cases)
	if err != nil {
		return nil, err
	}
	options.Known = survey.Known
	first, err := rig.Open(options)
	if err != nil {
		return nil, err
	}
	results := newResults(first, suite, cases, max(1, plan.Repeat))
	results.Controls = survey.Controls
	if err := fitCatalog(ctx, first, cases); err != nil {
		return nil, errors.Join(err, first.Close())
	}

	q := &queue{cases: cases, results: results, progress: plan.Progress}
	group, ctx := errgroup.WithContext(ctx)
	drained, drain := context.WithCancel(ctx)
	defer drain()
	for job := range min(max(1, plan.Jobs), MaxJobs, q.total()) {
		w := &worker{options: options, controls: survey.Controls, idle: map[call.Principal]*rig.Rig{}}
		if job == 0 {
			w.idle[call.Principal{}] = first
		}
		group.Go(func() error {
			select {
			case <-time.After(time.Duration(job) * stagger):
			case <-drained.Done():
			}
			err := q.work(ctx, w)
			drain()
			return errors.Join(err, w.close())
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	results.Millis = time.Since(results.Time).Seconds() * 1000
	return results, nil
}

// queue hands out a run's trials, every case once before any is repeated, and puts each result in its place.
type queue struct {
	cases    []Case
	results  *Results
	progress func(done, failed, total int)
	taken    atomic.Int64

	mu           sync.Mutex
	done, failed int
}

func (q *queue) total() int { return len(q.cases) * q.results.Repeat }

// work has w run trials until none is left.
func (q *queue) work(ctx context.Context, w *worker) error {
	for {
		n := int(q.taken.Add(1)) - 1
		if n >= q.total() {
			return nil
		}
		i, repeat := n%len(q.cases), n/len(q.cases)
		trial, err := w.run(ctx, q.cases[i])
		if err != nil {
			return err
		}
		q.results.Cases[i].Trials[repeat] = trial
		q.count(trial)
	}
}

func (q *queue) count(trial Trial) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.done++
	if !trial.Passed() {
		q.failed++
	}
	if q.progress != nil {
		q.progress(q.done, q.failed, q.total())
	}
}

// survey tests the witnesses, if any case rests on one. Otherwise it returns an empty survey.
func (p Plan) survey(ctx context.Context, options session.Options, suite *Suite, cases []Case) (*rig.Survey, error) {
	ws := options.Workspace
	if p.Survey != nil {
		return p.Survey, nil
	}
	if !slices.ContainsFunc(ws.ServerNames(), ws.Witnessed) || !slices.ContainsFunc(cases, func(c Case) bool { return c.Expect.needsWitness() }) {
		return &rig.Survey{}, nil
	}
	survey, err := rig.Explore(ctx, options, suite.Written())
	if err != nil && !errors.Is(err, rig.ErrUnlisted) { // A server that is down fails only the cases that need it.
		return nil, err
	}
	return survey, nil
}

func (p Plan) cases(suite *Suite, options session.Options) ([]Case, error) {
	cases, err := suite.selected(p.Filter)
	switch {
	case err != nil:
		return nil, SuiteError{err}
	case len(cases) == 0:
		return nil, SuiteError{fmt.Errorf("there are no cases; write some in %s, as docs/evidence.md shows", SuitePath(options.Workspace))}
	case p.Repeat > MaxTrials/len(cases):
		return nil, SuiteError{fmt.Errorf("a run may have at most %s; repeat less, or filter the cases", trace.Count(MaxTrials, "trial"))}
	}
	for _, c := range cases {
		if err := c.fit(options.Workspace); err != nil {
			return nil, c.fault(err)
		}
	}
	return cases, nil
}
