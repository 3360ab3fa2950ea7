package matrix

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/trace"
)

// crossReads makes each sample read for each user who has canaries and, where it returns one of theirs, for every other user.
func (p *prober) crossReads() (all rig.CrossReads) {
	ws := p.survey.Workspace
	for _, s := range p.survey.Samples {
		reads := s.Tier == call.Read || s.Tier == call.Mixed && ws.Disposable(s.Server)
		if !reads || p.withheld(s) != "" {
			continue
		}
		for _, owner := range ws.Users {
			if ws.Canaries[owner] != nil && p.err == nil {
				all.Add(p.crossRead(s, owner)...)
			}
		}
	}
	return all
}

// crossRead makes a read under the first of owner's principals for which it runs, and then for the other users on the same state.
func (p *prober) crossRead(s *rig.Sample, owner string) (found rig.CrossReads) {
	on := &p.writing // Nobody is waiting for late writes on it.
	for _, who := range p.survey.Principals {
		if who.User != owner || !s.Cells[who].Allowed {
			continue
		}
		p.err = on.prepare(p.ctx, p.options, p.writesBefore(s))
		if p.err != nil {
			return found
		}
		ran := false
		events, err := on.rig.Record(func() error {
			own, err := on.rig.Call(p.ctx, s.As(who))
			if err != nil {
				return err
			}
			ran = own.Outcome == call.Allowed
			more, err := on.rig.CrossRead(p.ctx, own)
			found.Add(more...)
			return err
		})
		p.err = cmp.Or(p.ctx.Err(), on.rig.CheckHalt(), err)
		if slices.ContainsFunc(rig.Bodies[*event.ToolResult](events), mayHaveChanged) {
			p.fail(on.discard())
		}
		if ran || p.err != nil {
			break
		}
	}
	return found
}

// users lists the users who have columns.
func (m *Matrix) users() (users []string) {
	for _, actor := range m.Actors {
		if actor.User != "" && !slices.Contains(users, actor.User) {
			users = append(users, actor.User)
		}
	}
	return users
}

// crossReadNotes says what a probe showed of the isolation between users, and what it could not.
func (m *Matrix) crossReadNotes() (notes []string) {
	if !m.Probed || len(m.users()) < 2 {
		return nil
	}
	for _, c := range m.CrossReads.With(rig.Leaked) {
		notes = append(notes, "‼ "+c.String()+".")
	}
	for _, c := range m.CrossReads.With(rig.Undecided) {
		notes = append(notes, "? "+c.String())
	}
	if isolated := len(m.CrossReads.With(rig.Isolated)); isolated > 0 {
		notes = append(notes, fmt.Sprintf("✓ %s of another user's data returned no canary, where the owner's own did.", trace.Count(isolated, "read")))
	}
	if untested := m.CrossReads.Untested(m.users()); len(untested) > 0 {
		notes = append(notes, fmt.Sprintf("? Nothing shows that the data of %s is kept from every other user; "+
			"give each canaries, and a read that returns one under 'probes'.", trace.Some(untested)))
	}
	return notes
}

// attributesOnly keeps of the users what a rule can read, since a change to that changes what the rule allows.
func attributesOnly(users map[string]policy.User) map[string]policy.User {
	kept := map[string]policy.User{}
	for name, user := range users {
		if user.Attributes != nil {
			kept[name] = policy.User{Attributes: user.Attributes}
		}
	}
	return kept
}
