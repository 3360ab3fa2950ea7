// Package witness reads authoritative state, and says in words how two reads of it differ.
package witness

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"
)

// A folder past either limit is not read, and a call's effect on it is unverified.
const (
	MaxFiles = 50_000
	MaxBytes = 1 << 30
)

// A file's text is kept for a diff up to these sizes. A change to any other is still seen, by its digest.
const (
	maxText  = 4 << 20
	maxTexts = 32 << 20
)

// Snapshot is one read of a file, a folder or a tool's result.
type Snapshot struct {
	// items is keyed by path within the folder. A file, or a result, is the one item ".".
	items map[string]item
}

type item struct {
	mode fs.FileMode
	sum  [sha256.Size]byte
	// text is nil where the content is binary or too large to show.
	text []byte
}

// Text is a snapshot of a read tool's result.
func Text(text string) Snapshot {
	return Snapshot{map[string]item{".": {sum: sha256.Sum256([]byte(text)), text: []byte(text)}}}
}

// Exists is false for a path at which there was nothing.
func (s Snapshot) Exists() bool { return len(s.items) > 0 }

// Digest identifies the state. Names, kinds, permissions and contents count, and times do not.
func (s Snapshot) Digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(s.items)) {
		fmt.Fprintf(hash, "%q %d %x\n", name, s.items[name].mode, s.items[name].sum)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Path reads a file or a folder, leaving out the folder skip. Nothing at the path is a state too,
// but its parent must exist: a mistyped path would otherwise look unchanged for ever.
func Path(ctx context.Context, path, skip string) (Snapshot, error) {
	root, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(path))
		return Snapshot{}, err
	} else if err != nil {
		return Snapshot{}, err
	}
	skipped, _ := os.Stat(skip) // nil if there is none, which matches no folder
	r := reader{items: map[string]item{}}
	err = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if os.SameFile(info, skipped) {
			return fs.SkipDir
		}
		name, err := filepath.Rel(root, file)
		if err != nil {
			return err
		}
		return r.add(filepath.ToSlash(name), file, info)
	})
	return Snapshot{r.items}, err
}

type reader struct {
	items       map[string]item
	bytes, kept int64
}

func (r *reader) add(name, file string, info fs.FileInfo) (err error) {
	if r.bytes += info.Size(); r.bytes > MaxBytes || len(r.items) == MaxFiles {
		return fmt.Errorf("it holds over %d files or %d MiB; witness a smaller folder", MaxFiles, MaxBytes>>20)
	}
	it := item{mode: info.Mode()}
	switch {
	case info.Mode().IsRegular():
		err = r.read(&it, file, info.Size())
	case info.Mode()&fs.ModeSymlink != 0:
		var target string
		target, err = os.Readlink(file)
		it.sum = sha256.Sum256([]byte(target))
	}
	r.items[name] = it
	return err
}

func (r *reader) read(it *item, file string, size int64) error {
	if size <= maxText && r.kept+size <= maxTexts {
		data, err := os.ReadFile(file)
		it.sum = sha256.Sum256(data)
		if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
			it.text = data
			r.kept += size
		}
		return err
	}
	content, err := os.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, content)
	hash.Sum(it.sum[:0])
	return err
}
