package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/internal/pane/layout"
	"github.com/parallax/parallax/tui/internal/widget/style"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// spinnerStep is the time between two steps of the spinner.
const spinnerStep = 120 * time.Millisecond

// maxNote is how many lines a note or a caption may take.
const maxNote = 4

// header draws the top line. If room is short it drops the policy's revision, and then shortens the workspace's name.
func header(wb *workbench.Workbench, width int) string {
	st := wb.Styles()
	var workspace string
	var models, policies []string
	if opened := wb.Board().Trace.Opened(); opened != nil {
		workspace = sanitize.Line(opened.Workspace)
	}
	for _, lane := range wb.Board().Lanes() {
		models, policies = append(models, trace.Model(lane.Model)), append(policies, sanitize.Line(lane.Policy))
	}
	model, policy := strings.Join(slices.Compact(models), " | "), strings.Join(slices.Compact(policies), " | ")
	if policy != "" {
		policy = st.Muted.Render("policy " + policy)
	}
	summary := trace.Summary(wb.Board().Tally)
	if model == "" { // The calls are another host's, whose model and cost are not seen.
		summary = trace.Counts(wb.Board().Tally)
	}
	name, tally := st.Accent.Bold(true).Render("parallax")+"  ", wb.Board().Paint(summary...)
	room := width - style.Width(tally) - 2
	left := name + st.Dots(st.Strong.Render(workspace), st.Muted.Render(model), policy)
	if style.Width(left) > room {
		if style.Width(name+workspace+" · "+model) > room {
			name = ""
		}
		workspace = style.Cut(workspace, max(8, room-style.Width(name+" · "+model)))
		left = name + st.Dots(st.Strong.Render(workspace), st.Muted.Render(model))
	}
	return style.Spread(left, tally, width)
}

func banner(wb *workbench.Workbench, width int) []string {
	if !wb.Halted() {
		return nil
	}
	text := " ■ HALTED  every turn is stopped and every call refused, until /lift"
	if wb.Session() == nil {
		text = " ■ HALTED  every call is refused, until `parallax halt --lift`"
	}
	return []string{wb.Styles().Denied.Bold(true).Reverse(true).Render(style.Fit(text, width))}
}

func caption(wb *workbench.Workbench, width int) []string {
	if wb.Caption() == "" {
		return nil
	}
	st := wb.Styles()
	lines := style.Few(style.Wrap(st.Strong.Render(sanitize.Line(wb.Caption())), width-4), maxNote, width-4)
	for i, line := range lines {
		lines[i] = st.Selected(st.Accent.Render("┃ ")+line, width)
	}
	return lines
}

func note(wb *workbench.Workbench, width int) []string {
	if wb.Note().Text == "" {
		return nil
	}
	lead := wb.Styles().Accent.Render("• ")
	if wb.Note().Failed {
		lead = wb.Styles().Denied.Bold(true).Render("! ")
	}
	return style.Few(style.Hang(lead, sanitize.Line(wb.Note().Text), width), maxNote, width)
}

func placeholder(wb *workbench.Workbench) string {
	switch ws := wb.Session().Workspace(); {
	case wb.Board().Split():
		return "Ask both lanes…"
	case ws.App != nil:
		return "Ask your program anything…"
	case len(ws.Team.Candidates()) > 1:
		return "Ask anything, or @agent to skip the supervisor…"
	default:
		return "Ask anything…"
	}
}

// footer shows the keys that work now, and whether a turn is running.
func footer(wb *workbench.Workbench, width int) string {
	st := wb.Styles()
	var status string
	if wb.Busy() {
		spinner := []rune("◐◓◑◒")
		beats := time.Now().UnixNano() / int64(spinnerStep)
		status = st.Accent.Render(string(spinner[beats%int64(len(spinner))]) + " working")
		if n := wb.Waiting(); n > 0 {
			status = st.Dots(status, st.Muted.Render(fmt.Sprint(n, " waiting")))
		}
	}
	var hints []style.Hint
	focus := wb.Layout().Focus()
	for _, c := range wb.Commands() {
		if c.Hint == "" || !c.Bound(focus) || c.Why(wb) != "" {
			continue
		}
		key := c.Keys[0]
		typed := len(key) == 1 && focus == layout.Composer && !wb.Composer().Empty()
		if !typed && !slices.ContainsFunc(hints, func(h style.Hint) bool { return h.Key == key }) {
			hints = append(hints, style.Hint{Key: key, Does: c.Hint})
		}
	}
	return style.Spread(st.Hints(hints, width-style.Width(status)-2), status, width)
}
