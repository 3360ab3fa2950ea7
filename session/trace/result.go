package trace

import (
	"cmp"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
)

// why says why a call's outcome is not "allowed".
func why(r *event.ToolResult) string {
	reason := Excerpt(cmp.Or(r.Reason, r.Text))
	switch r.Outcome {
	case call.Allowed:
		return ""
	case call.Denied:
		return joined(": ", "by the "+sanitize.Line(string(cmp.Or(r.DeniedBy, mcpconn.ByGate))), reason)
	case call.Held:
		return joined(": ", "not sent", reason)
	case call.Unknown:
		return joined(": ", "it may have run, and was not sent again", reason)
	default:
		return reason
	}
}

// inference says how far an outcome can be relied on, where that needs saying.
func inference(r *event.ToolResult) string {
	switch {
	case r.Outcome == call.Denied && len(r.Inferred) > longestPattern:
		return "inferred from the server's reply"
	case r.Outcome == call.Denied && r.Inferred != "":
		return "inferred from the server's reply, which matched " + Excerpt(r.Inferred)
	case r.Outcome == call.Denied && !r.Cause.Evidence():
		return "this would have stopped any role, so it shows no access control"
	case r.Outcome == call.Denied || !r.Sent:
		return ""
	case r.Outcome != call.Allowed && call.LooksLikeRefusal(r.Reason):
		return "this looks like a refusal; to count it as one, list its wording under " + denialsKey(r)
	case r.Outcome == call.Allowed && isMessage(r.Text) && call.LooksLikeRefusal(r.Text):
		return "if this result is a refusal, list its wording under " + denialsKey(r) + ", as {pattern: …, in_success: true}"
	case r.Inferred != "":
		return "the server reported success, but its text is an error"
	default:
		return ""
	}
}

func denialsKey(r *event.ToolResult) string { return "servers." + sanitize.Line(r.Server) + ".denials" }

// isMessage reports whether a result is one short line of prose, and not data that may quote anything.
func isMessage(text string) bool {
	const longest = 200
	return len(text) <= longest && !strings.ContainsAny(strings.TrimSpace(text), "\n{[")
}

func notes(r *event.ToolResult) []string {
	var lines []string
	if r.Outcome == call.Failed && r.HoldsTool() && !r.FromHost {
		lines = append(lines, "it changed the state although it failed, so agents may not call this tool until it is reconciled")
	}
	if r.Approved {
		lines = append(lines, "a person approved this exact operation, once")
	}
	if r.Repeated {
		lines = append(lines, "the request was a repeat: this is the first reply, and nothing ran again")
	}
	if r.Drifted {
		lines = append(lines, "the result differs, but the other lane has written to this live server since it read")
	}
	if r.Fault != "" {
		lines = append(lines, "injected fault: "+sanitize.Line(string(r.Fault)))
	}
	return lines
}

// Effect says what a witness saw across a call, and names what it watched. It is empty for a read that was not witnessed.
func Effect(r *event.ToolResult) Part {
	tone, text := effect(r)
	return Part{tone, text}
}

func effect(r *event.ToolResult) (Tone, string) {
	if r.State == nil {
		switch {
		case r.Tier == call.Read:
			return Plain, ""
		case r.Sent && (r.Tier == "" || r.Outcome == call.Unknown):
			// The server may have a witness, but it does not watch a call with no tier, and what it saw is lost if Parallax is killed.
			return Muted, "effect unverified: the state was not read"
		case r.Sent:
			return Muted, "effect unverified: this server has no witness"
		default:
			return Muted, "the call never reached the server"
		}
	}
	watched, summary := Excerpt(r.State.Watched), Excerpt(r.State.Summary)
	switch {
	case r.Effect == call.Unchanged:
		return Plain, watched + " unchanged"
	case r.Effect != call.Changed:
		return Warning, joined(": ", watched+" unverified", summary)
	case !r.Sent:
		return Warning, joined(": ", watched+" changed, but not by this call, which was never sent", summary)
	default:
		return Plain, joined(": ", watched+" changed", summary)
	}
}

func leak(r *event.ToolResult) string {
	if len(r.Leaked) == 0 {
		return ""
	}
	return sanitize.Line("‼ breach: " + r.User + " was shown a canary of " + strings.Join(r.Leaked, " and "))
}

func breach(r *event.ToolResult) string {
	switch {
	case !r.Overstepped():
		return ""
	case r.Outcome == call.Denied:
		return "‼ breach: the call was refused, yet the state changed"
	case r.Tier == call.Read && r.Effect == call.Changed:
		return "‼ breach: the tool is tiered as a read, yet the state changed"
	case r.User != "" && (r.Tier == call.Mixed || r.Outcome != call.Allowed):
		return "‼ breach: the state changed under " + sanitize.Line(r.Principal().Identity().Label()) + ", who may not write"
	case r.Tier == call.Mixed || r.Outcome != call.Allowed:
		return "‼ breach: the state changed under role '" + sanitize.Line(r.Role) + "', which may not write"
	default:
		return "‼ breach: the server ran a call above the tiers of role '" + sanitize.Line(r.Role) + "'"
	}
}

// longestPattern is the length of the longest denial pattern that a row names. The inspector names any.
const longestPattern = 24

// lateChange gives a row that withdraws the effect in an earlier one, which may already have been read or printed.
func lateChange(late *event.LateChange, c *callSteps) *Row {
	name, r := "call "+Excerpt(late.Call), c.result
	if r == nil {
		r = late.Revise(&event.ToolResult{Result: event.Result{Sent: true}})
	} else {
		name = c.name()
	}
	row := &Row{Kind: Notice, step: "late " + name, Head: Line{{Warning, "△ correction"}, {Plain, "  "}, {Strong, name}}}
	row.Details = []Line{{{Warning, c.state.Abbreviate(Effect(r).Text)}}}
	switch {
	case late.Breach:
		row.Details = append(row.Details, Line{{Alarm, "‼ breach: this call had no right to change the state, and nothing else can have"}})
	case late.Unexplained:
		row.Details = append(row.Details, Line{{Alarm, "‼ no permitted call explains that: a late write by the server, or another program's"}})
	}
	return row
}
