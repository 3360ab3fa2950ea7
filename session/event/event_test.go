package event

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// filled returns one event of each type, with text in every string and one element in every collection.
func filled(text string) (events []Event) {
	var fill func(v reflect.Value)
	fill = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.String:
			v.SetString(text)
		case reflect.Int:
			v.SetInt(1)
		case reflect.Bool:
			v.SetBool(true)
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem())
		case reflect.Struct:
			for _, field := range v.Fields() {
				fill(field)
			}
		case reflect.Map:
			element := reflect.New(v.Type().Elem()).Elem()
			fill(element)
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(reflect.ValueOf("key"), element)
		case reflect.Slice:
			if v.Type() == reflect.TypeFor[json.RawMessage]() {
				v.SetBytes([]byte(`[9007199254740993]`))
				return
			}
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			fill(v.Index(0))
		}
	}
	for _, kind := range kinds {
		body := kind()
		fill(reflect.ValueOf(body).Elem())
		events = append(events, Event{Seq: len(events) + 1, Lane: 2, Turn: 3, Session: "s", Body: body})
	}
	return events
}

// A field whose JSON name another has too would be dropped without a word, and would not come back.
func TestEveryFieldSurvivesAnExport(t *testing.T) {
	events := filled("a\x1b[2J\u202e\u009b")
	var export bytes.Buffer
	if err := Write(&export, events...); err != nil {
		t.Fatal(err)
	}
	if strings.ContainsAny(export.String(), "\x1b\u202e\u009b") {
		t.Error("the export can act on a terminal")
	}
	asSaved := "\ufeff" + strings.ReplaceAll(export.String(), "\n", "\r\n\r\n")
	read, err := Read(strings.NewReader(asSaved))
	if diff := cmp.Diff(events, read); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestRewriteChangesContentInACopy(t *testing.T) {
	events := filled("old")
	for _, e := range events {
		body := Rewrite(e.Body, strings.ToUpper, func(json.RawMessage) json.RawMessage { return []byte("0") })
		if r, ok := body.(*ToolResult); ok {
			if got := fmt.Sprintf("%s %s %s %s %s", r.Tool, r.Outcome, r.Text, r.State.Diff, r.Arguments); got != "old old OLD OLD 0" {
				t.Errorf("got %s", got)
			}
		}
	}
	if diff := cmp.Diff(filled("old"), events); diff != "" {
		t.Errorf("the originals changed:\n%s", diff)
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		`{"type":"session","format":2}`:   "upgrade Parallax",
		`{"type":"done"}` + "\n# A title": "event 2 cannot be read",
		`{"type":"wish"}`:                 `unknown event type "wish"`,
		"":                                "(the file is empty); use a file written by `parallax export --format jsonl`",
		`{"type":"done"}{"ty`:             "event 2 cannot be read (the file ends in the middle of it)",
	} {
		if _, err := Read(strings.NewReader(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("reading %q gives %v", text, err)
		}
	}
}

func TestADamagedBodyIsNotKeptEncoded(t *testing.T) {
	for _, c := range [][2]string{{"wish", `{}`}, {"done", `{"ms":`}, {"done", `[]`}, {"done", ``}, {"done", `{}{}`}} {
		if _, err := KeepEncoded(c[0], []byte(c[1])); err == nil {
			t.Errorf("%s %s was kept", c[0], c[1])
		}
	}
	body, err := KeepEncoded("tool_call", []byte("{\"arguments\":\n{\"a\":1.0,\"a\":\"\\u003c\"}}"))
	if lines, _ := Lines([]Event{{Body: body}}); err != nil || !strings.HasSuffix(lines, `"session":"","arguments":{"a":1.0,"a":"\u003c"}}`+"\n") {
		t.Errorf("got %s, %v", lines, err)
	}
}
