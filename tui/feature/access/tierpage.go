package access

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/dialog"
	"github.com/parallax/parallax/tui/look"
)

const (
	intro = "A role may call the tools of its tiers. No role holds admin: a person approves each such call."
	// measure is the widest that the page grows, and about is how many lines describe the chosen tool.
	measure, about = 132, 3
)

func order() []policy.Tier { return []policy.Tier{policy.Read, policy.Write, policy.Admin} }

// tierPage lists every tool with its tier. Once the list is accepted, it asks where to save it.
type tierPage struct {
	ws     *workspace.Workspace
	reopen desk.Reopen
	// rows are as they will be saved, and proposed as they came.
	rows, proposed []workspace.ToolTier
	nameWidth      int

	at, top, shown int
	naming, saving bool
	path           dialog.Input
}

func newTierPage(ws *workspace.Workspace, rows []workspace.ToolTier, reopen desk.Reopen) *tierPage {
	p := &tierPage{ws: ws, reopen: reopen, rows: rows, proposed: slices.Clone(rows)}
	for _, row := range rows {
		p.nameWidth = max(p.nameWidth, look.Width(name(ws, row)))
	}
	p.path.Set(ws.SavePath())
	return p
}

// Update implements [desk.Dialog].
func (p *tierPage) Update(msg tea.Msg) desk.Action {
	switch key := dialog.Key(msg); {
	case key == "enter" && p.naming:
		return p.save
	case key == "esc" && !p.naming:
		return desk.Close(nil)
	case key == "enter", key == "esc":
		p.naming = !p.naming
	case p.naming:
		p.path.Update(msg)
	default:
		p.press(key)
	}
	return nil
}

func (p *tierPage) press(key string) {
	tiers, tier := order(), &p.rows[p.at].Tier
	switch key {
	case "up", "k":
		p.at--
	case "down", "j":
		p.at++
	case "pgup":
		p.at -= p.shown
	case "pgdown":
		p.at += p.shown
	case "home", "g":
		p.at = 0
	case "end", "G":
		p.at = len(p.rows)
	case "tab":
		for step := 1; step <= len(p.rows); step++ {
			if next := (p.at + step) % len(p.rows); p.concern(next) != "" {
				p.at = next
				break
			}
		}
	case "left", "h":
		*tier = tiers[max(0, slices.Index(tiers, *tier)-1)]
	case "right", "l":
		*tier = tiers[min(len(tiers)-1, slices.Index(tiers, *tier)+1)]
	case "r", "w", "a":
		*tier = tiers[strings.Index("rwa", key)]
	}
	p.at = max(0, min(p.at, len(p.rows)-1))
}

// View implements [desk.Dialog].
func (p *tierPage) View(d *desk.Desk, width, height int) desk.Sheet {
	l := d.Look()
	width = min(width, measure)
	sheet := desk.Sheet{Title: fmt.Sprintf("Review the tiers · %d of %d", p.at+1, len(p.rows)), Full: true}
	sheet.Lines = append(look.Wrap(l.Muted.Render(intro), width), "")
	p.shown = max(1, min(len(p.rows), height-len(sheet.Lines)-about-1))
	p.top = max(0, min(max(p.top, p.at-p.shown+1), p.at, len(p.rows)-p.shown))
	for i := p.top; i < p.top+p.shown; i++ {
		sheet.Lines = append(sheet.Lines, p.line(l, i, width))
	}
	sheet.Lines = append(sheet.Lines, "")

	if p.naming {
		const label = "Save as  "
		var line string
		line, sheet.Cursor = p.path.View(l, "a file that ends in .yaml", len(label), len(sheet.Lines), width-len(label))
		sheet.Lines = append(sheet.Lines, l.Accent.Bold(true).Render(label)+line)
		sheet.Hints = []look.Hint{{Key: "enter", Does: "save"}, {Key: "esc", Does: "back to the list"}}
		return sheet
	}
	row := p.rows[p.at]
	text := l.Strong.Render(name(p.ws, row)) + "  "
	if concern := p.concern(p.at); concern != "" {
		text += l.Warning.Render("△ " + concern)
	}
	details := look.Wrap(text+"\n"+l.Muted.Render(trace.Excerpt(row.Description)), width)
	sheet.Lines = append(sheet.Lines, look.Few(details, about, width)...)
	sheet.Hints = []look.Hint{
		{Key: "↑↓", Does: "tool"}, {Key: "←→", Does: "tier"}, {Key: "enter", Does: "save…"}, {Key: "tab", Does: "next △"}, {Key: "esc", Does: "discard"},
	}
	return sheet
}

// concern says why a tool deserves a second look at the tier that it has now. A stricter tier than was proposed ends that.
func (p *tierPage) concern(i int) string {
	switch row, was := p.rows[i], p.proposed[i].Tier; {
	case row.Tier == was:
		return row.Concern
	case row.Destructive && row.Tier != policy.Admin:
		return "it is destructive, and would run with no approval"
	case row.Tier == policy.Stricter(row.Tier, was):
		return ""
	default:
		return row.Concern
	}
}

// line shows all three tiers, with the chosen one marked by a symbol as well as a colour.
func (p *tierPage) line(l *look.Look, i, width int) string {
	row := p.rows[i]
	styles := map[policy.Tier]lipgloss.Style{policy.Read: l.Allowed, policy.Write: l.Warning, policy.Admin: l.Denied}
	room := min(p.nameWidth, width/3)
	cells := []string{look.Fit(look.CutQualified(name(p.ws, row), room), room)}
	for _, tier := range order() {
		if tier == row.Tier {
			cells = append(cells, styles[tier].Bold(true).Render("● "+string(tier)))
		} else {
			cells = append(cells, l.Muted.Render("○ "+string(tier)))
		}
	}
	line := strings.Join(cells, "  ") + "  "
	switch was := p.proposed[i].Tier; {
	case p.concern(i) != "":
		line += l.Warning.Render("△ " + p.concern(i))
	case was != row.Tier:
		line += l.Accent.Render("changed from " + string(was))
	default:
		line += l.Muted.Render(cmp.Or(row.Guess, "in the workspace"))
	}
	if i == p.at {
		return l.Selected(l.Accent.Render("▌ ")+line, width)
	}
	return look.Cut("  "+line, width)
}
