package classify

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/parallax/parallax/mcpconn/policy"
	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/mcpconn/wire"
	"github.com/parallax/parallax/session/event"
)

// File classifies each call in r, which holds traces, as JSON or JSON Lines, or a JSON Lines export.
// With a nil spec, an export is judged by the roles and tiers that it records, and traces by a catalog of two tools:
// lookup, which needs read, and reserve, which needs write.
func File(r io.Reader, spec *policy.Spec) ([]Finding, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), event.MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > event.MaxFileSize {
		return nil, fmt.Errorf("it is larger than %d MiB; split it", event.MaxFileSize>>20)
	}
	records, err := split(data)
	if err != nil {
		return nil, err
	}
	var findings []Finding
	if len(records) > 0 && wire.Get(records[0], "type") != nil && wire.Get(records[0], "lane") != nil {
		var events []event.Event
		if events, err = event.Read(bytes.NewReader(data)); err == nil {
			findings, err = judgeExport(events, spec)
		}
	} else {
		findings, err = judgeTraces(records, spec)
	}
	if err == nil && len(findings) == 0 {
		return nil, errors.New("it holds no call; give traces, or a file written by `parallax export --format jsonl`")
	}
	tokens := redact.New()
	for i := range findings {
		f := &findings[i]
		f.Trace, f.Tool, f.Reason = i+1, tokens.Text(f.Tool), tokens.Text(f.Reason)
	}
	return findings, err
}

// split returns each JSON value in data, with the items of an array in its place.
// A broken line of JSON Lines is returned as it is, so that it does not cost the lines around it.
func split(data []byte) ([]json.RawMessage, error) {
	var records []json.RawMessage
	for rest := bytes.TrimSpace(data); len(rest) > 0; rest = bytes.TrimSpace(rest) {
		var value json.RawMessage
		err := json.NewDecoder(bytes.NewReader(rest)).Decode(&value)
		line, after, _ := bytes.Cut(rest, []byte("\n"))
		after = bytes.TrimLeft(after, "\r\n")
		switch {
		case err == nil && value[0] == '[':
			records, rest = append(records, wire.Items(value)...), rest[len(value):]
		case err == nil:
			records, rest = append(records, value), rest[len(value):]
		case bytes.HasPrefix(rest, []byte("//")) || rest[0] == '#' || rest[0] == '`':
			rest = after // a comment or a code fence, which must not count as a trace
		case rest[0] == ',':
			rest = rest[1:]
		case rest[0] != '[' && (bytes.HasPrefix(after, []byte("{")) || len(after) == 0 && len(records) > 0):
			records, rest = append(records, line), after
		default:
			at := cap(data) - cap(rest)
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				at += int(syntax.Offset) - 1
			}
			return nil, fmt.Errorf("line %d is not JSON (%w); write JSON or JSON Lines, with no comment or trailing comma inside a value",
				bytes.Count(data[:at], []byte("\n"))+1, err)
		}
	}
	return records, nil
}
