package witness

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
)

// headSize is how much of a file is looked at to tell its kind.
const headSize = 512

var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

// readFile fills in an item's content and stamp.
func (r *reader) readFile(ctx context.Context, e entry, it *item) error {
	file, err := open(e.path)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer := buffers.Get().(*bufio.Reader)
	defer buffers.Put(buffer)
	buffer.Reset(io.LimitReader(file, MaxBytes))
	head, err := buffer.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	now := stampOf(e.info)
	if bytes.HasPrefix(head, []byte(databaseMagic)) {
		it.stamp = now.withLog(e.path).ifSettled(r.started)
		if err := it.readDatabase(ctx, e.path, head, r.textLimit(e)); !errors.Is(err, errNoDatabase) {
			return err
		}
		it.stamp = stamp{}
		return it.readWithLog(buffer, e.path)
	}

	it.stamp = now.ifSettled(r.started)
	if e.inGit && bytes.HasPrefix(head, []byte(gitIndexMagic)) && it.readGitIndex(file, e.info.Size()) {
		return nil
	}
	if bytes.IndexByte(head, 0) >= 0 && r.started.Sub(e.info.ModTime()) < writeBack {
		it.stamp = stamp{}
	}
	limit := r.textLimit(e)
	if e.info.Size() > int64(limit) {
		limit = 0
	}
	w := newContentWriter(limit)
	_, err = buffer.WriteTo(w)
	it.content = w.content()
	return err
}

// readWithLog takes the bytes of a database whose rows cannot be read, and those of its write-ahead log.
func (it *item) readWithLog(source io.Reader, path string) error {
	if log, err := open(path + "-wal"); err == nil {
		defer log.Close()
		source = io.MultiReader(source, io.LimitReader(log, MaxBytes))
	} else if !vanished(err) {
		return err
	}
	w := newContentWriter(0)
	_, err := io.Copy(w, source)
	it.content = w.content()
	return err
}

// readGitIndex fills in an item from a Git index, and reports whether it could.
func (it *item) readGitIndex(file *os.File, size int64) bool {
	index := make([]byte, min(size, maxGitIndex))
	n, _ := file.ReadAt(index, 0) // one that is cut short does not parse
	staged, ok := stagedFiles(index[:n])
	if ok && size <= maxGitIndex {
		it.content, it.gitIndex = textContent(staged), true
	}
	return it.gitIndex
}

// textLimit is how much of an entry may be kept for a diff. Nothing is kept of a file outside the witnessed path,
// or a call could have any file shown by making a link to it.
func (r *reader) textLimit(e entry) int {
	const always = 256 // enough for a Git ref
	if len(e.roots) > 1 && !e.inGit {
		return 0
	}
	return max(always, min(maxText, int(r.room.Load())))
}
