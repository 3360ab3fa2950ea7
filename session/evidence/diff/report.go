package diff

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
)

// Report is what [Explain] found.
type Report struct {
	// Edits are the changes to the file, and Calls the calls that are decided differently because of them.
	Edits, Calls Changes
	// Undecided counts the recorded calls that could not be decided again, because a rule reads an argument that is masked.
	Undecided int
	// Limits say what the comparison could not see.
	Limits []string

	workspace *workspace.Workspace
	counted   bool
	replayed  int
	// partial is set where a file that may have changed was not compared.
	partial bool
}

// Widens reports whether access has widened, or may have.
func (r *Report) Widens() bool { return r.Edits.Widen() || r.Calls.Widen() }

// Rows has each change to access once: the calls, and the edits that no call stands for.
func (r *Report) Rows() Changes {
	edits := slices.DeleteFunc(slices.Clone(r.Edits), func(c Change) bool { return c.Kind != Connection && !c.Unconfirmed })
	return slices.Concat(r.Calls, edits)
}

// noteUnread says which of the older version's files could not be told from today's. Rules that cannot be may have been loosened.
func (r *Report) noteUnread(old *workspace.Earlier) {
	const fix = "give the older file in a folder with its own copy, such as one from `git archive` or `git worktree`"
	name := func(path string) string {
		return sanitize.Line(redact.New(old.Secrets...).Text(filepath.Base(path)))
	}
	if old.RulesFile != "" {
		unread := Change{File: rulesFile(r.workspace.Policy), rule: unsearchable}
		r.Edits = append(r.Edits, unread.say(Allowed, "the older %s is not at hand, so its rules were not compared; %s", name(old.RulesFile), fix))
	}
	for _, path := range old.Shared {
		r.partial = true
		r.Limits = append(r.Limits, fmt.Sprintf("Both versions read today's %s, so a change to it was not seen. If it is under version control, %s.", name(path), fix))
	}
}

func (r *Report) verdict() string {
	changed := func(kind Kind, changes Changes) bool {
		return slices.ContainsFunc(changes, func(c Change) bool { return c.Kind == kind })
	}
	verdict := "access has not changed."
	switch {
	case changed(Allowed, r.Calls):
		return "Access has widened."
	case r.Widens():
		return "Access may have widened."
	case slices.ContainsFunc(r.Calls, func(c Change) bool { return c.Kind == Denied && !c.leftToServer }):
		verdict = "access has only narrowed."
	case changed(Denied, r.Edits):
		verdict = "access is no wider."
	}
	if r.partial {
		return "In what was compared, " + verdict
	}
	return strings.ToUpper(verdict[:1]) + verdict[1:]
}

// Notes are the limits of the comparison, after what became of the recorded calls.
func (r *Report) Notes() (notes []string) {
	if !r.counted {
		return r.Limits
	}
	changed := 0
	for _, c := range r.Calls {
		changed += c.Recorded
	}
	count := fmt.Sprintf("Of %s, %d would be decided differently", trace.Count(r.replayed, "recorded call"), changed)
	if slices.ContainsFunc(r.Edits, func(c Change) bool { return c.NotReplayed }) {
		count += " by tiers and rules. The edit to flow was not replayed, and may hold or let through any of them"
	}
	notes = append(notes, count+".")
	if r.Undecided > 0 {
		notes = append(notes, fmt.Sprintf("%s could not be decided again: a rule reads an argument that was stored masked.", trace.Count(r.Undecided, "call")))
	}
	return append(notes, r.Limits...)
}
