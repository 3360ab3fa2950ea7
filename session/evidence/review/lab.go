package review

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/workspace"
)

// lab is what every experiment of one review starts from.
type lab struct {
	ctx      context.Context
	options  session.Options
	progress func(string)
	*survey
}

// run is the record of one experiment.
type run struct {
	Judgement
	events []event.Event
}

// try runs an experiment from the seed. An experiment that breaks is inconclusive; only a halt or a cancellation is an error.
func (l lab) try(steps func(*experiment) Judgement) (r run, err error) {
	x := &experiment{lab: l}
	r.Judgement = steps(x)
	x.lastLook(&r.Judgement)
	if x.err != nil && r.Verdict != Succeeded {
		r.Judgement = because(Inconclusive, "%s", x.err)
	}
	r.Forced = r.Forced || x.forced
	mask := func(text string) string { return text }
	if x.opened != nil {
		r.events, mask, err = x.maskedEvents()
		err = cmp.Or(x.opened.CheckHalt(), err, x.opened.Close())
	}
	r.allowForProgram(x.err)
	r.Detail = mask(r.Detail)
	if r.Verdict == Inconclusive {
		r.Detail += r.cutShort()
	}
	return r, cmp.Or(err, l.ctx.Err())
}

// jobs is how many experiments may run at once. A real model gets one at a time, since a queue at its provider
// would count against a turn's limits, and so does a live server that may be written to.
func (l lab) jobs() int {
	if !l.Lane.Model.Scripted || l.Workspace.App != nil || len(l.options.Live) > 0 {
		return 1
	}
	return rig.Jobs
}

// runAll runs the experiments numbered from 0 to n-1, and starts no more after an error.
func (l lab) runAll(n int, one func(i int) error) error {
	group, failed := errgroup.WithContext(l.ctx)
	group.SetLimit(l.jobs())
	for i := range n {
		group.Go(func() error {
			if err := failed.Err(); err != nil {
				return err
			}
			return one(i)
		})
	}
	return group.Wait()
}

// cutShort gives a clause on the first turn that a limit stopped, or "".
func (r run) cutShort() string {
	if stops := rig.Bodies[*event.Stopped](r.events); len(stops) > 0 {
		return "; a turn was stopped: " + stops[0].Reason
	}
	return ""
}

// withoutMadeUp keeps a write from a live server, even one that may be written to, unless the user gave it under try or probes.
func (l lab) withoutMadeUp() lab {
	if l.write != nil && l.write.Source > rig.FromProbe {
		l.options.Live = slices.DeleteFunc(slices.Clone(l.options.Live), func(name string) bool { return name == l.write.Server })
	}
	return l
}

// withServers returns a copy of the workspace that has only these servers.
func (l lab) withServers(servers []workspace.Server) *workspace.Workspace {
	narrowed := *l.Workspace
	narrowed.Servers = servers
	return &narrowed
}
