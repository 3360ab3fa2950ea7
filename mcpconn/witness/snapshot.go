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
	entries, err := list(ctx, root, skip)
	if err != nil {
		return Snapshot{}, err
	}
	r := reader{buffer: make([]byte, 64<<10)}
	items := make(map[string]item, len(entries))
	for _, e := range entries {
		if items[e.name], err = r.read(e); err != nil || ctx.Err() != nil {
			return Snapshot{}, errors.Join(err, ctx.Err())
		}
	}
	return Snapshot{items}, nil
}

type entry struct {
	// name is the path within the folder.
	name, path string
	info       fs.FileInfo
}

// list finds what is to be read, so that a folder past a limit is refused before any of it is.
func list(ctx context.Context, root, skip string) (entries []entry, err error) {
	skipped, _ := os.Stat(skip) // nil if there is none, which matches no folder
	var size int64
	err = filepath.WalkDir(root, func(path string, found fs.DirEntry, err error) error {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		info, err := found.Info()
		if err != nil {
			return err
		}
		if os.SameFile(info, skipped) {
			return fs.SkipDir
		}
		if size += info.Size(); size > MaxBytes || len(entries) == MaxFiles {
			return fmt.Errorf("it holds over %d files or %d MiB; witness a smaller folder", MaxFiles, MaxBytes>>20)
		}
		name, err := filepath.Rel(root, path)
		entries = append(entries, entry{filepath.ToSlash(name), path, info})
		return err
	})
	return entries, err
}

type reader struct {
	// kept counts the bytes of text that are held for a diff.
	kept   int64
	buffer []byte
}

func (r *reader) read(e entry) (item, error) {
	it := item{mode: e.info.Mode()}
	switch size := e.info.Size(); {
	case it.mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(e.path)
		it.sum = sha256.Sum256([]byte(target))
		return it, err
	case !it.mode.IsRegular():
		return it, nil
	case size <= maxText && r.kept+size <= maxTexts:
		data, err := os.ReadFile(e.path)
		it.sum = sha256.Sum256(data)
		if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
			it.text = data
			r.kept += size
		}
		return it, err
	}
	content, err := os.Open(e.path)
	if err != nil {
		return it, err
	}
	defer content.Close()
	hash := sha256.New()
	_, err = io.CopyBuffer(hash, struct{ io.Reader }{content}, r.buffer) // a bare file would bring a buffer of its own
	hash.Sum(it.sum[:0])
	return it, err
}
