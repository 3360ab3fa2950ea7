package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/parallax/parallax/session/datafile"
	"github.com/parallax/parallax/session/sanitize"
)

const stateComment = "Each lane works on its own copy of these, under ${state}. `parallax reset` copies the originals again."

// seeds maps the real path of each file or folder that is being made a seed to its name under ${state}.
type seeds map[string]string

// WithCopies returns the text of a workspace, to be saved at path, in which each lane has a copy of some files and folders.
// A server that is given a path in one of them is given the copy instead, and a witness on it.
// It is declared disposable unless something else that it is given may lead to real data.
func WithCopies(path string, text []byte, originals []string) ([]byte, error) {
	d, err := reopen(path, text)
	if err != nil {
		return nil, err
	}
	copies := seeds{}
	for _, original := range originals {
		if err := d.addSeed(copies, original); err != nil {
			return nil, err
		}
	}
	for _, server := range d.ws.Servers {
		d.useCopies(server, copies)
	}
	return d.loadableText()
}

func (d draft) addSeed(copies seeds, original string) error {
	if original == "" {
		return errors.New("the path to copy is empty; name a file or a folder")
	}
	path, err := filepath.Abs(resolve(".", original))
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be copied: %w; if a server is yet to create it, name its folder", original, withoutPath(err))
	}
	if copies.inCopy(path) != "" {
		return nil
	}
	alone := seeds{RealPath(path): "copy"}
	if !slices.ContainsFunc(d.ws.DataPaths(d.ws.ServerNames()...), func(given string) bool { return alone.inCopy(given) != "" }) {
		return fmt.Errorf("no server is given %s, or a path inside it, under args or env; add it there, or see State in docs/workspace.md", original)
	}

	if datafile.Child(d.tree, "state") == nil {
		d.lead("state", datafile.Mapping(0), stateComment)
	}
	state := datafile.Child(d.tree, "state")
	if datafile.Child(state, "seed") == nil {
		datafile.Put(state, "seed", datafile.Mapping(0))
	}
	listed, name := datafile.Child(state, "seed"), filepath.Base(path)
	for n := 2; datafile.Child(listed, name) != nil; n++ {
		name = strconv.Itoa(n) + "-" + filepath.Base(path)
	}
	datafile.Put(listed, name, datafile.Scalar(0, literal(portable(d.ws.root, path))))
	copies[RealPath(path)] = name
	return nil
}

// inCopy spells a path under ${state}, in the outermost seed that holds it. It returns "" if none does.
func (s seeds) inCopy(path string) (spelt string) {
	path = RealPath(filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path))) // The file may not exist yet.
	outermost := path + "/"
	for original, name := range s {
		if rest, err := filepath.Rel(original, path); err == nil && filepath.IsLocal(rest) && len(original) < len(outermost) {
			outermost, spelt = original, "${state}/"+literal(filepath.ToSlash(filepath.Join(name, rest)))
		}
	}
	return spelt
}

func (d draft) useCopies(server Server, copies seeds) {
	entry := datafile.Child(datafile.Child(d.tree, "servers"), server.Name)
	paths, elsewhere := d.ws.dataOf(server, entry)
	var copied []string
	for _, given := range paths {
		inCopy := copies.inCopy(given.path)
		if inCopy == "" {
			elsewhere = given.path
			continue
		}
		*given.node = *datafile.Scalar(0, given.flag+inCopy)
		if !slices.Contains(copied, inCopy) {
			copied = append(copied, inCopy)
		}
	}
	if copied == nil {
		return
	}

	disposable := datafile.Literal(0, strconv.FormatBool(elsewhere == ""))
	disposable.LineComment = "it changes nothing but the copy, so any lane or review may write to it"
	if elsewhere != "" {
		disposable.LineComment = sanitize.Line(fmt.Sprintf("it is also given %s; make this true if it changes nothing but the copy", elsewhere))
	}
	entry.Style = 0
	datafile.Remove(entry, "disposable")
	datafile.Put(entry, "disposable", disposable)

	if datafile.Child(entry, "witness") == nil {
		datafile.Put(entry, "witness", pathWitnesses(copied))
		return
	}
	// A witness that stayed on the original would see no write.
	for i, witness := range witnessEntries(datafile.Value{Node: entry}) {
		if path := datafile.Child(witness.Node, "path"); path != nil {
			if inCopy := copies.inCopy(d.ws.anyEndpoint(server).Witnesses[i].Path); inCopy != "" {
				*path = *datafile.Scalar(0, inCopy)
			}
		}
	}
}

func pathWitnesses(paths []string) *yaml.Node {
	list := datafile.Sequence(0)
	for _, path := range paths {
		witness := datafile.Mapping(0)
		witness.Style = yaml.FlowStyle
		datafile.Put(witness, "path", datafile.Scalar(0, path))
		list.Content = append(list.Content, witness)
	}
	if len(paths) == 1 {
		return list.Content[0]
	}
	return list
}
