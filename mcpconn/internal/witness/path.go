package witness

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/parallax/parallax/mcpconn/sys/parallel"
)

// maxTexts is how much text the first read of a folder keeps for diffs. Files that change later may bring as much again.
const maxTexts = 32 << 20

// Path reads a file or a folder, leaving out the folder skip. Nothing at the path is a state too, but its parent must exist.
//
// previous is the last snapshot of the same path, if there is one. A file is not read again where the file system
// shows that it has not changed since then.
func Path(ctx context.Context, path, skip string, previous Snapshot) (Snapshot, error) {
	r := reader{started: time.Now(), previous: previous}
	root, err := filepath.EvalSymlinks(path)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Lstat(root)
	}
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(path))
		return newSnapshot(), err
	}
	if err != nil {
		return Snapshot{}, err
	}
	l := lister{entries: make([]entry, 0, len(previous.items)), listed: make(map[string][]fs.FileInfo, len(previous.folders))}
	l.readAhead(previous.folders)
	l.skipped, _ = os.Stat(skip)
	if err := l.add(ctx, entry{name: ".", path: root, info: info, surroundings: &surroundings{roots: []string{root}}}); err != nil {
		return Snapshot{}, err
	}
	snapshot, err := r.readAll(ctx, l.entries)
	snapshot.folders = l.folders
	return snapshot, err
}

// reader makes one snapshot from a list of entries.
type reader struct {
	// started is a time before any of the entries was listed.
	started  time.Time
	previous Snapshot
	// room is how many more bytes of text may be kept.
	room atomic.Int64
}

// fileBatch is how many files are worth a goroutine.
const fileBatch = 64

func (r *reader) readAll(ctx context.Context, entries []entry) (Snapshot, error) {
	r.room.Store(maxTexts)
	if r.previous.Exists() {
		r.room.Add(int64(maxTexts - r.previous.textSize))
	}
	// found is nil for an entry that has vanished.
	found := make([]*item, len(entries))
	read := func(i int) (err error) {
		if found[i], err = r.item(ctx, entries[i]); vanished(err) {
			return nil
		}
		return err
	}
	// What may be a database's log waits until that database has been read. Its rows then stand for the log too.
	err := parallel.Each(len(entries), fileBatch, func(i int) error {
		if databaseOf(entries[i].name) != "" {
			return nil
		}
		return read(i)
	})
	if err != nil {
		return Snapshot{}, err
	}
	items, databases, reused := make([]namedItem, 0, len(entries)), map[string]bool{}, 0
	for i, e := range entries {
		if database := databaseOf(e.name); database != "" && !databases[database] {
			if err := read(i); err != nil {
				return Snapshot{}, err
			}
		}
		it := found[i]
		if it == nil {
			continue
		}
		items = append(items, namedItem{e.name, it})
		if it.tables != nil {
			databases[e.name] = true
		}
		if it == r.previous.items[e.name] {
			reused++
		}
	}
	if r.previous.Exists() && reused == len(items) && reused == len(r.previous.items) {
		return r.previous, nil
	}
	return newSnapshot(items...), nil
}

func (it *item) textSize() int {
	size := len(it.text)
	for _, table := range it.tables {
		size += len(table.text)
	}
	return size
}

// item returns the previous snapshot's item if its stamp still holds, and otherwise reads the entry.
func (r *reader) item(ctx context.Context, e entry) (*item, error) {
	last, now := r.previous.items[e.name], stampOf(e.info)
	if last != nil && last.tables != nil {
		now = now.withLog(e.path)
	}
	if last != nil && last.stamp != (stamp{}) && last.stamp == now && last.link == e.link {
		return last, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	it := &item{mode: e.info.Mode(), link: e.link, gitDir: e.gitDir}
	switch {
	case !it.mode.IsRegular() && same(last, it) && last.gitDir == it.gitDir:
		return last, nil
	case !it.mode.IsRegular():
		return it, nil
	case e.inObjects: // A history may be too large to read. Git names an object after its content, and any other writer moves its time.
		it.sum = textContent(fmt.Append(nil, now.size, now.modified)).sum
		it.stamp = now.ifSettled(r.started)
		return it, nil
	}
	if err := r.readFile(ctx, e, it); err != nil {
		return nil, err
	}
	if same(last, it) {
		it.content, it.tables = last.content, last.tables
	} else {
		r.room.Add(-int64(it.textSize()))
	}
	return it, nil
}
