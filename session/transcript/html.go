package transcript

import (
	_ "embed"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/session/trace"
)

// Page is one HTML file that needs nothing else. Its own policy forbids it scripts and the network.
//
// A section may use the classes of page.css: a tone's name (good, bad, warning, waiting, alarm, muted),
// note for a callout, and scroll around a wide table or drawing.
type Page struct {
	Title    string
	Sections []Section
}

// Section is one part of a page. Those with a title are listed at its top, where there are several.
type Section struct {
	Title string
	// Body must come from html/template, so that outside text in it is escaped.
	Body template.HTML
}

// Page gives the whole transcript as a page, to which more sections may be added.
func (d *Document) Page() Page {
	return Page{Title: d.overview.Title, Sections: []Section{{Body: d.HTMLOverview()}, {Title: "Conversation", Body: d.HTMLTurns()}}}
}

// HTMLOverview draws the totals, the model, the revisions and the roles.
func (d *Document) HTMLOverview() template.HTML { return fragment("overview", d.overview) }

// HTMLTurns draws the turns, with lanes side by side.
func (d *Document) HTMLTurns() template.HTML { return fragment("turns", d.exchanges) }

// Write writes the page.
func (p Page) Write(w io.Writer) error {
	return templates().ExecuteTemplate(w, "page", struct {
		Page
		Style template.CSS
	}{p, template.CSS(style)})
}

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
)

// cell is a row in one lane's column. Its Row may be nil.
type cell struct {
	Row    *trace.Row
	Marked bool
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"steps": steps, "facts": facts, "briefings": briefings, "said": said, "speech": speech, "ending": ending,
		"inert": inert.Line,
		"cell": func(row *trace.Row, d ...trace.Difference) cell {
			return cell{row, len(d) > 0 && d[0].Marks(row)}
		},
	}).Parse(markup))
})

// fragment cannot fail but through a fault in the templates, since it writes to memory.
func fragment(name string, data any) template.HTML {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name, data); err != nil {
		panic(err)
	}
	return template.HTML(out.String())
}
