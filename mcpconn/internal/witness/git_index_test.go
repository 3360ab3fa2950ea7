package witness

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
)

// indexWith is a Git index of version 2 with one file, whose cached times are all the given byte.
func indexWith(times byte, extension string) []byte {
	index := append([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01"), bytes.Repeat([]byte{times}, entryStatSize)...)
	binary.BigEndian.PutUint32(index[indexHeaderSize+entryModeAt:], 0o100644)
	index = append(index, bytes.Repeat([]byte{0xab}, 20)...)
	index = append(index, "\x00\x01a\x00"+extension...)
	return append(index, make([]byte, 20)...)
}

func TestAnIndexIsReadWithoutItsCaches(t *testing.T) {
	first, _ := stagedFiles(indexWith(1, ""))
	second, ok := stagedFiles(indexWith(2, "TREE\x00\x00\x00\x01x"))
	if !ok || !bytes.Equal(first, second) || !bytes.HasSuffix(first, []byte(" a\x00")) {
		t.Errorf("got %q and %q", first, second)
	}
	if _, ok := stagedFiles(indexWith(1, "link\x00\x00\x00\x01x")); ok {
		t.Error("a split index was taken for a whole one")
	}
}

func FuzzStagedFiles(f *testing.F) {
	f.Add(indexWith(1, "TREE\x00\x00\x00\x01x"))
	f.Add(bytes.Replace(indexWith(1, ""), []byte{2}, []byte{4}, 1))
	f.Fuzz(func(t *testing.T, index []byte) {
		if list, ok := stagedFiles(index); ok && len(list) > 0 && list[len(list)-1] != 0 {
			t.Errorf("the list is cut: %q", list)
		}
	})
}

// Only an entry's cached times, and the checksum, may change unseen.
func FuzzAChangedIndex(f *testing.F) {
	f.Add(uint8(indexHeaderSize+entryModeAt), uint8(1), true)
	f.Fuzz(func(t *testing.T, at, flipped uint8, compressed bool) {
		index := indexWith(1, "")
		const pathAt = indexHeaderSize + entryStatSize + 22
		if compressed {
			index = slices.Concat(index[:pathAt], []byte{0}, index[pathAt:])
			index[7] = 4
		}
		was, ok := stagedFiles(index)
		place := int(at) % (len(index) - 20)
		index[place] ^= flipped
		inEntry := place - indexHeaderSize
		isState := inEntry >= entryStatSize || inEntry >= entryModeAt && inEntry < entryModeAt+4 || inEntry >= -4 && inEntry < 0
		if is, parsed := stagedFiles(index); !ok || parsed && flipped != 0 && isState == bytes.Equal(was, is) {
			t.Errorf("with byte %d changed, %q became %q", place, was, is)
		}
	})
}
