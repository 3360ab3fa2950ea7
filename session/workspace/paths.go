package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/parallax/parallax/session/datafile"
)

// path expands a value into an absolute path, or one under ${state}. An absent value gives "".
func (s *scope) path(v datafile.Value) string {
	if path := s.expand(v); path != "" {
		return resolve(s.root, path)
	}
	return ""
}

func resolve(base, path string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		home, _ := os.UserHomeDir() // without a home, the path is used as written and is not found
		path = cmp.Or(home, "~") + path[1:]
	}
	if strings.HasPrefix(path, stateMark) && !insideState(path) {
		return path // Cleaning ${state}/.. would drop the mark.
	}
	if filepath.IsAbs(path) || strings.HasPrefix(path, stateMark) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// projectOf returns the folder that a file's paths are relative to.
func projectOf(path string) string {
	folder := filepath.Dir(path)
	if name := filepath.Base(folder); name == ".vscode" || name == ".cursor" {
		return filepath.Dir(folder)
	}
	return folder
}

// readText reads a file with each line ended by a line feed.
// To Cedar a lone carriage return ends no line, so a comment would swallow every rule after it.
func readText(path string) ([]byte, error) {
	text, err := datafile.ReadText(path, datafile.MaxBytes)
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))), withoutPath(err)
}

// withoutPath strips the path from the error of a file, for a message that names it already.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// RealPath follows the links in a path. One that does not exist is returned as it is.
func RealPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// portable spells a path relative to base if it is inside it, so that the two can be moved together.
func portable(base, path string) string {
	if relative, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path)
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
