package policy

import (
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// flatSchema is a quick way to accept the arguments of most tools, whose schemas ask only for some names and their types.
// The validator is otherwise a large part of the cost of a call.
type flatSchema struct {
	types    map[string]string
	required []string
}

// flatten returns nil for a schema that asks more of the arguments as a whole. It leaves out each property that asks more than a type.
func flatten(schema *jsonschema.Schema) *flatSchema {
	bare := &jsonschema.Schema{
		Type: "object", Schema: schema.Schema, Properties: schema.Properties, Required: schema.Required,
		AdditionalProperties: schema.AdditionalProperties,
	}
	if !reflect.DeepEqual(schema, bare) {
		return nil
	}
	flat := &flatSchema{types: map[string]string{}, required: schema.Required}
	for name, property := range schema.Properties {
		if reflect.DeepEqual(property, &jsonschema.Schema{Type: property.Type}) {
			flat.types[name] = property.Type
		}
	}
	return flat
}

// accepts reports whether args are surely valid. If not, the validator must say.
func (f *flatSchema) accepts(args map[string]any) bool {
	if f == nil || slices.ContainsFunc(f.required, func(name string) bool { return args[name] == nil }) {
		return false
	}
	for name, value := range args {
		fits, want := false, f.types[name]
		switch value.(type) {
		case string:
			fits = want == "string"
		case bool:
			fits = want == "boolean"
		case int64:
			fits = want == "integer" || want == "number"
		}
		if !fits {
			return false
		}
	}
	return true
}
