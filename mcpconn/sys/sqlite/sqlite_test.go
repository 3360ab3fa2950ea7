package sqlite_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/parallax/parallax/mcpconn/sys/sqlite"
)

var formats = []string{`CREATE TABLE t (a); INSERT INTO t VALUES (1)`, `ALTER TABLE t ADD b DEFAULT 2`}

func TestOpenersThatStartTogetherMigrateOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a folder #1 é%20", "test.db")
	for version := range formats {
		var openers sync.WaitGroup
		for range 8 {
			openers.Go(func() {
				db, err := sqlite.Open(path, formats[:version+1])
				if err != nil {
					t.Error(err)
					return
				}
				defer db.Close()
				var rows int
				if err := db.QueryRow(`SELECT count(*) FROM t`).Scan(&rows); err != nil || rows != 1 {
					t.Errorf("got %d rows, %v", rows, err)
				}
			})
		}
		openers.Wait()
	}
	if info, err := os.Stat(path); err != nil || info.Size() == 0 || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
	if _, err := sqlite.Open(path, formats[:1]); !strings.Contains(fmt.Sprint(err), "has format 2, and this Parallax reads up to 1; upgrade") {
		t.Errorf("opening a newer file gives %v", err)
	}
}

func TestADamagedFileIsLeftAlone(t *testing.T) {
	path, rubbish := filepath.Join(t.TempDir(), "test.db"), strings.Repeat("not a database ", 100)
	if err := os.WriteFile(path, []byte(rubbish), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := sqlite.Open(path, formats); !strings.Contains(fmt.Sprint(err), "it is damaged") {
		t.Errorf("got %v", err)
	}
	if after, _ := os.ReadFile(path); string(after) != rubbish {
		t.Error("the file was changed")
	}
}

func TestAFullDiskNamesTheNextStep(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "test.db"))
	err := db.Sync(true, func() error {
		_, err := db.Exec(`PRAGMA max_page_count = 4; INSERT INTO t (a) VALUES (zeroblob(1000000))`)
		return err
	})
	if !strings.Contains(fmt.Sprint(err), "free some disk space") {
		t.Errorf("got %v", err)
	}
}

func open(t testing.TB, path string) *sqlite.DB {
	t.Helper()
	db, err := sqlite.Open(path, formats)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func TestEachDurableWriteIsSynced(t *testing.T) {
	const normal, full = 1, 2
	db := open(t, filepath.Join(t.TempDir(), "test.db"))
	for _, want := range []int{full, normal, full, normal} {
		var got int
		err := db.Write(want == full, func(tx *sql.Tx) error { return tx.QueryRow("PRAGMA synchronous").Scan(&got) })
		if err != nil || got != want {
			t.Errorf("synchronous is %d, want %d: %v", got, want, err)
		}
	}
}

func TestStatementsCanBeRunAgainAndCloseWithTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	db := open(t, path)
	for i := range 600 {
		var got int
		if err := db.QueryRow(fmt.Sprintf("SELECT ? + %d FROM t", i/2), i).Scan(&got); err != nil || got != i+i/2 {
			t.Fatalf("statement %d gives %d: %v", i, got, err)
		}
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(path + "-wal"); err == nil {
		t.Error("the WAL outlived the last connection")
	}
}

func TestTheWALShrinksAfterALargeWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	db := open(t, path)
	for _, size := range []int{9 << 20, 1} {
		if _, err := db.Exec("INSERT INTO t (a) VALUES (zeroblob(?))", size); err != nil {
			t.Fatal(err)
		}
	}
	if info, err := os.Stat(path + "-wal"); err != nil || info.Size() > 8<<20 {
		t.Errorf("the WAL is %v, %v", info, err)
	}
}

func TestStatementsCanBeRunAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	db := open(t, path)
	for range 2 {
		for n := range 200 { // more than are kept compiled
			var sum int
			if err := db.QueryRow(fmt.Sprintf(`SELECT a + %d + ? FROM t`, n), n).Scan(&sum); err != nil || sum != 1+2*n {
				t.Fatalf("query %d gives %d, %v", n, sum, err)
			}
		}
		for durable, want := range map[bool]int{false: 1, true: 2} {
			var level int
			err := db.Sync(durable, func() error { return db.QueryRow(`PRAGMA synchronous`).Scan(&level) })
			if err != nil || level != want {
				t.Errorf("durable %v: synchronous is %d, %v", durable, level, err)
			}
		}
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(path + "-wal"); err == nil {
		t.Error("the log remains, so the file was not closed")
	}
}
