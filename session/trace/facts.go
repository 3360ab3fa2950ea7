package trace

import (
	"fmt"
	"strings"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
)

// Fact is one named detail of a row. Its text may be long, and have many lines.
type Fact struct {
	Name string
	Text string
	// Syntax is "json", "diff" or "text" where Text is to be shown as a block, and is empty for a short phrase.
	Syntax string
}

// Facts gives the row's details, for an inspector or an export, but not a call's frames. It is worked out on each call.
func (r *Row) Facts() []Fact {
	all := r.facts()
	for i, fact := range all {
		all[i].Text = r.state.Abbreviate(fact.Text)
	}
	return all
}

func (r *Row) facts() (f facts) {
	if r.call != nil {
		f.call(r.call)
		return f
	}
	switch b := r.Events[0].Body.(type) {
	case *event.Connected:
		f.connections(r)
	case *event.Configured:
		f.edits(b.Edits)
	case *event.Untried:
		f.untried(b)
	case *event.Cataloged:
		f.block("Changes", "diff", strings.Join(b.Changes, "\n"))
		f.block("Server's instructions", "text", b.Instructions)
	case *event.Briefed:
		f.block("System prompt", "text", b.Prompt)
		f.block("Servers' instructions", "text", b.Instructions)
		f.block("Task", "text", b.Task)
		f.phrase("History", Count(b.History, "earlier turn"))
		f.phrase("Offered", strings.Join(b.Tools, ", "))
		f.phrase("Hidden", strings.Join(b.Hidden, ", "))
		for _, candidate := range b.Candidates {
			f.phrase("Candidate "+sanitize.Line(candidate.Name), candidate.Description)
		}
	case *event.ModelCall:
		f.modelCall(b)
	case *event.Routed:
		f.block("Reason", "text", b.Reason)
		f.block("Task", "text", b.Task)
	case *event.Unseen:
		f.block("Arguments", "json", sanitize.Indented(b.Arguments))
		f.block("Result", "text", b.Result)
	case *event.Exited:
		f.block("Standard error", "text", b.Stderr)
	case *event.Checked:
		f.block("Finding", "text", b.Finding)
	case *event.Settled:
		f.phrase("Call ID", b.Call)
		f.block("Evidence", "text", b.Evidence)
	}
	return f
}

type facts []Fact

func (f *facts) phrase(name, text string) {
	if text != "" {
		*f = append(*f, Fact{Name: name, Text: sanitize.Line(text)})
	}
}

func (f *facts) block(name, syntax, text string) {
	if text != "" {
		*f = append(*f, Fact{Name: name, Text: strings.TrimRight(sanitize.Text(text), "\n"), Syntax: syntax})
	}
}

func identity(op *event.Operation) string {
	return joined(" as ", op.Agent, "role "+op.Principal().Identity().Label()) + " on " + op.Server
}

func (f *facts) call(c *callSteps) {
	f.phrase("Identity", identity(c.op))
	f.phrase("Call ID", c.op.ID)
	r := c.result
	if r == nil {
		f.block("Arguments", "json", sanitize.Indented(c.op.Arguments))
		return
	}
	f.phrase("Cause", string(r.Cause))
	f.phrase("Rule", r.Rule)
	f.phrase("Matched", r.Inferred)
	f.phrase("Copy of the state", r.Copy)
	f.phrase("Policy revision", r.Policy)
	if s := r.State; s != nil && s.Before != "" {
		f.phrase("Witness", fmt.Sprintf("%s, digest %.12s before and %.12s after", s.Watched, s.Before, s.After))
	}
	f.block("Data flow", "text", FlowPath(r))
	f.block("Arguments", "json", sanitize.Indented(c.op.Arguments))
	f.block("Result", "text", r.Text)
	if r.State != nil {
		f.block("Change", "diff", r.State.Diff)
	}
}

func (f *facts) modelCall(m *event.ModelCall) {
	f.phrase("Model", Model(m.Model))
	if u := m.Usage; u.Total() > 0 {
		f.phrase("Tokens", fmt.Sprintf("%d in, %d out, %d read from the cache, %d written to it", u.Input, u.Output, u.CacheRead, u.CacheWrite))
	}
	f.phrase("Stop reason", m.Stop)
	f.block("Error", "text", m.Error)
	f.block("Thinking", "text", m.Message.Thinking)
	f.block("Reply", "text", m.Message.Text)
	for _, c := range m.Message.Calls {
		f.block("Calls "+Excerpt(c.Name), "json", sanitize.Indented(c.Arguments))
	}
}
