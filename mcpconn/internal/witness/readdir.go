package witness

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/parallax/parallax/mcpconn/sys/parallel"
)

// readAhead reads folders side by side, since asking for each file's times is most of the cost of a read.
// A folder that cannot be read is left for [lister.contents] to report.
func (l *lister) readAhead(paths []string) {
	lists := make([][]fs.FileInfo, len(paths))
	_ = parallel.Each(len(paths), 1, func(i int) error {
		if children, err := readDir(paths[i]); err == nil {
			lists[i] = children
		}
		return nil
	})
	for i, path := range paths {
		l.listed[path] = lists[i]
	}
}

// unlisted returns the paths of the folders among a folder's children that have not been read ahead.
func (l *lister) unlisted(parent entry, children []fs.FileInfo) (paths []string) {
	for _, info := range children {
		if !info.IsDir() {
			continue
		}
		if path := parent.child(info).path; l.listed[path] == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

func (l *lister) contents(folder string) ([]fs.FileInfo, error) {
	if children := l.listed[folder]; children != nil {
		return children, nil
	}
	return readDir(folder)
}

// readDir returns a folder's contents, sorted by name. It leaves out any that vanish meanwhile.
func readDir(path string) ([]fs.FileInfo, error) {
	dir, err := open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	children, err := dir.Readdir(-1)
	slices.SortFunc(children, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	return children, err
}

// open does not wait, should a named pipe have taken the file's place.
func open(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) }

// vanished reports whether an error says that a file, or a folder above it, was removed after it was listed.
func vanished(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
