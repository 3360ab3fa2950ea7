package witness

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const (
	// maxNamed is how many changes a summary names.
	maxNamed = 5
	// maxDiff is the size at which a diff is cut.
	maxDiff = 64 << 10
)

// Compare says how two snapshots of the state called name differ: in a few words, and as a unified diff.
func Compare(name string, before, after Snapshot) (summary, diff string) {
	var changes []string
	var text strings.Builder
	for _, file := range union(before.items, after.items) {
		was, existed := before.items[file]
		is, exists := after.items[file]
		if existed == exists && was.sum == is.sum && was.mode == is.mode {
			continue
		}
		label := path.Join(name, file)
		if file != "." && (was.mode | is.mode).IsDir() {
			file += "/"
		}
		var lines string
		if text.Len() < maxDiff && (!existed || was.text != nil) && (!exists || is.text != nil) {
			lines = udiff.Unified(label, label, string(was.text), string(is.text))
			text.WriteString(lines)
		}
		switch {
		case file != ".":
			changes = append(changes, sign(existed, exists)+file)
		case lines == "":
			changes = append(changes, sign(existed, exists)+name)
		default:
			changes = append(changes, describeText(was.text, is.text, lines)...)
		}
	}
	if len(changes) > maxNamed {
		changes = append(changes[:maxNamed], fmt.Sprintf("and %d more", len(changes)-maxNamed))
	}
	diff = text.String()
	if len(diff) > maxDiff {
		// It is masked later, and part of a line could hold the start of a secret, which would not be recognised.
		diff = diff[:strings.LastIndexByte(diff[:maxDiff], '\n')+1] + "(the diff is cut here)\n"
	}
	return strings.Join(changes, ", "), diff
}

// describeText names the records that changed in a JSON text, and otherwise counts lines.
func describeText(before, after []byte, diff string) []string {
	was, is := records(before), records(after)
	var changes []string
	for _, id := range union(was, is) {
		old, existed := was[id]
		now, exists := is[id]
		if !slices.Equal(old, now) {
			changes = append(changes, sign(existed, exists)+id)
		}
	}
	if changes != nil {
		// What came and went says more than what was altered beside it.
		slices.SortStableFunc(changes, func(a, b string) int { return cmp.Compare(a[0], b[0]) })
		return changes
	}
	_, hunks, _ := strings.Cut(diff, "\n@@")
	return []string{fmt.Sprintf("+%d -%d lines", strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-"))}
}

func sign(existed, exists bool) string {
	switch {
	case !existed:
		return "+ "
	case !exists:
		return "- "
	default:
		return "~ "
	}
}

func union[V any](a, b map[string]V) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(names)
	return slices.Compact(names)
}
