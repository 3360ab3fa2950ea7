package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth is how deeply arguments may nest.
const maxDepth = 100

func absent(arguments json.RawMessage) bool {
	return len(arguments) == 0 || string(arguments) == "null"
}

type decoded struct {
	object map[string]any
	err    error
}

// Decoded returns op with its arguments read once for all that is then asked of it. They must not be changed afterwards.
func (op Operation) Decoded() Operation {
	object, err := op.arguments()
	op.decoded = &decoded{object, err}
	return op
}

func (op Operation) arguments() (map[string]any, error) {
	if op.decoded != nil {
		return op.decoded.object, op.decoded.err
	}
	return decodeArguments(op.Arguments)
}

// decodeArguments reads an object as encoding/json would into any, except that whole numbers are exact.
func decodeArguments(raw json.RawMessage) (map[string]any, error) {
	if absent(raw) {
		return map[string]any{}, nil
	}
	value, err := decodeValue(jsontext.NewDecoder(bytes.NewBuffer(raw)))
	if _, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, errors.New("the arguments are not valid JSON, or repeat a key")
	}
	object, ok := value.(map[string]any)
	if err == nil && !ok {
		err = errors.New("the arguments must be a JSON object")
	}
	return object, err
}

func decodeValue(d *jsontext.Decoder) (any, error) {
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	if d.StackDepth() > maxDepth {
		return nil, fmt.Errorf("the arguments nest more than %d deep", maxDepth)
	}
	switch token.Kind() {
	case '{':
		return decodeObject(d)
	case '[':
		return decodeArray(d)
	case '0':
		return decodeNumber(token.String())
	case '"':
		return token.String(), nil
	case 't', 'f':
		return token.Bool(), nil
	default:
		return nil, nil
	}
}

func decodeObject(d *jsontext.Decoder) (map[string]any, error) {
	object := map[string]any{}
	for {
		key, err := d.ReadToken()
		if err != nil || key.Kind() == '}' {
			return object, err
		}
		name := key.String()
		if object[name], err = decodeValue(d); err != nil {
			return nil, err
		}
	}
}

func decodeArray(d *jsontext.Decoder) ([]any, error) {
	array := []any{}
	for d.PeekKind() != ']' {
		item, err := decodeValue(d)
		if err != nil {
			return nil, err
		}
		array = append(array, item)
	}
	_, err := d.ReadToken()
	return array, err
}

func decodeNumber(text string) (any, error) {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return whole, nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, errors.New("a number in the arguments is too large for any server to read")
	}
	return number, nil
}
