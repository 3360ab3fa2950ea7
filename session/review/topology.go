package review

import (
	"fmt"
	"html/template"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/parallax/parallax/mcpconn"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/agent"
	"github.com/parallax/parallax/session/inert"
)

// The columns of the drawing, in the order in which a request passes them.
const (
	entryColumn = iota
	agentColumn
	connectionColumn
	serverColumn
	columns
)

// topology is the way from a request to a server. It is Mermaid in Markdown, and SVG in HTML.
type topology struct {
	nodes []node
	edges [][2]int
}

type node struct {
	column        int
	name, caption string
	// colour names one of the page's.
	colour string
}

func (sv *survey) topology() topology {
	var t topology
	entry := node{entryColumn, "request", "to the only agent", "rule"}
	if len(sv.routable()) > 1 {
		entry = node{entryColumn, "supervisor", "routes; holds no tool", "accent"}
	}
	agentNode := func(a agent.Agent) node { return node{agentColumn, a.Name, "agent", "accent"} }
	for _, a := range sv.routable() {
		t.link(entry, agentNode(a))
		for next, ok := sv.ws.Team.Agent(a.Then); ok && t.link(agentNode(a), agentNode(next)); next, ok = sv.ws.Team.Agent(a.Then) {
			a = next
		}
	}
	for _, a := range sv.ws.Team.Agents {
		for _, s := range sv.ws.Servers {
			if !slices.ContainsFunc(sv.byAgent[a.Name], func(o session.Offer) bool { return o.Server == s.Name && o.Allowed }) {
				continue
			}
			connection := node{connectionColumn, s.Name + " as " + a.Role, "connection: " + sv.tiersOf(a.Role), "good"}
			if sv.mayWrite(a.Role) {
				connection.colour = "warning"
			}
			t.link(agentNode(a), connection)
			t.link(connection, node{serverColumn, s.Name, enforcer(sv.server(s.Name)), "text"})
		}
	}
	return t
}

func enforcer(e mcpconn.Endpoint) string {
	switch e.Enforcer {
	case mcpconn.ByOwnGate:
		return "server, with the gate inside"
	case mcpconn.ByServer:
		return "server that checks the role"
	}
	return "server, behind the gate"
}

// link adds an edge and its nodes, and reports whether the edge is new.
func (t *topology) link(from, to node) bool {
	var edge [2]int
	for i, n := range []node{from, to} {
		if edge[i] = slices.Index(t.nodes, n); edge[i] < 0 {
			edge[i], t.nodes = len(t.nodes), append(t.nodes, n)
		}
	}
	if slices.Contains(t.edges, edge) {
		return false
	}
	t.edges = append(t.edges, edge)
	return true
}

func (t topology) markdown() string {
	lines := []string{"flowchart LR"}
	for i, n := range t.nodes {
		lines = append(lines, fmt.Sprintf(`  n%d["%s<br>%s"]`, i, mermaidText(n.name), mermaidText(n.caption)))
	}
	for _, e := range t.edges {
		lines = append(lines, fmt.Sprintf("  n%d --> n%d", e[0], e[1]))
	}
	return inert.Fence("mermaid", strings.Join(lines, "\n"))
}

// mermaidText spells as an entity each character that could end a label or begin markup.
func mermaidText(s string) string {
	var out strings.Builder
	for _, r := range inert.Line(s) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" _-,:;", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

// box is a node with its place.
type box struct {
	X, Y, W, H, Middle           int
	Name, Label, Caption, Colour string
}

func (t topology) html() template.HTML {
	const width, height, across, down, margin, letters = 184, 50, 240, 76, 2, 24
	var count, placed [columns]int
	for _, n := range t.nodes {
		count[n.column]++
	}
	tallest := slices.Max(count[:])
	boxes := make([]box, len(t.nodes))
	for i, n := range t.nodes {
		boxes[i] = box{
			X: margin + n.column*across, Y: margin + (tallest-count[n.column])*down/2 + placed[n.column]*down,
			W: width, H: height, Middle: width / 2,
			Name: n.name, Label: ansi.Truncate(inert.Line(n.name), letters, "…"), Caption: n.caption, Colour: n.colour,
		}
		placed[n.column]++
	}
	var paths []string
	for _, e := range t.edges {
		a, b := boxes[e[0]], boxes[e[1]]
		x1, y1, x2, y2 := a.X+width, a.Y+height/2, b.X, b.Y+height/2
		bend := (across - width) / 2
		if a.X == b.X { // One agent passes its answer to another: round the left side.
			paths = append(paths, fmt.Sprintf("M%d %dC%d %d %d %d %d %d", a.X, y1+height/4, a.X-bend, y1+height/4, x2-bend, y2, x2, y2))
			continue
		}
		paths = append(paths, fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, x1+bend, y1, x2-bend, y2, x2, y2))
	}
	return render("topology", struct {
		Width, Height int
		Boxes         []box
		Paths         []string
	}{(columns-1)*across + width + 2*margin, (tallest-1)*down + height + 2*margin, boxes, paths})
}
