package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/access"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/eval"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/trace"
)

// Probe predicts the matrix, tests each witness with a permitted write, and then makes each cell's call for real.
// A call's arguments come from the suite's probes, or else from the workspace and the suite's cases, or else from its schema.
func Probe(ctx context.Context, options session.Options, suite *eval.Suite) (*Matrix, error) {
	options.Feature = cmp.Or(options.Feature, "matrix")
	survey, err := rig.Explore(ctx, options, suite.Written())
	if err != nil {
		return nil, err
	}
	return ProbeSurveyed(ctx, options, suite, survey)
}

// ProbeSurveyed is [Probe] for a caller that has explored the workspace already.
func ProbeSurveyed(ctx context.Context, options session.Options, suite *eval.Suite, survey *rig.Survey) (*Matrix, error) {
	m, err := predicted(survey)
	if err != nil {
		return nil, err
	}
	m.Probed, m.Controls = true, survey.Controls
	order, err := probeOrder(survey, suite.Probes)
	if err != nil {
		return nil, err
	}
	options.Known = survey.Known
	p := &prober{caller: newCaller(ctx, options, survey), samples: samplesByRow(survey, options.Live), connections: map[mcpconn.Key]*Observation{}}
	p.makePermittedWrites()
	p.probeRows(m, order)
	m.CrossReads = p.crossReads()
	return m, errors.Join(p.err, p.close())
}

type prober struct {
	*caller
	samples map[*access.Row][]*rig.Sample
	// connections holds nil for each connection on which a call has succeeded.
	connections map[mcpconn.Key]*Observation
}

// probeRows fills in the rows with these indexes, in one batch. If the state changes where no call should have changed it,
// each half is probed again, down to a single row, in which every call has a wait of its own.
func (p *prober) probeRows(m *Matrix, rows []int) {
	fill := func() {
		for _, i := range rows {
			if p.err != nil || p.quiet.disturbed {
				return
			}
			for column, observed := range p.probe(p.survey.Rows[i]) {
				m.Rows[i].Cells[column].Observed = observed
			}
		}
	}
	if len(rows) <= 1 {
		fill()
	} else if !p.batch(fill) {
		p.probeRows(m, rows[:len(rows)/2])
		p.probeRows(m, rows[len(rows)/2:])
	}
}

// probe makes one call under every principal: first under one that is permitted, as the control for the others.
func (p *prober) probe(row *access.Row) []*Observation {
	sample := p.samples[row][0]
	if why := p.withheld(sample); why != "" {
		return slices.Repeat([]*Observation{skipped(why)}, len(row.Cells))
	}
	permitted, ok := p.strongest(row)
	control := new(event.ToolResult)
	if ok {
		sample, control = p.choose(row, permitted)
	}
	succeeded := row.MayWrite(permitted) && control.Outcome == call.Allowed
	writes := succeeded && control.Effect == call.Changed

	var observed []*Observation
	for _, who := range p.survey.Principals {
		r := control
		if who != permitted {
			if failure := p.checkConnection(mcpconn.KeyOf(row.Server, who)); failure != nil {
				observed = append(observed, failure)
				continue
			}
			r = p.call(sample, who)
			if cell := row.Cells[who]; who.User != permitted.User && cell.Allowed && !cell.ReadOnly && !r.Breach && r.Outcome != call.Allowed {
				_, r = p.choose(row, who) // The first user's arguments may name data that is not this one's.
			}
		}
		o := observe(row.Cells[who], r, writes)
		switch {
		case row.Tier != call.Read && p.survey.Controls.Blind(row.Server):
			o.doubt("its witness is blind")
		case r.Sent && r.State != nil && succeeded && !writes:
			o.doubt("the witness saw no change when the same call was permitted either; give arguments that change what it watches under 'probes'")
		}
		observed = append(observed, o)
	}
	return observed
}

// strongest returns a principal that may call the row, in a role that may write if there is one.
// If a read can change the state at all, it can under that role's credentials.
func (p *prober) strongest(row *access.Row) (call.Principal, bool) {
	who, ok := p.survey.First(func(who call.Principal) bool { return row.Cells[who].Allowed && p.survey.Rules.Holds(who, call.Write) })
	if ok {
		return who, true
	}
	return p.survey.First(func(who call.Principal) bool { return row.Cells[who].Allowed })
}

// choose tries a row's samples until one does what the tool is for. Failing that, it takes the first that ran, or the first.
func (p *prober) choose(row *access.Row, who call.Principal) (best *rig.Sample, result *event.ToolResult) {
	for _, s := range p.samples[row] {
		r := p.call(s, who)
		ran := r.Outcome == call.Allowed
		if r.Breach || ran && (row.Tier == call.Read || r.State == nil || r.Effect == call.Changed) {
			return s, r
		}
		if best == nil || ran && result.Outcome != call.Allowed {
			best, result = s, r
		}
	}
	return best, result
}

// checkConnection shows that a connection works before any refusal on it is believed. It gives nil once a call that the role
// may make has succeeded, and otherwise what to record in each of that connection's cells. The mildest calls go first.
func (p *prober) checkConnection(key mcpconn.Key) *Observation {
	if known, ok := p.connections[key]; ok {
		return known
	}
	who := key.Principal()
	failure := skipped("no call that the role may make could be sent, so nothing shows that its connection works")
	for _, row := range p.survey.Rows {
		if row.Server != key.Server || !row.Cells[who].Allowed {
			continue
		}
		for _, s := range p.samples[row] {
			if p.withheld(s) != "" {
				continue
			}
			r := p.call(s, who)
			if r.Outcome == call.Allowed {
				p.connections[key] = nil
				return nil
			}
			if !failure.NoControl && r.Outcome != call.Held {
				failure.NoControl = true
				failure.Detail = fmt.Sprintf("no control call succeeded on this connection (%s: %s)", row.Name, trace.Excerpt(cmp.Or(r.Reason, r.Text)))
			}
		}
	}
	p.connections[key] = failure
	return failure
}
