package welcome

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/access"
	"github.com/parallax/parallax/tui/look"
)

const (
	// measure is the widest that the first screen grows, and maxName the widest that a name in it does.
	measure, maxName = 112, 32
	// maxLabel is the widest that a role or a server grows in the tier table.
	maxLabel = 12
	// tall is the height from which there is room for the title.
	tall = 27
)

// section is a heading and its lines. Where room is short it keeps its first lines, and counts the rest.
type section struct {
	title string
	lines []string
}

func (s *screen) draw(width, height int) []string {
	l, column := s.desk.Look(), min(width, measure)
	sections := slices.DeleteFunc([]section{
		{"who does what", s.topology(height >= tall && len(s.desk.Board.Trace.Opened().Agents) <= height/10)},
		{"who may call what", s.tiers(height)},
		{"connections", s.connections(column - 2)},
		{"doubts about the workspace", s.warnings(column - 2)},
		{"try", s.tries()},
	}, func(s section) bool { return len(s.lines) == 0 })

	var lines []string
	if height >= tall {
		lines = []string{
			l.Strong.Render("One request, two identities, side by side."),
			l.Muted.Render("Send a request, then press ") + "ctrl+r" + l.Muted.Render(" to run it again under another role."), "",
		}
	}
	room, gaps := height-len(lines)-len(sections), len(sections)-1
	spaced := total(sections)+gaps <= room || height >= tall
	if spaced {
		room -= gaps
	}
	shown := share(sections, room)
	for i, section := range sections {
		if i > 0 && spaced {
			lines = append(lines, "")
		}
		lines = append(lines, l.Heading(l.Muted.Render(section.title), column))
		body := slices.Clone(section.lines[:shown[i]])
		if shown[i] < len(section.lines) {
			body[shown[i]-1] = l.Muted.Render("… and more")
		}
		for _, line := range body {
			lines = append(lines, look.Cut("  "+line, column))
		}
	}
	return append(make([]string, max(0, height-len(lines)+2)/3), look.Indent(strings.Repeat(" ", (width-column)/2), lines)...)
}

func total(sections []section) (n int) {
	for _, s := range sections {
		n += len(s.lines)
	}
	return n
}

// share deals out room a line at a time, so that only the longest sections are cut.
func share(sections []section, room int) []int {
	shown := make([]int, len(sections))
	for room = max(len(sections), min(room, total(sections))); room > 0; {
		for i, s := range sections {
			if shown[i] < len(s.lines) && room > 0 {
				shown[i]++
				room--
			}
		}
	}
	return shown
}

// topology draws who routes to whom, as which role, and to what. Each agent's description takes a line of its own where there is room.
func (s *screen) topology(roomy bool) []string {
	b, l := s.desk.Board, s.desk.Look()
	agents, setup := b.Trace.Opened().Agents, b.Lanes()[0].Setup
	rows := make([][]string, len(agents))
	for i, agent := range agents {
		name, role := inert.Line(agent.Name), cmp.Or(setup.Agents[agent.Name].Role, setup.Role, agent.Role)
		rows[i] = []string{b.Agent(name).Bold(true).Render(name), l.Muted.Render("as ") + inert.Line(role), s.reach(role)}
	}
	var lines []string
	for i, line := range look.Table(rows, maxName) {
		from, branch, below := strings.Repeat(" ", len(event.Supervisor)), "  ├─ ", "  │  "
		switch {
		case len(rows) == 1:
			from, branch, below = "you", " ─── ", "     "
		case i == 0:
			from, branch = event.Supervisor, " ─┬─ "
		case i == len(rows)-1:
			branch, below = "  └─ ", "     "
		}
		lines = append(lines, from+l.Muted.Render(branch)+line)
		if about := inert.Line(agents[i].Description); roomy && about != "" {
			lines = append(lines, strings.Repeat(" ", len(from))+l.Muted.Render(below+about))
		}
	}
	return lines
}

// reach names the servers that a role has connected to.
func (s *screen) reach(role string) string {
	servers := slices.DeleteFunc(slices.Clone(s.desk.Board.Trace.Opened().Servers), func(server string) bool {
		_, connected := s.desk.Board.Catalogs[mcpconn.Key{Server: server, Role: role}]
		return !connected
	})
	if len(servers) == 0 {
		return ""
	}
	return s.desk.Look().Muted.Render("→  ") + inert.Line(strings.Join(servers, ", "))
}

// tiers draws no more tools than there are lines on the screen.
func (s *screen) tiers(height int) []string {
	l, opened := s.desk.Look(), s.desk.Board.Trace.Opened()
	if s.tools == nil {
		var err error
		if s.tools, err = access.Table(s.desk); err != nil {
			return []string{l.Denied.Render(inert.Line(err.Error()))}
		}
	}
	if len(s.tools) == 0 {
		return nil
	}
	rows := [][]string{{l.Muted.Render(trace.Count(len(s.tools), "tool")), l.Muted.Render("tier")}}
	for _, role := range opened.Roles {
		rows[0] = append(rows[0], l.Strong.Render(look.Cut(inert.Line(role.Name), maxLabel)))
	}
	for _, t := range s.tools[:min(len(s.tools), height)] {
		name, tier := inert.Line(t.Name), cmp.Or(string(t.Tier), l.Warning.Render("none"))
		if len(opened.Servers) > 1 {
			name = l.Muted.Render(look.Cut(inert.Line(t.Server), maxLabel)+"/") + name
		}
		if t.Hinted {
			tier += l.Warning.Render(" (hinted)")
		}
		row := []string{name, tier}
		for _, role := range opened.Roles {
			if t.Allowed[role.Name] {
				row = append(row, l.Allowed.Render("✓ allowed"))
			} else {
				row = append(row, l.Denied.Render("✗ denied"))
			}
		}
		rows = append(rows, row)
	}
	return look.Table(rows, maxName)
}

// connections shows the trace so far, with anything that went wrong first and the newest connections next.
func (s *screen) connections(width int) []string {
	b := s.desk.Board
	var troubles, lines []string
	if turn := b.Turns(1)[0]; turn != nil {
		for _, row := range slices.Backward(turn.Rows) {
			if row.Kind == trace.Notice {
				troubles = append(troubles, b.Row(row, width)...)
			} else if row.Kind == trace.Connection {
				lines = append(lines, b.Row(row, width)...)
			}
		}
	}
	if len(troubles)+len(lines) == 0 {
		return []string{b.Look.Muted.Render("○ connecting…")}
	}
	return append(troubles, lines...)
}

func (s *screen) warnings(width int) (lines []string) {
	for _, warning := range s.desk.Session.Workspace().Warnings {
		lines = append(lines, look.Hang(s.desk.Look().Warning.Render("△ "), inert.Line(warning), width)...)
	}
	return lines
}

func (s *screen) tries() []string {
	var lines []string
	tries := s.desk.Session.Workspace().Try
	for i, request := range tries[:min(len(tries), maxTries)] {
		lines = append(lines, s.desk.Look().Accent.Bold(true).Render(fmt.Sprint("F", i+1))+"  "+inert.Line(request))
	}
	return lines
}
