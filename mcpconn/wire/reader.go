// Package wire reads JSON-RPC frames strictly, and edits them without decoding what it does not touch.
// A frame that two parsers could read differently is an error, so what a gate checks is what a server runs.
package wire

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
)

// MaxFrame is the size of the largest frame, in bytes. It is also the Go SDK's limit.
const MaxFrame = 16 << 20

// ErrTooLong reports a line over [MaxFrame].
var ErrTooLong = fmt.Errorf("a frame is larger than %d MiB", MaxFrame>>20)

// Reader splits a stream into lines.
type Reader struct {
	in *bufio.Reader
	// skipping is set while the rest of a line that was too long is still to come.
	skipping bool
}

// NewReader returns a Reader of r.
func NewReader(r io.Reader) *Reader { return &Reader{in: bufio.NewReaderSize(r, 64<<10)} }

// Next returns the next line that is not blank, without a byte order mark or the space around it. The caller owns it.
// With [ErrTooLong] it returns the start of the line, and the next call goes on after that line.
func (r *Reader) Next() ([]byte, error) {
	var line []byte
	for {
		piece, err := r.in.ReadSlice('\n')
		partial := errors.Is(err, bufio.ErrBufferFull)
		if !r.skipping {
			line = append(line, piece...)
		}
		r.skipping = r.skipping && partial
		if len(line) > MaxFrame+len("\r\n") {
			r.skipping = partial
			return line, ErrTooLong
		}
		if partial {
			continue
		}
		if line = bytes.Trim(bytes.TrimPrefix(line, []byte("\ufeff")), " \t\r\n"); len(line) > 0 {
			return line, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// Writer writes whole frames, one a line. It is safe for concurrent use.
type Writer struct {
	mu  sync.Mutex
	out io.Writer
}

// NewWriter returns a Writer to w.
func NewWriter(w io.Writer) *Writer { return &Writer{out: w} }

// Send writes frame and a newline in one write. It may use frame's spare capacity.
func (w *Writer) Send(frame []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := w.out.Write(append(frame, '\n'))
	return err
}
