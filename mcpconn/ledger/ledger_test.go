package ledger

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn/policy"
)

func open(t testing.TB, path string) *Ledger {
	t.Helper()
	l, err := Open(path)
	must(t, err)
	t.Cleanup(func() { l.Close() })
	return l
}

func fresh(t testing.TB) *Ledger { return open(t, filepath.Join(t.TempDir(), "ledger.db")) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func allowed(id string) Record {
	return Record{Action: Allowed, Scope: "s", ID: id, Role: "writer", Agent: "clerk", Server: "shop", Method: "tools/call",
		Tool: "reserve", Operation: "op", Decision: policy.Decision{Allowed: true}}
}

func fill(t testing.TB, l *Ledger, n int) {
	for i := range n {
		_, err := l.Append(allowed(fmt.Sprint(i)))
		must(t, err)
	}
}

func admit(t *testing.T, l *Ledger, id string) Record {
	r, err := l.Admit(Attempt{Record: allowed(id), Keyed: true, Made: time.Now()})
	if err != nil {
		t.Error(err)
	}
	return r
}

func TestVerify(t *testing.T) {
	t.Parallel()
	for tamper, want := range map[string]string{
		"SELECT 1": "",
		"UPDATE audit SET record = replace(record, 'writer', 'reader') WHERE seq = 2": "record 2 was edited",
		"UPDATE audit SET hash = 'x' WHERE seq = 3":                                   "record 3 was edited",
		"DELETE FROM audit WHERE seq = 1":                                             "record 1 was removed",
		"DELETE FROM audit WHERE seq = 3":                                             "record 3 was removed",
		"DELETE FROM audit":                                                           "record 1 was removed",
	} {
		l := fresh(t)
		fill(t, l, 3)
		_, err := l.db.Exec(tamper)
		must(t, err)
		// The second round shows that a later record does not heal the break.
		for range 2 {
			if proof, err := l.Verify(""); err != nil || proof.Fault != want {
				t.Errorf("%s: got %+v and %v, want %q", tamper, proof, err, want)
			}
			fill(t, open(t, l.Path()), 1)
		}
	}
}

func TestAnchorFindsARewrittenChain(t *testing.T) {
	t.Parallel()
	l := fresh(t)
	fill(t, l, 3)
	before, err := l.Verify("")
	must(t, err)
	fill(t, l, 1)
	if proof, err := l.Verify(before.Head); err != nil || proof.Fault != "" {
		t.Errorf("a chain that only grew: got %+v and %v", proof, err)
	}
	_, err = l.db.Exec("DELETE FROM audit WHERE seq > 2; UPDATE sqlite_sequence SET seq = 2")
	must(t, err)
	if proof, err := l.Verify(before.Head); err != nil || !strings.Contains(proof.Fault, "cut short") {
		t.Errorf("got %+v and %v", proof, err)
	}
}

func TestWritersShareOneChainAndOneKey(t *testing.T) {
	t.Parallel()
	const writers, each = 4, page / 3
	l := fresh(t)
	var wg sync.WaitGroup
	for range writers {
		other := open(t, l.Path())
		wg.Go(func() {
			admit(t, other, "key")
			for range each {
				if _, err := other.Append(allowed("read")); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	if proof, err := l.Verify(""); err != nil || proof.Fault != "" || proof.Records != writers*(each+1) {
		t.Errorf("got %+v and %v", proof, err)
	}
	if sent, err := l.Last(Filter{ID: "key", Action: Allowed}, 0); err != nil || len(sent) != 1 {
		t.Errorf("the key was admitted %d times: %v", len(sent), err)
	}
}

func TestFollow(t *testing.T) {
	t.Parallel()
	l := fresh(t)
	fill(t, l, 3)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var seen []string
	must(t, l.Follow(ctx, Filter{Scope: "s", After: 2}, func(r Record) {
		if seen = append(seen, fmt.Sprint(r.Seq, " ", r.Action)); r.Action == Halted {
			stop()
			return
		}
		other := open(t, l.Path())
		must(t, other.Revoke("another", "writer"))
		must(t, other.Halt())
	}))
	if got := strings.Join(seen, ", "); got != "3 allowed, 5 halted" {
		t.Errorf("saw %s", got)
	}
}

func TestDeadGateLeavesItsCallUnsettled(t *testing.T) {
	t.Parallel()
	l := fresh(t)
	admit(t, l, "1")
	if got := admit(t, l, "2"); got.Action != Allowed {
		t.Errorf("a call in flight holds the tool: %+v", got)
	}
	dead := exec.Command(os.Args[0], "-test.run=^$")
	must(t, dead.Run())
	_, err := l.db.Exec("UPDATE requests SET pid = ? WHERE id = '1'", dead.Process.Pid)
	must(t, err)
	if got := admit(t, l, "3"); got.Action != Held || got.Cause != policy.Unsettled {
		t.Errorf("got %+v", got)
	}
	must(t, l.Settle("s", "1"))
	must(t, l.MarkLost("s", "shop", "reserve", "1"))
	if got := admit(t, l, "3"); got.Action != Allowed {
		t.Errorf("once settled: got %+v", got)
	}
}

func TestCallGivenUpNeverRuns(t *testing.T) {
	t.Parallel()
	l := fresh(t)
	must(t, l.Settle("s", "settled"))
	must(t, l.MarkLost("s", "shop", "reserve", "lost"))
	for _, id := range []string{"settled", "lost"} {
		got := admit(t, l, id)
		if r, _, err := l.Lookup("s", id); got.Cause != policy.Stale || r.Forwarded || err != nil {
			t.Errorf("%s: got %+v, %+v and %v", id, got, r, err)
		}
	}
}

func TestDigestsDifferBetweenLedgers(t *testing.T) {
	t.Parallel()
	l, value := fresh(t), []byte(`"C-1042"`)
	if l.Digest(value) != open(t, l.Path()).Digest(value) || l.Digest(value) == fresh(t).Digest(value) {
		t.Error("a digest does not depend on its ledger's key alone")
	}
}

func BenchmarkAppend(b *testing.B) {
	l := fresh(b)
	for b.Loop() {
		fill(b, l, 1)
	}
}
