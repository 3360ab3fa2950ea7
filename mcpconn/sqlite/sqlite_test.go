package sqlite_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/parallax/parallax/mcpconn/sqlite"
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
	db, err := sqlite.Open(filepath.Join(t.TempDir(), "test.db"), formats)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	err = db.Sync(true, func() error {
		_, err := db.Exec(`PRAGMA max_page_count = 4; INSERT INTO t (a) VALUES (zeroblob(1000000))`)
		return err
	})
	if !strings.Contains(fmt.Sprint(err), "free some disk space") {
		t.Errorf("got %v", err)
	}
}
