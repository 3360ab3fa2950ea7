package wire_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parallax/parallax/mcpconn/wire"
)

func TestReader(t *testing.T) {
	long := strings.Repeat("x", wire.MaxFrame)
	r := wire.NewReader(strings.NewReader("\ufeffone\r\n\n \r\n" + long + "\r\n" + long + long + "\ntwo"))
	for _, want := range []struct {
		line string
		err  error
	}{{"one", nil}, {long, nil}, {"", wire.ErrTooLong}, {"two", nil}, {"", io.EOF}} {
		if line, err := r.Next(); !errors.Is(err, want.err) || err == nil && string(line) != want.line {
			t.Fatalf("got %.20q and %v, want %.20q and %v", line, err, want.line, want.err)
		}
	}
}

var frames = map[string]string{
	`{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`:      "",
	`{"jsonrpc":"2.0","method":"notifications/initialized","x":1}`: "",
	`{"jsonrpc":"2.0","id":"a","result":{"text":"\ud83d"}}`:        "",
	`{"jsonrpc":"2.0","id":null,"error":{"code":-32700}}`:          "",
	`Server running on stdio`:                                      "not a JSON-RPC",
	`{"level":"info","id":1}`:                                      "not a JSON-RPC",
	`[{"jsonrpc":"2.0","id":1,"method":"ping"}]`:                   "batch",
	`{"jsonrpc":"2.0","id":1,"method":"ping"}{"jsonrpc":"2.0"}`:    "not valid JSON",
	`{"jsonrpc":"2.0","id":1,"method":"ping",}`:                    "not valid JSON",
	`{"result":{"n":NaN},"jsonrpc":"2.0","id":1}`:                  "not valid JSON",
	`{"jsonrpc":"2.0","id":1.5,"method":"ping"}`:                   "neither a string nor an integer",
	`{"jsonrpc":"2.0","id":null,"method":"ping"}`:                  "neither a string nor an integer",
	`{"jsonrpc":"2.0","id":1,"method":"ping","m\u0065thod":"x"}`:   "twice",
	`{"jsonrpc":"2.0","id":1,"result":{},"METHOD":"tools/call"}`:   "can be taken for 'method'",
	`{"jsonrpc":"2.0","id":1,"method":"ping","paramſ":{}}`:         "can be taken for 'params'",
	`{"jsonrpc":"2.0","id":1,"method":"ping","result":{}}`:         "no result or error beside it",
	`{"jsonrpc":"2.0","id":1,"result":{},"error":{}}`:              "either a result or an error",
}

func TestParse(t *testing.T) {
	for line, want := range frames {
		_, err := wire.Parse([]byte(line))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestFrameStaysOneLine(t *testing.T) {
	f, err := wire.Parse([]byte("{\"jsonrpc\":\"2.0\",\"method\":\"ping\",\"params\":\r{\"method\":\"tools/call\"}\r\n}"))
	if err != nil || bytes.ContainsAny(f.Raw, "\r\n") {
		t.Errorf("got %q and %v", f.Raw, err)
	}
}

func TestSet(t *testing.T) {
	for _, c := range []struct{ object, value, want string }{
		{`{"n":1.0,"a":{"z":9007199254740993}}`, `1`, `{"n":1.0,"a":{"z":9007199254740993,"b":1}}`},
		{`{"a":null}`, `1`, `{"a":{"b":1}}`},
		{`{"A":{"b":0},"a":{"b":2,"B":3,"b":4,"c":[ 5 ]}}`, `1`, `{"a":{"b":1,"c":[ 5 ]}}`},
		{`{"a":{"b":2,"B":3}}`, ``, `{"a":{}}`},
		{`{"\u006e":1}`, ``, `{"\u006e":1}`},
		{`{"a":"text"}`, `1`, `{"a":"text"}`},
	} {
		var value json.RawMessage
		if c.value != "" {
			value = json.RawMessage(c.value)
		}
		if got := wire.Set(json.RawMessage(c.object), value, "a", "b"); string(got) != c.want {
			t.Errorf("%s: got %s, want %s", c.object, got, c.want)
		}
	}
}

// FuzzParse holds that an accepted frame means the same to a parser that ignores letter case and keeps the last key.
func FuzzParse(f *testing.F) {
	for line := range frames {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		lines := wire.NewReader(bytes.NewReader(stream))
		for line, err := lines.Next(); err == nil; line, err = lines.Next() {
			frame, err := wire.Parse(line)
			if err != nil || frame.Unambiguous() != nil {
				continue
			}
			var loose struct {
				Method string
				Params json.RawMessage
			}
			if err := json.Unmarshal(frame.Raw, &loose); err != nil || loose.Method != frame.Method || !bytes.Equal(loose.Params, frame.Params) {
				t.Fatalf("%s: read as %q %s, and as %q %s: %v", line, frame.Method, frame.Params, loose.Method, loose.Params, err)
			}
			edited := wire.Set(frame.Raw, wire.Quote("new"), "id")
			if !json.Valid(edited) || wire.Text(wire.Get(edited, "id")) != "new" || !bytes.Equal(wire.Get(edited, "params"), frame.Params) {
				t.Fatalf("%s became %s", line, edited)
			}
		}
	})
}

// FuzzScan holds that the parts of a value are those that a decoder finds, and that other text does no harm.
func FuzzScan(f *testing.F) {
	for _, seed := range []string{` { "a\\" : [ 1 , "]\"" , {"b":{}} ] ,"c":null} `, `[ [],{ },"\\\\",-1e3 ,true]`, `{"a":"`, `{"a"}`, `[1,]`, `{"`} {
		f.Add([]byte(seed))
	}
	same := func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }
	f.Fuzz(func(t *testing.T, text []byte) {
		wire.Set(text, wire.Get(text, "a", "b"), "a", "c")
		var items []json.RawMessage
		if got := wire.Items(text); json.Unmarshal(text, &items) == nil && !slices.EqualFunc(got, items, same) {
			t.Fatalf("%q has the items %q", text, got)
		}
		members, _ := wire.Members(text)
		var want map[string]json.RawMessage
		got := map[string]json.RawMessage{}
		for _, m := range members {
			got[m.Name] = m.Value
		}
		if utf8.Valid(text) && json.Unmarshal(text, &want) == nil && !maps.EqualFunc(got, want, same) {
			t.Fatalf("%q has the members %q", text, got)
		}
	})
}

func TestABrokenFrameKeepsOnlyASoundID(t *testing.T) {
	for line, want := range map[string]string{
		`{"result":[NaN],"jsonrpc":"2.0","id":7}`: "7", `{"jsonrpc":"2.0","id":7,"params":{"a":"cut`: "7",
		`{"jsonrpc":"2.0","id":7`: "", `{"jsonrpc":"2.0","id":1-2,"method":"ping"}`: "", `{"jsonrpc":"2.0","id":"\x","method":"ping"}`: "",
	} {
		if f, err := wire.Parse([]byte(line)); !errors.Is(err, wire.ErrSyntax) || string(f.ID) != want {
			t.Errorf("%s: got the id %s and %v", line, f.ID, err)
		}
	}
}
