package witness_test

import (
	"testing"

	"github.com/parallax/parallax/mcpconn/internal/witness"
)

// Whatever a server writes into a repository's records, a change is seen and is put into words.
func FuzzGitRecords(f *testing.F) {
	records := []string{"HEAD", "packed-refs", "refs/heads/main", "logs/refs/heads/main", "objects/info/alternates", "commondir"}
	f.Add(uint8(0), "ref: refs/heads/main\n", "abcd\n")
	f.Add(uint8(1), "# pack-refs with: peeled\n01 refs/tags/v1\n^02\n", "abcd refs/heads/next\n")
	f.Add(uint8(2), "0123\n", "abcd\n")
	f.Add(uint8(3), "", "0 abcd A <a@example.com> 1 +0000\tcommit: First\n")
	f.Add(uint8(4), "../one", "../two")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, which uint8, was, is string) {
		for _, name := range records {
			write(t, dir, ".git/"+name, "")
		}
		write(t, dir, ".git/objects/ab/cd", "")
		record := ".git/" + records[int(which)%len(records)]
		write(t, dir, record, was)
		w := watch(t, dir)
		before := w.last
		write(t, dir, record, is)
		summary, _ := witness.Compare("state", before, w.read())
		if changed := was != is; changed != (summary != "") || changed != (before.Digest() != w.last.Digest()) {
			t.Errorf("the summary is %q, and the digests are %s and %s", summary, before.Digest(), w.last.Digest())
		}
	})
}
