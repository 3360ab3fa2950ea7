// Package price knows what models cost and how much they can read: from a dated list that is
// built in, and from the user's own file, which wins. It never guesses: a model in neither has no price.
package price

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/parallax/parallax/session/datafile"
	"github.com/parallax/parallax/session/model"
)

// File is the name of the user's list in the data folder.
const File = "prices.yaml"

const version = 1

// Entry is what is known of one model. Prices are US dollars for a million tokens, and nil where unknown.
type Entry struct {
	Input  *float64 `yaml:"input"`
	Output *float64 `yaml:"output"`
	// CacheRead and CacheWrite fall back to Input.
	CacheRead  *float64 `yaml:"cache_read"`
	CacheWrite *float64 `yaml:"cache_write"`
	// Context is in tokens, and zero where unknown.
	Context int `yaml:"context"`
}

// Free is the entry of a model that costs nothing.
func Free() Entry { return Entry{Input: new(0.0), Output: new(0.0)} }

// Or fills in what e leaves out. Prices are taken all together, so that two lists are never mixed in one sum.
func (e Entry) Or(other Entry) Entry {
	context := cmp.Or(e.Context, other.Context)
	if e.Input == nil {
		e = other
	}
	e.Context = context
	return e
}

// Cost is what a call cost. It is nil where the price is unknown, or where a model that is not free reported no usage.
func (e Entry) Cost(u model.Usage) *float64 {
	if e.Input == nil || u.Total() == 0 && *e.Input+*e.Output > 0 {
		return nil
	}
	return new((float64(u.Input)**e.Input +
		float64(u.Output)**e.Output +
		float64(u.CacheRead)**cmp.Or(e.CacheRead, e.Input) +
		float64(u.CacheWrite)**cmp.Or(e.CacheWrite, e.Input)) / 1e6)
}

func (e Entry) check() error {
	for _, p := range []*float64{e.Input, e.Output, e.CacheRead, e.CacheWrite} {
		switch {
		case p == nil:
		case e.Input == nil || e.Output == nil:
			return errors.New("has only part of a price; give both input and output")
		case *p < 0 || math.IsNaN(*p) || math.IsInf(*p, 0):
			return fmt.Errorf("has the price %v; give US dollars for a million tokens, 0 or more", *p)
		}
	}
	if e.Context < 0 {
		return fmt.Errorf("has the context %d; give a number of tokens", e.Context)
	}
	return nil
}

// List holds entries by model spec, in lower case.
type List map[string]Entry

// Of is the entry of a model, and the zero Entry if there is none.
func (l List) Of(spec string) Entry { return l[strings.ToLower(spec)] }

// OrPublished is the entry of a model, with what l leaves out taken from the built-in list.
func (l List) OrPublished(spec string) Entry { return l.Of(spec).Or(Published().Of(spec)) }

// Names lists one provider's models, sorted.
func (l List) Names(provider string) []string {
	var names []string
	for spec := range l {
		if name, ok := strings.CutPrefix(spec, provider+":"); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

//go:embed prices.yaml
var embedded []byte

var published = sync.OnceValue(func() List {
	list, err := parse("the built-in price list", embedded)
	if err != nil {
		panic(err)
	}
	return list
})

// Published is the built-in list of the providers' own prices. Callers must not change it.
func Published() List { return published() }

// Load reads the user's list from the data folder. Having none is no error.
func Load(home string) (List, error) {
	path := filepath.Join(home, File)
	text, err := datafile.ReadYAML(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return parse(path, text)
}

func parse(name string, text []byte) (List, error) {
	var file struct {
		Version int              `yaml:"version"`
		Date    string           `yaml:"date"`
		Models  map[string]Entry `yaml:"models"`
	}
	if _, err := (datafile.Format{Version: version, Page: "docs/models.md"}).Decode(name, text, &file); err != nil {
		return nil, err
	}
	list := make(List, len(file.Models))
	for _, spec := range slices.Sorted(maps.Keys(file.Models)) {
		entry, key := file.Models[spec], strings.ToLower(spec)
		if _, twice := list[key]; twice {
			return nil, fmt.Errorf("%s: %q is listed twice; keep one", name, key)
		}
		if !strings.Contains(spec, ":") {
			return nil, fmt.Errorf("%s: %q names no provider; write it as for --model, such as openai:%s", name, spec, spec)
		}
		if err := entry.check(); err != nil {
			return nil, fmt.Errorf("%s: %q %w", name, spec, err)
		}
		list[key] = entry
	}
	return list, nil
}
