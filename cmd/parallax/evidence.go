package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/parallax/parallax/session/eval"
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

// replaceable keeps a mistyped path from destroying a file: one that exists must be an earlier report, which holds marker.
func replaceable(path, marker string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && info.Mode().IsRegular() {
		if data, err := eval.ReadFile(path); err == nil && (len(data) == 0 || bytes.Contains(data, []byte(marker))) {
			return nil
		}
	}
	return usagef("%s is not an earlier report of this kind, and is left alone; name another file", path)
}
