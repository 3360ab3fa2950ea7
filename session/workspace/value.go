package workspace

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// value is one place in a file, which may be absent. Asked for a type that it does not hold, it reports a problem
// and gives the zero value, so that reading goes on and one pass finds every problem.
type value struct {
	node   *yaml.Node
	path   string
	line   int
	report *report
}

// given reports whether the place holds anything. A null holds nothing.
func (v value) given() bool { return v.node != nil && v.node.ShortTag() != nullTag }

func (v value) is(kind yaml.Kind) bool { return v.given() && v.node.Kind == kind }

func (v value) problem(text, fix string) Problem {
	if v.path != "" {
		text = v.path + ": " + text
	}
	return Problem{File: v.report.file, Line: v.line, Text: text, Fix: fix}
}

func (v value) fail(text, fix string) { v.report.add(v.problem(text, fix)) }

func (v value) warn(text, fix string) {
	p := v.problem(text, fix)
	p.Warning = true
	v.report.add(p)
}

func (v value) below(name string, line int, node *yaml.Node) value {
	return value{node, strings.TrimPrefix(v.path+"."+name, "."), line, v.report}
}

// get returns an entry of a mapping. One that is absent takes the mapping's line.
func (v value) get(name string) value {
	if key, node := find(v.node, name); key != nil {
		return v.below(name, key.Line, node)
	}
	return v.below(name, v.line, nil)
}

// entries yields a mapping's entries in the file's order.
func (v value) entries() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		if v.given() && !v.is(yaml.MappingNode) {
			v.fail("expected keys and values", "write it as `name: value` pairs")
		}
		first := map[string]int{}
		for key, node := range pairs(v.node) {
			entry := v.below(key.Value, key.Line, node)
			if line, twice := first[key.Value]; twice {
				entry.fail(fmt.Sprintf("already given on line %d", line), "keep one of the two")
				continue
			}
			first[key.Value] = key.Line
			if !yield(key.Value, entry) {
				return
			}
		}
	}
}

// only refuses any key but those in the space-separated list: a misspelt key must not pass for an absent one.
func (v value) only(keys string) value {
	known := strings.Fields(keys)
	for name, entry := range v.entries() {
		if !slices.Contains(known, name) && !v.report.full() {
			entry.fail("unknown key", choose(name, known))
		}
	}
	return v
}

// list returns a sequence's items. Anything else stands for a list of one.
func (v value) list() []value {
	if !v.given() {
		return nil
	}
	if !v.is(yaml.SequenceNode) {
		return []value{v}
	}
	items := make([]value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = value{node, fmt.Sprintf("%s[%d]", v.path, i), node.Line, v.report}
	}
	return items
}

// text returns a scalar as it is written, so that 1.10 and 007 stay what they are.
func (v value) text() string {
	switch {
	case !v.given():
		return ""
	case !v.is(yaml.ScalarNode):
		v.fail("expected text", "write one value, in quotes if it holds a colon or brackets")
		return ""
	case strings.ContainsRune(v.node.Value, 0):
		v.fail("holds a NUL character", "remove it")
		return ""
	}
	return v.node.Value
}

// required is text that may not be empty.
func (v value) required(fix string) string {
	text := v.text()
	if text == "" && (!v.given() || v.is(yaml.ScalarNode)) {
		v.fail("has no value", fix)
	}
	return text
}

func (v value) texts() []string {
	var texts []string
	for _, item := range v.list() {
		texts = append(texts, item.required("fill it in or remove it"))
	}
	return texts
}

// oneOf returns one of names, or "".
func (v value) oneOf(what string, names []string) string {
	text := v.text()
	if text != "" && !slices.Contains(names, text) {
		v.fail(fmt.Sprintf("unknown %s %q", what, text), choose(text, names))
		return ""
	}
	return text
}

func (v value) boolean() bool {
	switch strings.ToLower(v.text()) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off", "":
	default:
		v.fail("expected true or false", "write one of the two")
	}
	return false
}

// positive reads a number above zero, or gives the default where there is none.
func positive[T int | float64](v value, otherwise T) T {
	if !v.given() {
		return otherwise
	}
	number, err := strconv.ParseFloat(strings.ReplaceAll(v.text(), "_", ""), 64)
	switch {
	case err != nil || !(number > 0 && number <= math.MaxInt32):
		v.fail("expected a number above zero and under two billion", fmt.Sprintf("write digits alone, such as %v", otherwise))
	case float64(T(number)) != number:
		v.fail("expected a whole number", fmt.Sprintf("write one such as %v", otherwise))
	}
	return T(number)
}

func (v value) duration(otherwise time.Duration) time.Duration {
	if !v.given() {
		return otherwise
	}
	duration, err := time.ParseDuration(v.text())
	if err != nil || duration <= 0 {
		v.fail("expected a length of time above zero", "write it with a unit, such as 30s or 2m")
	}
	return duration
}
