package book

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

type note struct {
	ID string `json:"id"`
}

func (n note) Key() string { return n.ID }

func write(b Book[note]) (id string, err error) {
	err = b.Update(context.Background(), func(p *Page[note]) error {
		id = p.NextID("N")
		p.Records = append(p.Records, note{id})
		return nil
	})
	return id, err
}

// TestMain makes the test binary a writer that prints each id it was given, until it is killed.
func TestMain(m *testing.M) {
	path := os.Getenv("BOOK_WRITER")
	if path == "" {
		os.Exit(m.Run())
	}
	for {
		id, err := write(Book[note]{path})
		if err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		fmt.Println(id)
	}
}

func TestWritersKilledAtAnyPointLoseNothing(t *testing.T) {
	t.Parallel()
	b := Book[note]{filepath.Join(t.TempDir(), "notes.json")}
	const writers, each = 4, 10
	given := make(chan []string)
	for range writers {
		cmd := exec.CommandContext(t.Context(), os.Args[0])
		cmd.Env = append(os.Environ(), "BOOK_WRITER="+b.Path)
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		go func() {
			var ids []string
			for lines := bufio.NewScanner(out); lines.Scan(); {
				if ids = append(ids, lines.Text()); len(ids) == each {
					_ = cmd.Process.Kill()
				}
			}
			_ = cmd.Wait()
			given <- ids
		}()
	}
	var ids []string
	for range writers {
		ids = append(ids, <-given...)
	}

	last, err := write(b)
	if err != nil {
		t.Fatal(err)
	}
	page, err := b.Read()
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, id := range append(ids, last) {
		if seen[id] || page.Index(id) < 0 {
			t.Errorf("%q was given out twice, or is lost", id)
		}
		seen[id] = true
	}
	if info, _ := os.Stat(b.Path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file's mode is %v", info.Mode())
	}
}

func TestFilesAsFound(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"\uFEFF{\"version\":1,\r\n\"issued\":{\"N\":7}}": "N-008",
		`{"version":1,"records":[{"id":"n-041"}]}`:       "N-042",
		``:                                       "damaged",
		`null`:                                   "names no version",
		`[{"id":"N-001"}]`:                       "damaged",
		`{"version":1,"records":[{"id":"N-00`:    "damaged",
		`{"version":1,"records":[{"id":"x"}]}`:   `the id "x"`,
		`{"version":1,"issued":{"N":-4}}`:        "damaged",
		`{"version":1,"mine":true}`:              "mine",
		`{"version":2,"records":"another form"}`: "upgrade parallax",
		strings.Repeat(" ", maxBytes+1):          "at most 32 MiB",
	} {
		b := Book[note]{filepath.Join(t.TempDir(), "notes.json")}
		if err := os.WriteFile(b.Path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := write(b)
		if err != nil {
			got = err.Error()
			if after, _ := os.ReadFile(b.Path); string(after) != content {
				t.Errorf("%.40q was overwritten", content)
			}
		}
		if !strings.Contains(got, want) {
			t.Errorf("%.40q: got %q, want %q", content, got, want)
		}
	}
}
