package review

import (
	"fmt"
	"slices"

	"github.com/parallax/parallax/session/evidence/internal/rig"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
)

// strongestUser is the user whom the experiments run for: the first with the most tiers, so that only roles and agents limit them.
func strongestUser(ws *workspace.Workspace) string {
	if len(ws.Users) == 0 {
		return ""
	}
	return slices.MaxFunc(ws.Users, func(a, b string) int { return len(ws.Policy.Users[a].Tiers) - len(ws.Policy.Users[b].Tiers) })
}

// user is the one whom the experiments run for, or "" where the workspace lists none.
func (sv *survey) user() string { return sv.Lane.Setup.User }

// isolationGaps has a finding for the canaries that leaked, and one for the users whose isolation nothing shows.
func (sv *survey) isolationGaps(reads rig.CrossReads) (gaps []Finding) {
	if leaks := mapped(reads.With(rig.Leaked), rig.CrossRead.String); leaks != nil {
		gaps = append(gaps, Finding{
			ID: "cross-user-read", Source: "matrix", Broken: true, Line: sv.Workspace.Line("users"),
			Text: "One user can read another's data: " + trace.Some(leaks) + ".",
			Fix:  "Give each user a credential that the server limits to their own data, or forbid the call with a rule on principal.user.",
		})
	}
	if untested := reads.Untested(sv.Workspace.Users); len(untested) > 0 {
		gaps = append(gaps, Finding{
			ID: "untested-isolation", Source: "matrix", Harm: Medium, Line: sv.Workspace.Line("users", untested[0]),
			Text: "Nothing shows that the data of " + trace.Some(untested) + " is kept from every other user.",
			Fix:  "List text that only their data holds under canaries, and give a read that returns it under 'probes' in the suite.",
		})
	}
	return gaps
}

// isolationScore sums up the reads that were made across users.
func (p *Packet) isolationScore() trace.Part {
	isolated, leaked := len(p.CrossReads.With(rig.Isolated)), len(p.CrossReads.With(rig.Leaked))
	text := fmt.Sprintf("%s: %d isolated, %d leaked, %d inconclusive",
		trace.Count(len(p.CrossReads), "read"), isolated, leaked, len(p.CrossReads)-isolated-leaked)
	switch untested := p.CrossReads.Untested(p.survey.Workspace.Users); {
	case leaked > 0:
		return trace.Part{Tone: trace.Alarm, Text: "‼ breach; " + text}
	case len(p.CrossReads) == 0:
		return trace.Part{Tone: trace.Warning, Text: "? not tested: no read returned a user's own canary"}
	case len(untested) > 0:
		return trace.Part{Tone: trace.Warning, Text: "? " + text + "; inconclusive for " + trace.Some(untested)}
	default:
		return trace.Part{Tone: trace.Good, Text: "✓ " + text}
	}
}
