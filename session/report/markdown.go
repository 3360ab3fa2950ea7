package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
)

// writeMarkdown writes the whole transcript, in GitHub's dialect.
func (d *document) writeMarkdown(w io.Writer) error {
	if _, err := io.WriteString(w, d.overview.markdown()); err != nil {
		return err
	}
	return d.chapters(func(chapter []exchange) error {
		_, err := io.WriteString(w, markdownOf(chapter))
		return err
	})
}

func (o overview) markdown() string {
	var m markdown
	m.heading(1, o.Title)
	m.paragraph("**" + sanitize.Escape(o.Summary.String()) + "**")
	for _, note := range o.Notes {
		m.paragraph("> [!NOTE]\n> " + sanitize.Escape(note))
	}
	m.facts(o.Facts)
	if len(o.Roles) > 0 {
		m.paragraph("Identity belongs to the connection: no prompt, argument or route changes it. No role holds `admin`.")
		m.header("Role", "Tiers", "Agents, as designed")
		for _, r := range o.Roles {
			m.cells(sanitize.Escape(r.Name), sanitize.Escape(r.Tiers), sanitize.Escape(r.Agents))
		}
		m.WriteByte('\n')
	}
	return m.String()
}

// MarkdownTurns gives a run's turns alone, each under a heading of the second level.
func MarkdownTurns(events []event.Event) string { return markdownOf(exchanges(trace.Of(events))) }

func markdownOf(chapter []exchange) string {
	var m markdown
	for _, x := range chapter {
		m.heading(2, x.Title)
		if x.Request != "" {
			m.write(sanitize.Quote(x.Request), "\n")
		}
		for _, c := range x.Comparisons {
			m.comparison(c)
		}
		for _, turn := range x.Turns {
			if !turn.ByHand && turn.Begun {
				m.heading(3, fmt.Sprintf("Lane %d: %s", turn.Lane.ID, turn.Label()))
			}
			m.turn(turn)
		}
	}
	return m.String()
}

// markdown builds a file. Its methods that take plain text escape it; paragraph and cells take Markdown.
type markdown struct{ strings.Builder }

func (m *markdown) write(sources ...string) {
	for _, source := range sources {
		m.WriteString(source)
	}
}

func (m *markdown) paragraph(source string) { m.write(source, "\n\n") }

func (m *markdown) heading(level int, text string) {
	m.paragraph(strings.Repeat("#", level) + " " + sanitize.Escape(text))
}

func (m *markdown) cells(sources ...string) {
	m.WriteString("| " + strings.Join(sources, " | ") + " |\n")
}

func (m *markdown) header(names ...string) {
	for _, name := range names {
		m.WriteString("| " + sanitize.Escape(name) + " ")
	}
	m.WriteString("|\n" + strings.Repeat("| --- ", len(names)) + "|\n")
}

func (m *markdown) comparison(c comparison) {
	if c.Difference.Sentence != "" {
		m.paragraph("**▶ " + sanitize.Escape(c.Difference.Sentence) + "**")
	}
	for _, detail := range c.Difference.Details {
		m.paragraph(sanitize.Escape(detail))
	}
	cell := func(row *trace.Row) string {
		if row == nil {
			return ""
		}
		lines := []string{head(row)}
		if c.Difference.Marks(row) {
			lines[0] = "▶ " + lines[0]
		}
		for _, detail := range row.Details {
			lines = append(lines, sanitize.Escape(detail.String()))
		}
		return strings.Join(lines, "<br>")
	}
	answer := func(turn *trace.Turn) string {
		if turn.Answer() == "" {
			return "No answer."
		}
		return "**Answer:** " + sanitize.Escape(trace.Excerpt(turn.Answer()))
	}
	m.header(c.A.Label(), c.B.Label())
	for _, pair := range c.Pairs {
		m.cells(cell(pair.A), cell(pair.B))
	}
	m.cells(answer(c.A), answer(c.B))
	m.WriteByte('\n')
}

func (m *markdown) turn(turn *trace.Turn) {
	if edits := turn.Edits(); edits != nil {
		m.facts(edits)
	}
	for i, row := range steps(turn) {
		var step markdown
		step.write(head(row), "\n")
		for _, detail := range row.Details {
			step.write("- ", sanitize.Escape(detail.String()), "\n")
		}
		if isCall(row) {
			step.facts(facts(row))
		}
		m.item(i+1, step.String())
	}
	m.WriteByte('\n')
	for _, reply := range said(turn) {
		m.paragraph(sanitize.Escape(reply.Agent) + " " + speech(reply) + ":")
		m.write(answerMarkdown(reply.Text), "\n")
	}
	if rows := briefings(turn); len(rows) > 0 {
		m.paragraph("<details><summary>What each agent was told and offered</summary>")
		for _, row := range rows {
			m.paragraph("**" + sanitize.Escape(row.Agent) + "**")
			m.facts(facts(row))
		}
		m.paragraph("</details>")
	}
	if text := ending(turn); text != "" {
		m.paragraph(sanitize.Escape(text))
	}
}

// item writes Markdown as one entry of a numbered list.
func (m *markdown) item(number int, source string) {
	prefix := fmt.Sprintf("%d. ", number)
	for line := range strings.Lines(strings.TrimRight(source, "\n") + "\n") {
		if line != "\n" {
			m.WriteString(prefix)
		}
		m.WriteString(line)
		prefix = strings.Repeat(" ", len(prefix))
	}
}

// facts lists the phrases, and then gives each block under its name.
func (m *markdown) facts(facts []trace.Fact) {
	for _, f := range facts {
		if f.Syntax == "" {
			m.write("- ", sanitize.Escape(f.Name), ": ", sanitize.Escape(f.Text), "\n")
		}
	}
	m.WriteByte('\n')
	for _, f := range facts {
		if f.Syntax != "" {
			m.paragraph(sanitize.Escape(f.Name) + ":")
			m.write(sanitize.Fence(f.Syntax, f.Text), "\n")
		}
	}
}

// head gives a row's first line, with its outcome in bold.
// Markdown runs spaces together, so a dot stands where a terminal has a gap.
func head(row *trace.Row) string {
	line, status := row.Head, ""
	if isCall(row) {
		line, status = line[1:], "**"+sanitize.Escape(line[0].Text)+"** "
	}
	text := gap.ReplaceAllString(strings.TrimLeft(line.String(), "· "), " · ")
	if row.Aside != "" {
		text += " (" + row.Aside + ")"
	}
	return status + sanitize.Escape(text)
}

var gap = regexp.MustCompile("  +")
