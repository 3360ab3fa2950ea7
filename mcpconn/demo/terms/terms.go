// Package terms reduces English text to the words by which it is matched.
// The demo servers search with it, and the offline model ranks with it.
package terms

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
)

// filler holds the words that say nothing of a subject, each between spaces.
const filler = " a about all also am an and any are as at be been but by can could did do does for from had has have " +
	"how i if in into is it its just me my no not of on one or our please s should so some t than that the their them " +
	"then there these they this those to too up us was we were what when where which who why will with would you your "

const shortestStem = 3

// Split returns the words of text in lower case. It also parts snake_case and camelCase names.
func Split(text string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range text {
		if unicode.IsLower(last) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Filler reports whether a lower-case word says nothing of a subject.
func Filler(word string) bool { return strings.Contains(filler, " "+word+" ") }

// Stem strips a lower-case word's inflection, so that "pinned" meets "pin" and "policies" meets "policy".
// The result need not be a word.
func Stem(word string) string {
	if !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") {
		if root := trimOne(word, shortestStem-len("y"), "ies", "ied"); root != word {
			word = root + "y"
		} else {
			word = trimOne(word, shortestStem, "s")
		}
	}
	word = trimOne(word, shortestStem, "ation", "ion", "ing", "ed", "ly")
	word = trimOne(word, shortestStem, "ate", "at", "e")
	// A doubled last letter, as in "pinn", becomes single.
	if n := len(word); n > shortestStem && word[n-1] == word[n-2] && 'a' <= word[n-1] && word[n-1] <= 'z' {
		return word[:n-1]
	}
	return word
}

// trimOne removes the first of the suffixes that leaves at least keep bytes.
func trimOne(word string, keep int, suffixes ...string) string {
	for _, suffix := range suffixes {
		if root, ok := strings.CutSuffix(word, suffix); ok && len(root) >= keep {
			return root
		}
	}
	return word
}

// Set holds the stems of a text.
type Set map[string]bool

// Of returns the stems of text, without its filler.
func Of(text string) Set {
	set := Set{}
	for _, word := range Split(text) {
		if !Filler(word) {
			set[Stem(word)] = true
		}
	}
	return set
}

// Entry is something to be found. A stem of its Name counts double.
type Entry struct{ Name, Body Set }

// Score rates each entry against a query. A stem weighs more the fewer entries hold it, and zero means nothing in common.
func Score(query Set, entries []Entry) []float64 {
	stems := slices.Sorted(maps.Keys(query)) // A sum of floats depends on its order, and a tie must always fall the same way.
	scores := make([]float64, len(entries))
	for _, stem := range stems {
		holders := 0
		for _, e := range entries {
			if e.Name[stem] || e.Body[stem] {
				holders++
			}
		}
		weight := math.Log(1 + float64(len(entries))/float64(max(holders, 1)))
		for i, e := range entries {
			if e.Name[stem] {
				scores[i] += 2 * weight
			} else if e.Body[stem] {
				scores[i] += weight
			}
		}
	}
	return scores
}
