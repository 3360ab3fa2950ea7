package matrix

import (
	"maps"
	"slices"
	"sync"

	"github.com/parallax/parallax/session/access"
	"github.com/parallax/parallax/session/evidence/internal/rig"
)

// makePermittedWrites makes the calls that may write to a disposable server, and keeps their results for [prober.probe].
// Each needs its server started afresh and depends on no other, so several rows run at once.
func (p *prober) makePermittedWrites() {
	rows := make(chan *access.Row, len(p.survey.Rows))
	disposable := slices.DeleteFunc(p.survey.Workspace.ServerNames(), func(server string) bool { return !p.survey.Workspace.Disposable(server) })
	for _, row := range p.survey.Rows {
		if slices.Contains(disposable, row.Server) && slices.ContainsFunc(p.survey.Principals, row.MayWrite) {
			rows <- row
		}
	}
	close(rows)

	var running sync.WaitGroup
	workers := make([]*prober, rig.Jobs)
	for i := range workers {
		w := &prober{caller: newCaller(p.ctx, p.options, p.survey), samples: p.samples}
		workers[i] = w
		running.Go(func() {
			for row := range rows {
				w.writeWith(row)
			}
			w.fail(w.close())
		})
	}
	running.Wait()
	for _, w := range workers {
		maps.Copy(p.final, w.final)
		p.fail(w.err)
	}
}

// writeWith calls a row under each principal that may write with it.
func (p *prober) writeWith(row *access.Row) {
	strongest, _ := p.strongest(row)
	sample, _ := p.choose(row, strongest)
	for _, who := range p.survey.Principals {
		if row.MayWrite(who) {
			p.call(sample, who)
		}
	}
}
