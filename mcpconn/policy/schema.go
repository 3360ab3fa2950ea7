package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
)

// schemas checks arguments, and compiles each distinct schema once.
type schemas struct{ compiled sync.Map }

// check returns an error that names what is wrong with args, and quotes none of their values.
// A schema that cannot be compiled checks nothing: it is the server's own, and grants no authority.
func (s *schemas) check(text json.RawMessage, args map[string]any) error {
	schema := s.get(text)
	var declared map[string]*jsonschema.Schema
	if schema != nil {
		declared = schema.Schema().Properties
	}
	if err := checkTwins(declared, args); err != nil || schema == nil {
		return err
	}
	if err := schema.Validate(args); err != nil {
		return errors.New(describe(err))
	}
	return nil
}

func (s *schemas) get(text json.RawMessage) *jsonschema.Resolved {
	schema, ok := s.compiled.Load(string(text))
	if !ok {
		schema, _ = s.compiled.LoadOrStore(string(text), compileSchema(text))
	}
	return schema.(*jsonschema.Resolved)
}

// checkTwins refuses an undeclared argument that a server which ignores letter case would take for another.
func checkTwins(declared map[string]*jsonschema.Schema, args map[string]any) error {
	var seen map[string]string
	for name := range args {
		if declared[name] != nil {
			continue
		}
		if seen == nil {
			seen = map[string]string{}
			for property := range declared {
				seen[fold(property)] = property
			}
		}
		if twin, ok := seen[fold(name)]; ok {
			return fmt.Errorf("the arguments '%s' and '%s' differ only in letter case", min(name, twin), max(name, twin))
		}
		seen[fold(name)] = name
	}
	return nil
}

func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }

func compileSchema(text json.RawMessage) *jsonschema.Resolved {
	var root map[string]any
	if json.Unmarshal(text, &root) != nil || !prepare(root, root, map[string]bool{}) {
		return nil
	}
	if draft, _ := root["$schema"].(string); !strings.HasSuffix(draft, "//json-schema.org/draft-07/schema#") {
		delete(root, "$schema") // The validator refuses every value under a draft that it does not know.
	}
	var schema jsonschema.Schema
	if text, err := json.Marshal(root); err != nil || json.Unmarshal(text, &schema) != nil {
		return nil
	}
	resolved, _ := schema.Resolve(nil)
	return resolved
}

// prepare drops each pattern that Go cannot compile, such as a lookahead, so that the rest is still checked.
// It reports false where a reference could send the validator round a loop, which would end the process.
func prepare(root, node any, sound map[string]bool) bool {
	switch node := node.(type) {
	case []any:
		return !slices.ContainsFunc(node, func(item any) bool { return !prepare(root, item, sound) })
	case map[string]any:
		if pattern, ok := node["pattern"].(string); ok {
			if _, err := regexp.Compile(pattern); err != nil {
				delete(node, "pattern")
			}
		}
		delete(node, "$id") // So that every reference is read from the root, here and by the validator.
		for _, child := range node {
			if !prepare(root, child, sound) {
				return false
			}
		}
		return ends(root, node, sound)
	}
	return true
}

// ends reports whether following the keywords that stay on the same value comes to an end.
// A reference is false in sound while it is being followed, and true once it is known to end.
func ends(root, node any, sound map[string]bool) bool {
	if list, ok := node.([]any); ok {
		return !slices.ContainsFunc(list, func(item any) bool { return !ends(root, item, sound) })
	}
	schema, ok := node.(map[string]any)
	if !ok {
		return true
	}
	if _, ok := schema["$dynamicRef"].(string); ok {
		return false
	}
	next := []any{schema["allOf"], schema["anyOf"], schema["oneOf"], schema["not"], schema["if"], schema["then"], schema["else"]}
	for _, keyword := range []string{"dependentSchemas", "dependencies"} {
		dependents, _ := schema[keyword].(map[string]any)
		for _, dependent := range dependents {
			next = append(next, dependent)
		}
	}
	if ref, ok := schema["$ref"].(string); ok {
		if _, seen := sound[ref]; !seen {
			sound[ref] = false
			target, found := follow(root, ref)
			sound[ref] = found && ends(root, target, sound)
		}
		if !sound[ref] {
			return false
		}
	}
	return ends(root, next, sound)
}

// follow resolves a reference of the form #/a/b.
func follow(node any, ref string) (any, bool) {
	fragment, local := strings.CutPrefix(ref, "#")
	fragment, err := url.PathUnescape(fragment)
	if !local || err != nil || !jsontext.Pointer(fragment).IsValid() {
		return nil, false
	}
	for token := range jsontext.Pointer(fragment).Tokens() {
		list, _ := node.([]any)
		object, _ := node.(map[string]any)
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(list) {
			node = list[i]
		} else {
			node = object[token]
		}
	}
	return node, node != nil
}

// describe rewords the validator's error, which is only text, and which quotes values.
func describe(err error) string {
	subject := "the arguments"
	for inner := errors.Unwrap(err); inner != nil; err, inner = inner, errors.Unwrap(inner) {
		where := strings.TrimSuffix(err.Error(), ": "+inner.Error())
		if at := strings.LastIndex(where, "/properties/"); at >= 0 {
			name, _, _ := strings.Cut(where[at+len("/properties/"):], "/")
			subject = "argument '" + name + "'"
		}
	}
	text := err.Error()
	if strings.HasPrefix(text, "unexpected additional properties") {
		return subject + ": " + text
	}
	keyword, detail, _ := strings.Cut(text, ": ")
	if keyword == "required" {
		return subject + ": " + detail
	}
	// In each of these the schema's own demand comes last, after the value.
	for _, demand := range []struct{ keyword, before, must string }{
		{"type", ", want ", "must have the type "},
		{"enum", "any of: ", "must be one of "},
		{"minimum", "less than ", "must be at least "},
		{"maximum", "greater than ", "must be at most "},
	} {
		if at := strings.LastIndex(detail, demand.before); keyword == demand.keyword && at >= 0 {
			return subject + " " + demand.must + strings.TrimSuffix(detail[at+len(demand.before):], ".000000")
		}
	}
	return fmt.Sprintf("%s must satisfy '%s' in the tool's schema", subject, keyword)
}
