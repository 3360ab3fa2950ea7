package dialog

import (
	"encoding/json"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/look"
)

// Submit is a key that closes a form with its values, once they fit the schema.
type Submit struct {
	look.Hint
	Run func(values json.RawMessage) desk.Action
}

// Form fills in a JSON object, with a field for each property of its schema.
type Form struct {
	Title string
	// Intro is plain text that stands above the fields. It scrolls with the page keys.
	Intro   string
	Submits []Submit
	// Cancel runs on esc, and CancelHint says in a word what that does.
	Cancel     desk.Action
	CancelHint string

	schema  *jsonschema.Resolved
	fields  []*field
	at      int
	intro   Text
	problem string
}

// NewForm makes a form for an object's schema.
func NewForm(schema json.RawMessage) (*Form, error) {
	all, err := fields(schema)
	if err != nil {
		return nil, fmt.Errorf("the schema cannot be read: %w", err)
	}
	f := &Form{fields: all, CancelHint: "close"}
	f.intro.Draw = func(_ *look.Look, width int) []string { return look.Wrap(inert.Text(f.Intro), width) }
	// A schema that the validator cannot resolve is left to whoever receives the values.
	if parsed := new(jsonschema.Schema); json.Unmarshal(schema, parsed) == nil {
		f.schema, _ = parsed.Resolve(nil)
	}
	return f, nil
}

// Fill sets the fields from an object.
func (f *Form) Fill(object json.RawMessage) {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(object, &values) // What is not an object fills nothing.
	for _, field := range f.fields {
		field.set(values[field.name])
	}
}

// Update implements [desk.Dialog].
func (f *Form) Update(msg tea.Msg) desk.Action {
	key, n := Key(msg), len(f.fields)
	f.problem = ""
	if i := slices.IndexFunc(f.Submits, func(s Submit) bool { return s.Key == key }); i >= 0 {
		values, err := f.values()
		if err != nil {
			f.problem = err.Error()
			return nil
		}
		return desk.Close(f.Submits[i].Run(values))
	}
	switch {
	case key == "esc":
		return desk.Close(f.Cancel)
	case key == "pgup", key == "pgdown", n == 0:
		f.intro.Scroll(key)
	case key == "tab", key == "down":
		f.at = (f.at + 1) % n
	case key == "shift+tab", key == "up":
		f.at = (f.at + n - 1) % n
	default:
		f.fields[f.at].edit(msg)
	}
	return nil
}

func (f *field) edit(msg tea.Msg) {
	switch key, n := Key(msg), len(f.options); {
	case n == 0:
		f.input.Update(msg)
	case key == "right", key == "space":
		f.chosen = (f.chosen + 1) % n
	case key == "left":
		f.chosen = (f.chosen + n - 1) % n
	}
}

// values also moves to the first field that is at fault.
func (f *Form) values() (json.RawMessage, error) {
	object := map[string]json.RawMessage{}
	for i, field := range f.fields {
		value, err := field.value()
		if err != nil {
			f.at = i
			return nil, err
		}
		if value != nil {
			object[field.name] = value
		}
	}
	values, err := json.Marshal(object)
	if err != nil || f.schema == nil {
		return values, err
	}
	var instance any
	if err := json.Unmarshal(values, &instance); err != nil {
		return nil, err
	}
	return values, f.schema.Validate(instance)
}

// View implements [desk.Dialog].
func (f *Form) View(d *desk.Desk, width, height int) desk.Sheet {
	l := d.Look()
	width = min(width, Measure)
	sheet := desk.Sheet{Title: f.Title}
	if f.Intro != "" {
		sheet.Lines = append(f.intro.View(l, width, max(2, height/2)), "")
	}
	labelWidth := 0
	for _, field := range f.fields {
		labelWidth = max(labelWidth, min(width/3, look.Width(field.title(l))))
	}
	rows := max(1, height-len(sheet.Lines)-3)
	top := max(0, f.at-rows+1)
	for i, field := range f.fields[top:min(len(f.fields), top+rows)] {
		x := labelWidth + 4
		text, cursor := field.view(l, x, len(sheet.Lines), width-x)
		line := look.Fit(field.title(l), labelWidth) + "  " + text
		if top+i == f.at {
			sheet.Lines, sheet.Cursor = append(sheet.Lines, l.Selected(l.Accent.Render("▌ ")+line, width)), cursor
		} else {
			sheet.Lines = append(sheet.Lines, "  "+line)
		}
	}
	var foot string
	if f.problem != "" {
		foot = l.Denied.Render("! " + inert.Line(f.problem))
	} else if len(f.fields) > 0 {
		foot = l.Muted.Render(inert.Line(f.fields[f.at].about))
	}
	sheet.Lines = append(append(sheet.Lines, ""), look.Fill(look.Wrap(foot, width), 2)...)
	for _, submit := range f.Submits {
		sheet.Hints = append(sheet.Hints, submit.Hint)
	}
	if len(f.fields) > 1 {
		sheet.Hints = append(sheet.Hints, look.Hint{Key: "tab", Does: fmt.Sprintf("field %d of %d", f.at+1, len(f.fields))})
	}
	sheet.Hints = append(sheet.Hints, look.Hint{Key: "esc", Does: f.CancelHint})
	return sheet
}

func (f *field) title(l *look.Look) string {
	if f.required {
		return l.Strong.Render(inert.Line(f.label)) + l.Warning.Render("*")
	}
	return l.Strong.Render(inert.Line(f.label))
}

func (f *field) view(l *look.Look, x, y, width int) (string, *tea.Cursor) {
	if len(f.options) == 0 {
		return f.input.View(l, inert.Line(f.kind), x, y, width)
	}
	option := l.Muted.Render("not set")
	if f.chosen > 0 {
		option = inert.Line(plain(f.options[f.chosen]))
	}
	return l.Accent.Render("‹ ") + look.Cut(option, width-4) + l.Accent.Render(" ›"), nil
}
