package present

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/mcpconn/call"
	"github.com/parallax/parallax/mcpconn/ledger"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/pane/layout"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// Source is what to watch.
type Source struct {
	// Name stands in the header.
	Name   string
	Follow Stream[ledger.Record]
}

type watcher struct {
	shown int
}

// Watch fills a read-only workbench with a source's records.
func Watch(source Source) workbench.Feature {
	w := new(watcher)
	return workbench.Feature{
		Commands: []workbench.Command{workbench.Closing()},
		// These would tell of arguments, routes and durations, which the ledger does not hold.
		Removes: []string{"inspect", "copy", "why", "waterfall"},
		Start: func(wb *workbench.Workbench) tea.Cmd {
			wb.Layout().Zoom = layout.Trace
			wb.SetCaption("Waiting for a call. Each decision of `parallax gate` or `parallax serve` will show here as it is made.")
			wb.Board().Add(event.Event{Body: &event.Opened{Format: event.Format, Workspace: source.Name}})
			wb.Board().Add(event.Event{Lane: 1, Turn: 1, Body: &event.Configured{Label: "the gate's decisions, live"}})
			return startStream(wb, source.Follow, w.show)
		},
	}
}

// show gives a record a turn of its own. The ledger holds decisions and no results,
// so the row's duration and effect give way to what it does hold.
func (w *watcher) show(wb *workbench.Workbench, r ledger.Record) {
	w.shown++
	wb.SetCaption("")
	wb.Board().Add(event.Event{Seq: w.shown, Time: r.Time, Lane: 1, Turn: w.shown, Body: body(r)})
	wb.Board().Forget(w.shown - maxTurns + 1)
	row := wb.Board().Turns(w.shown)[0].Rows[0]
	row.Aside, row.Details = r.Time.Local().Format(time.TimeOnly), nil
	if row.Kind != trace.Call {
		return
	}
	if r.Approved {
		r.Reason = "a person approved this exact operation, once"
	}
	if r.Reason != "" {
		row.Details = []trace.Line{{{Tone: trace.Plain, Text: trace.Excerpt(r.Reason)}}}
	}
	facts := phrase("on ", r.Server, "by ", r.Agent, "with ", strings.Join(slices.Sorted(maps.Keys(r.Arguments)), ", "),
		"under ", r.Rule, "call ", r.ID)
	row.Details = append(row.Details, trace.Line{{Tone: trace.Muted, Text: trace.Excerpt(facts)}})
}

func body(r ledger.Record) event.Body {
	tool := cmp.Or(r.Tool, r.Method)
	switch r.Action {
	case ledger.Allowed, ledger.Denied, ledger.Held:
		result := event.Result{
			Outcome: r.Outcome(), Tier: r.Tier, Hinted: r.Hinted, Cause: r.Cause, Reason: r.Reason, Rule: r.Rule,
			Policy: r.Revision, Sent: r.Action == ledger.Allowed, Approved: r.Approved, Effect: call.Unverified,
		}
		if result.Outcome == call.Denied {
			result.DeniedBy = mcpconn.ByGate
		}
		op := event.Operation{ID: r.ID, Agent: r.Agent, Role: r.Role, User: r.User, Server: r.Server, Kind: r.Kind, Tool: cmp.Or(tool, "an unreadable frame")}
		return &event.ToolResult{Operation: op, Result: result}
	case ledger.Delegated:
		return &event.Notice{Level: event.Info, Server: r.Server, Text: tool + " as " + r.Identity().Label() + " was sent on, for the server itself to refuse"}
	case ledger.Breach:
		return &event.Notice{Level: event.Warning, Server: r.Server, Text: "breach by " + tool + ": " + r.Reason}
	case ledger.Repeated:
		return &event.Notice{Level: event.Info, Server: r.Server, Text: tool + " as " + r.Identity().Label() + " was a repeat, and was not sent again"}
	default:
		return &event.Notice{Level: event.Info, Text: phrase("", string(r.Action), "", tool, "role ", r.Role, "user ", r.User, "call ", r.ID)}
	}
}

// phrase takes labels and values in turn, and joins the pairs whose value is not empty.
func phrase(pairs ...string) string {
	var parts []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			parts = append(parts, pair[0]+pair[1])
		}
	}
	return strings.Join(parts, " · ")
}
