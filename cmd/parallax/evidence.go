package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// report prints a result as text, or with --json as one object.
func (a *app) report(result fmt.Stringer) error {
	if a.json {
		return printJSON(result)
	}
	_, err := fmt.Print(result)
	return err
}

// aside is where words go that --json must keep out of its output.
func (a *app) aside() io.Writer {
	if a.json {
		return os.Stderr
	}
	return os.Stdout
}

// replaceable keeps a mistyped path from destroying a file. One that exists must be empty, or an earlier report,
// which has marker in its first lines.
func replaceable(path, marker string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && info.Mode().IsRegular() && (info.Size() == 0 || beginsWith(path, marker)) {
		return nil
	}
	return usagef("%s is not an earlier report of this kind, and is left alone; name another file", path)
}

func beginsWith(path, marker string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 100)
	n, _ := file.Read(start) // What cannot be read holds no marker.
	return bytes.Contains(start[:n], []byte(marker))
}

// clearLine takes a terminal's cursor back over a line of progress.
const clearLine = "\r\x1b[K"
