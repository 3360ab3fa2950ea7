package redact

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Strings passes each string of a JSON value, names too, through change. It returns raw itself if none changed.
func Strings(raw json.RawMessage, change func(string) string) json.RawMessage {
	var out, buffer []byte
	text, copied := string(raw), 0
	for start, end := nextString(raw, 0); start >= 0; start, end = nextString(raw, end) {
		plain := text[start+1 : end-1]
		if strings.Contains(plain, `\`) {
			buffer, _ = jsontext.AppendUnquote(buffer[:0], raw[start:end]) // what is not UTF-8 is replaced, and the rest is read
			plain = string(buffer)
		}
		if changed := change(plain); changed != plain {
			out, _ = jsontext.AppendQuote(append(out, raw[copied:start]...), changed)
			copied = end
		}
	}
	if out == nil {
		return raw
	}
	return append(out, raw[copied:]...)
}

// nextString finds the first string literal at or after from, quotes included. start is -1 if there is none.
func nextString(raw []byte, from int) (start, end int) {
	offset := bytes.IndexByte(raw[from:], '"')
	if offset < 0 {
		return -1, 0
	}
	start = from + offset
	for end = start + 1; end < len(raw); end++ {
		switch raw[end] {
		case '\\':
			end++
		case '"':
			return start, end + 1
		}
	}
	return -1, 0
}
