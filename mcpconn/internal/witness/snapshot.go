// Package witness reads authoritative state, and says in words how two reads of it differ.
//
// A SQLite file is read as rows, and a Git repository as refs, staged files and working files.
// The package runs no program, not even git, which would obey the configuration of the repository that it watches.
package witness

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"io"
	"io/fs"
	"unicode/utf8"
)

// A folder past either limit is not read, and a call's effect on it is unverified.
const (
	MaxFiles = 50_000
	MaxBytes = 1 << 30
)

// maxText is the most text that one item keeps for a diff. A change to a larger one is still seen, by its digest.
const maxText = 4 << 20

// Snapshot is one read of a file, a folder, a command's output or a tool's result. It never changes.
type Snapshot struct {
	// items is keyed by path within the folder. Anything but a folder is the one item ".".
	items  map[string]*item
	digest string
	// textSize is how much text the items hold.
	textSize int
	// folders holds the path on disk of each folder that was listed.
	folders []string
}

// item is one file or folder. Snapshots share the items that have not changed between them.
type item struct {
	mode fs.FileMode
	// link is where the item points, if it is a link. The other fields describe its target, if that was followed.
	link string
	content

	// tables holds each table of a SQLite database.
	tables map[string]table
	// gitDir marks the folder in which Git keeps a repository, and gitIndex a list of staged files.
	gitDir, gitIndex bool

	// stamp is zero unless it is certain to change when the content does.
	stamp stamp
}

type content struct {
	sum [sha256.Size]byte
	// text is nil where the content is binary or too large to show.
	text []byte
}

// same reports whether two items hold the same state. A nil item is one that does not exist.
func same(a, b *item) bool {
	return a == b || a != nil && b != nil && a.sum == b.sum && a.mode == b.mode && a.link == b.link
}

type namedItem struct {
	name string
	*item
}

// newSnapshot takes the items in an order that depends only on their names.
func newSnapshot(items ...namedItem) Snapshot {
	s := Snapshot{items: make(map[string]*item, len(items))}
	digest := sha256.New()
	var record []byte
	for _, it := range items {
		s.items[it.name] = it.item
		s.textSize += it.textSize()
		record = append(append(record[:0], it.name...), 0)
		record = append(append(record, it.link...), 0)
		record = binary.BigEndian.AppendUint32(record, uint32(it.mode))
		record = append(record, it.sum[:]...)
		digest.Write(record)
	}
	s.digest = hex.EncodeToString(digest.Sum(nil)[:16])
	return s
}

// Output is a snapshot of all that run writes, such as a command's output.
func Output(run func(io.Writer) error) (Snapshot, error) {
	w := newContentWriter(maxText)
	if err := run(w); err != nil {
		return Snapshot{}, err
	}
	return single(w.content()), nil
}

// Text is a snapshot of a read tool's result.
func Text(text string) Snapshot { return single(textContent([]byte(text))) }

func textContent(text []byte) content { return content{sha256.Sum256(text), text} }

func single(c content) Snapshot {
	return newSnapshot(namedItem{".", &item{content: c}})
}

// Exists is false for a path at which there was nothing.
func (s Snapshot) Exists() bool { return len(s.items) > 0 }

// Digest identifies the state. Names, kinds, permissions and contents count, and times do not,
// except those of Git's objects.
func (s Snapshot) Digest() string { return s.digest }

// contentWriter hashes all that is written to it, and keeps it too unless it outgrows the limit.
type contentWriter struct {
	hash  hash.Hash
	text  []byte
	limit int
}

func newContentWriter(limit int) *contentWriter {
	return &contentWriter{hash: sha256.New(), text: []byte{}, limit: limit}
}

func (w *contentWriter) Write(p []byte) (int, error) {
	if w.text != nil && len(w.text)+len(p) <= w.limit {
		w.text = append(w.text, p...)
	} else {
		w.text = nil
	}
	return w.hash.Write(p)
}

func (w *contentWriter) content() content {
	c := content{sum: [sha256.Size]byte(w.hash.Sum(nil))}
	if utf8.Valid(w.text) && bytes.IndexByte(w.text, 0) < 0 {
		c.text = w.text
	}
	return c
}
