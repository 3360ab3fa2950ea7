package event

import (
	"encoding/json"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
)

// Encoded is a body that is still in its JSON form. It is good only for being written out again, and spares that most of its cost.
type Encoded struct {
	Kind string
	JSON json.RawMessage `content:""`
}

// Type implements [Body].
func (e *Encoded) Type() string { return e.Kind }

// KeepEncoded is [DecodeBody] that only checks the type and the syntax, and returns an [Encoded]. It takes over data.
func KeepEncoded(kind string, data []byte) (Body, error) {
	if _, err := emptyBody(kind); err != nil {
		return nil, err
	}
	object := jsontext.Value(data)
	if object.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	err := object.Compact()
	return &Encoded{kind, json.RawMessage(object)}, err
}

func encodeBody(body Body) ([]byte, error) {
	if kept, ok := body.(*Encoded); ok {
		return kept.JSON, nil
	}
	return json.Marshal(body)
}
