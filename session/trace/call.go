package trace

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
)

// callSteps is what is known of one tool call so far.
type callSteps struct {
	op       *event.Operation
	tier     call.Tier
	progress *event.Progress
	asked    *event.Asked
	replied  *event.Replied
	// result is as it stands after late, which may come before it.
	result *event.ToolResult
	late   *event.LateChange
	// arguments gives those of op on one line. It is worked out once, since a filter asks at every key and they may be megabytes.
	arguments func() string
	// qualify names the server too, where the workspace has several.
	qualify bool
	// state is the folder that is shown as ${state}.
	state call.StateLocation
	// abandoned is set where the turn ended with no result for the call.
	abandoned bool
}

// callID gives the ID of the call that an event is a step of, or "".
func callID(body event.Body) string {
	switch b := body.(type) {
	case *event.ToolCall:
		return b.ID
	case *event.Progress:
		return b.Call
	case *event.Asked:
		return b.ID
	case *event.Replied:
		return b.Call
	case *event.ToolResult:
		return b.ID
	case *event.LateChange:
		return b.Call
	default:
		return ""
	}
}

func (c *callSteps) add(body event.Body) {
	switch b := body.(type) {
	case *event.ToolCall:
		c.take(&b.Operation)
		c.tier = b.Tier
	case *event.Progress:
		c.progress = b
	case *event.Asked:
		c.take(&b.Operation)
		c.asked, c.replied = b, nil
	case *event.Replied:
		c.replied = b
	case *event.ToolResult:
		c.take(&b.Operation)
		c.tier, c.result = cmp.Or(b.Tier, c.tier), c.late.Revise(b)
	case *event.LateChange:
		c.late = b
		if c.result != nil {
			c.result = b.Revise(c.result)
		}
	}
}

func (c *callSteps) take(op *event.Operation) {
	c.op, c.arguments = op, sync.OnceValue(func() string { return Excerpt(c.state.Abbreviate(sanitize.Compact(op.Arguments))) })
}

func (c *callSteps) name() string {
	name := Excerpt(c.state.Abbreviate(c.op.Tool))
	if c.op.Kind == call.Resource || c.op.Kind == call.Prompt {
		name = string(c.op.Kind) + " " + name
	}
	if c.qualify && c.op.Server != "" {
		name = sanitize.Line(c.op.Server) + "/" + name
	}
	return name
}

func (c *callSteps) tierName() string {
	switch {
	case c.tier == "":
		return "no tier"
	case c.result != nil && c.result.Hinted:
		return sanitize.Line(string(c.tier)) + " (hinted)"
	default:
		return sanitize.Line(string(c.tier))
	}
}

// statusWidth is the room for a status and the gap after it, so that the names of tools line up.
const statusWidth = 11

func (c *callSteps) title(status Part) Line {
	about := sanitize.Line(c.op.Principal().Identity().Label()) + " · " + c.tierName()
	if c.op.Hidden && c.op.Server != "" {
		about += " · not offered"
	}
	return Line{
		status,
		{Plain, strings.Repeat(" ", statusWidth-utf8.RuneCountInString(status.Text))},
		{Strong, c.name()},
		{Muted, "  " + about},
	}
}

func (c *callSteps) step() string { return "call " + c.op.Server + " " + c.op.Tool }

// render writes the call's present state into its row.
func (c *callSteps) render(row *Row) {
	row.Agent, row.step = sanitize.Line(c.op.Agent), c.step()
	row.Pending = c.result == nil && !c.abandoned
	if c.result != nil && c.result.Flow != nil {
		row.showUnvouched(c.result.Flow)
	}
	row.setHead(c.title(c.status()))
	row.Details = nil
	add := func(tone Tone, text string) {
		if text != "" {
			row.Details = append(row.Details, Line{{tone, c.state.Abbreviate(text)}})
		}
	}
	add(c.question())
	r := c.result
	switch {
	case r != nil:
		row.Aside = Duration(r.Millis)
		if c.asked == nil || r.Outcome != call.Held { // The question has said why it was held.
			add(Plain, why(r))
		}
		add(Muted, inference(r))
		for _, note := range notes(r) {
			add(Muted, note)
		}
		add(effect(r))
		add(Alarm, leak(r))
		add(Alarm, breach(r))
	case c.abandoned:
		add(Plain, "the turn ended with no result for this call")
	case c.progress != nil:
		add(Muted, progress(c.progress))
	}
}

func (c *callSteps) status() Part {
	switch {
	case c.result != nil:
		return Outcome(c.result.Outcome)
	case c.abandoned:
		return Outcome(call.Unknown)
	case c.asked == nil || c.replied != nil:
		return Part{Waiting, "… running"}
	case c.asked.Question != nil:
		return Part{Waiting, "‖ asking"}
	default:
		return Outcome(call.Held)
	}
}

// question describes what a person was asked during the call, and their reply.
func (c *callSteps) question() (Tone, string) {
	if c.asked == nil {
		return Plain, ""
	}
	subject, yes := "held: "+Excerpt(c.asked.Hold), "a person agreed"
	if q := c.asked.Question; q != nil {
		subject, yes = "the server asks: "+Excerpt(q.Message), "a person answered"
	}
	switch {
	case c.replied != nil && c.replied.Accept:
		return Muted, subject + " · " + yes
	case c.replied != nil:
		return Muted, subject + " · a person declined"
	case c.result != nil || c.abandoned:
		return Muted, subject + " · no reply came"
	default:
		return Waiting, subject + " · waiting for you"
	}
}

func progress(p *event.Progress) string {
	var text string
	if p.Total > 0 {
		text = fmt.Sprintf("%.0f%% done", 100*p.Done/p.Total)
	} else if p.Done > 0 || p.Message == "" {
		text = fmt.Sprintf("progress %g", p.Done)
	}
	return joined(": ", text, Excerpt(p.Message))
}

// joined joins those of its parts that are not empty.
func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}
