// Package style turns a theme into styles, and lays out lines of styled text.
//
// Everything on the screen is a slice of lines. Text from outside must pass through package sanitize before it is styled.
package style

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/parallax/parallax/themes"
)

// Styles is a theme, ready to draw with. It never changes, so a cache may be keyed on its address.
type Styles struct {
	Theme themes.Theme

	Strong, Muted, Rule      lipgloss.Style
	Accent                   lipgloss.Style
	Allowed, Denied, Warning lipgloss.Style
}

// New makes a theme's styles.
func New(theme themes.Theme) *Styles {
	return &Styles{
		Theme:   theme,
		Strong:  lipgloss.NewStyle().Bold(true),
		Muted:   ink(theme.Muted),
		Rule:    ink(theme.Rule),
		Accent:  ink(theme.Accent),
		Allowed: ink(theme.Allowed),
		Denied:  ink(theme.Denied),
		Warning: ink(theme.Warning),
	}
}

// Colourless gives the styles under NO_COLOR, where muted text is faint instead.
func Colourless() *Styles {
	st := New(themes.ForTerminal(true))
	st.Muted, st.Rule = lipgloss.NewStyle().Faint(true), lipgloss.NewStyle().Faint(true)
	return st
}

// Colour converts a theme's colour.
func Colour(c themes.Colour) color.Color { return lipgloss.Color(string(c)) }

func ink(c themes.Colour) lipgloss.Style { return lipgloss.NewStyle().Foreground(Colour(c)) }

// Agent is the style of a workspace's nth agent. The supervisor, and any agent that is not listed, has n = -1.
func (st *Styles) Agent(n int) lipgloss.Style {
	if n < 0 {
		return st.Muted
	}
	return ink(st.Theme.Agents[n%len(st.Theme.Agents)])
}

// Surface fits a styled line to width, on the colour that sets the user's own words apart.
func (st *Styles) Surface(line string, width int) string {
	return st.shade(Fit(line, width), st.Theme.Surface)
}

// Selected fits a styled line to width, on the colour of the chosen row.
func (st *Styles) Selected(line string, width int) string {
	return st.shade(Fit(line, width), st.Theme.Selection)
}

// Row draws a line of a list in width, behind two cells that hold the cursor's mark if the line is the chosen one.
func (st *Styles) Row(line string, chosen bool, width int) string {
	if chosen {
		return st.Selected(st.Accent.Render("▌ ")+line, width)
	}
	return Cut("  "+line, width)
}

// Backdrop fits a styled line to width, on the theme's own background.
func (st *Styles) Backdrop(line string, width int) string {
	return st.shade(Fit(line, width), st.Theme.Background)
}

// shade sets a background, and with it a foreground, since the terminal's own may be unreadable there.
// It sets them again after each reset, which a style wrapped around the line would not.
func (st *Styles) shade(line string, c themes.Colour) string {
	set := ansi.Style{}.ForegroundColor(Colour(st.Theme.Text)).BackgroundColor(Colour(c)).String()
	line = strings.ReplaceAll(line, "\x1b[0m", ansi.ResetStyle) // Chroma spells a reset this way.
	// A line that ends in plain spaces is drawn by erasing, and not every terminal erases in colour.
	if rest, padded := strings.CutSuffix(line, " "); padded {
		line = rest + string(lipgloss.NBSP)
	}
	return set + strings.ReplaceAll(line, ansi.ResetStyle, ansi.ResetStyle+set) + ansi.ResetStyle
}

// Hint is a key and what it does, in a word or two.
type Hint struct{ Key, Does string }

// Hints joins as many hints as fit in width. It always keeps the last, which is usually the key to close or to get help.
func (st *Styles) Hints(hints []Hint, width int) string {
	parts := make([]string, len(hints))
	for i, hint := range hints {
		parts[i] = hint.Key + " " + st.Muted.Render(hint.Does)
	}
	for {
		line := st.Dots(parts...)
		if len(parts) < 2 || Width(line) <= width {
			return Cut(line, width)
		}
		parts = append(parts[:len(parts)-2], parts[len(parts)-1])
	}
}

// Dots joins the parts that are not empty with a middle dot.
func (st *Styles) Dots(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if Width(part) > 0 {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, st.Muted.Render(" · "))
}

// Phrases joins plain phrases with middle dots, as muted lines that break between two phrases where they can.
func (st *Styles) Phrases(phrases []string, width int) (lines []string) {
	for len(phrases) > 0 {
		n := len(phrases)
		for n > 1 && Width(strings.Join(phrases[:n], " · ")) > width {
			n--
		}
		lines = append(lines, Wrap(st.Muted.Render(strings.Join(phrases[:n], " · ")), width)...)
		phrases = phrases[n:]
	}
	return lines
}

// Heading is a rule of the given width with a styled title in it.
func (st *Styles) Heading(title string, width int) string {
	title = Cut(title, width-4)
	return st.Rule.Render("─ ") + title + st.Rule.Render(" "+strings.Repeat("─", max(0, width-3-Width(title))))
}

// Gap is how many cells [Styles.Beside] puts between two columns.
const Gap = 3

// Beside sets two columns side by side, with a rule between them.
func (st *Styles) Beside(left, right []string, leftWidth int) []string {
	rule := " " + st.Rule.Render("│") + " "
	lines := make([]string, max(len(left), len(right)))
	for i := range lines {
		lines[i] = Fit(At(left, i), leftWidth) + rule + At(right, i)
	}
	return lines
}

// At gives the ith line, or a blank one past the last.
func At(lines []string, i int) string {
	if i < len(lines) {
		return lines[i]
	}
	return ""
}
