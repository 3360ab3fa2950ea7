package event

import (
	"fmt"
	"os"
)

// MaxFileSize is the size of the largest recording that is read, in bytes.
const MaxFileSize = 256 << 20

// OpenFile opens a recording, and refuses one that is too large before any of it is read.
func OpenFile(path string) (*os.File, error) {
	file, err := os.Open(path) //nolint:gosec // The user named it.
	if err != nil {
		return nil, fmt.Errorf("%w; name a file written by `parallax export --format jsonl`", err)
	}
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileSize {
		file.Close()
		return nil, fmt.Errorf("%s is larger than %d MiB; split it, or export a shorter session", path, MaxFileSize>>20)
	}
	return file, nil
}
