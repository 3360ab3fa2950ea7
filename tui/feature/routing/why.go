package routing

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/dialog"
	"github.com/parallax/parallax/tui/feature/fork"
	"github.com/parallax/parallax/tui/feature/inspect"
	"github.com/parallax/parallax/tui/list"
	"github.com/parallax/parallax/tui/look"
	"github.com/parallax/parallax/tui/tracepane"
)

// why is the view of one route: the request, the reason, and a cursor among the candidates.
type why struct {
	desk   *desk.Desk
	route  tracepane.Selection
	routed *event.Routed
	agents []event.Agent
	seen   bool

	at     int
	window list.Window
	// moved is set until the cursor has been brought into view.
	moved bool
}

// Explaining is the action that opens the view of a routing row.
func Explaining(route tracepane.Selection) desk.Action {
	return func(d *desk.Desk) tea.Cmd {
		w := &why{desk: d, route: route, routed: route.Row.Events[0].Body.(*event.Routed), moved: true}
		w.agents, w.seen = candidates(d, route)
		w.at = max(0, slices.IndexFunc(w.agents, func(a event.Agent) bool { return a.Name == w.routed.Agent }))
		w.window.Source = w
		w.window.Show(0, 0)
		d.Open(w)
		return nil
	}
}

// live reports whether the turn can be run again.
func (w *why) live() bool { return w.desk.Session != nil && len(w.agents) > 0 }

// Update implements [desk.Dialog].
func (w *why) Update(msg tea.Msg) desk.Action {
	switch key := dialog.Key(msg); key {
	case "esc", "q":
		return desk.Close(nil)
	case "up", "k":
		w.at, w.moved = max(0, w.at-1), true
	case "down", "j":
		w.at, w.moved = max(0, min(len(w.agents)-1, w.at+1)), true
	case "pgup":
		w.window.Scroll(-w.window.Height)
	case "pgdown":
		w.window.Scroll(w.window.Height)
	case "m":
		return inspect.Prompted(w.route)
	default:
		if w.live() {
			return w.fix(key)
		}
	}
	return nil
}

func (w *why) fix(key string) desk.Action {
	origin, name := fork.From(w.desk, w.route.Turn), w.agents[w.at].Name
	origin.Within = w
	switch key {
	case "enter":
		return origin.SendTo(name)
	case "e":
		return origin.EditDescription(name)
	case "p":
		return origin.EditPrompt(name)
	case "s":
		return origin.EditPrompt(event.Supervisor)
	case "r":
		return spreading(w.route.Turn.Request)
	default:
		return nil
	}
}

// Range implements [list.Source].
func (w *why) Range() (first, last int) { return 0, len(w.agents) - 1 }

// Span implements [list.Source].
func (w *why) Span(i int) int { return len(w.lines(i)) }

func (w *why) lines(i int) []string {
	l, agent, width := w.desk.Look(), w.agents[i], w.window.Width
	name := inert.Line(agent.Name)
	head, aside := w.desk.Board.Agent(name).Bold(true).Render(name)+l.Muted.Render("  as "+inert.Line(agent.Role)), ""
	if agent.Name == w.routed.Agent {
		aside = l.Strong.Render("● chosen ")
	}
	head = look.Spread(head, aside, width-2)
	if i == w.at {
		head = l.Selected(l.Accent.Render("▌ ")+head, width)
	} else {
		head = "  " + head
	}
	description := inert.Text(agent.Description)
	if description == "" {
		description = l.Warning.Render("no description")
	}
	return slices.Concat([]string{head}, look.Hang("    ", description, width), []string{""})
}

// View implements [desk.Dialog].
func (w *why) View(d *desk.Desk, width, height int) desk.Sheet {
	l := d.Look()
	width = min(width, measure)
	field := func(name, text string) []string {
		return look.Few(look.Hang(l.Muted.Render(look.Fit(name, 11)), text, width), max(1, height/7), width)
	}
	heading := "Candidates, as the supervisor saw them"
	if !w.seen {
		heading = "Agents; the supervisor did not make this route"
	}
	lines := slices.Concat(
		field("  Request", trace.Excerpt(w.route.Turn.Request)),
		field("  Route", d.Board.Paint(w.route.Row.Head[:3]...)),
		field("  Reason", trace.Excerpt(w.routed.Reason)),
	)
	if w.routed.Task != "" {
		lines = append(lines, field("  Task", trace.Excerpt(w.routed.Task))...)
	}
	lines = append(lines, "", look.Cut("  "+l.Strong.Render(heading)+l.Muted.Render(fmt.Sprintf("  %d of %d", min(w.at+1, len(w.agents)), len(w.agents))), width), "")

	var foot []string
	hints := []look.Hint{{Key: "↑↓", Does: "agent"}}
	if w.live() {
		hints = append(hints, look.Hint{Key: "s", Does: "supervisor's prompt"}, look.Hint{Key: "r", Does: "spread"})
		foot = []string{look.Cut("  "+l.Strong.Render("Try a fix beside the original"), width), "  " + l.Hints([]look.Hint{
			{Key: "enter", Does: "send to " + look.Cut(inert.Line(w.agents[w.at].Name), max(8, width-62))},
			{Key: "e", Does: "edit its description"}, {Key: "p", Does: "edit its prompt"},
		}, width-2)}
	}
	if w.seen {
		hints = append(hints, look.Hint{Key: "m", Does: "model call"})
	}
	room := max(1, height-len(lines)-len(foot))
	resized := w.window.Width != width || w.window.Height != room
	w.window.Width, w.window.Height = width, room
	if (w.moved || resized) && len(w.agents) > 0 {
		w.window.Reveal(w.at, 0, w.Span(w.at))
	}
	w.moved = false
	lines = append(lines, w.window.Texts(w.lines)...)
	if lines[len(lines)-1] != "" {
		lines = append(lines, "")
	}
	return desk.Sheet{
		Title: fmt.Sprintf("Why this route? · turn %d · %s", w.route.Turn.Number, w.route.Turn.Label()), Full: true,
		Lines: append(lines, foot...), Hints: append(hints, look.Hint{Key: "esc", Does: "close"}),
	}
}
