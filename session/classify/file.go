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

// MaxRecords bounds the traces and catalogs of one file.
const MaxRecords = 1_000_000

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
	var findings []Finding
	if isExport(data) {
		findings, err = judgeExport(event.Scan(bytes.NewReader(data)), spec)
	} else {
		findings, err = judgeTraces(data, spec)
	}
	if err != nil {
		return nil, err
	}
	if len(findings) == 0 {
		return nil, errors.New("it holds no call; give traces, or a file written by `parallax export --format jsonl`")
	}
	tokens := redact.New()
	for i := range findings {
		f := &findings[i]
		f.Trace, f.Server, f.Tool, f.Reason = i+1, tokens.Text(f.Server), tokens.Text(f.Tool), tokens.Text(f.Reason)
	}
	return findings, nil
}

// isExport reports whether data begins with an event.
func isExport(data []byte) bool {
	data = bytes.TrimSpace(data)
	var first json.RawMessage
	return bytes.HasPrefix(data, []byte("{")) && json.NewDecoder(bytes.NewReader(data)).Decode(&first) == nil &&
		wire.Get(first, "type") != nil && wire.Get(first, "lane") != nil
}
