package state

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/parallax/parallax/session/workspace"
)

// TestMain lets the test binary be the create and the drop command. Its databases are files in the folder db.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "create" && os.Args[1] != "drop" {
		m.Run()
		return
	}
	database := filepath.Join("db", os.Args[2])
	var err error
	switch {
	case exists("broken"), exists("broken-" + os.Args[1]):
		err = errors.New("the database is down for " + os.Getenv("DATABASE_URL"))
	case os.Args[1] == "drop":
		err = os.Remove(database)
	case exists(database):
		err = errors.New("it exists")
	default:
		rows, _ := os.ReadFile(filepath.Join("db", cmp.Or(os.Args[3], "seed")))
		err = os.WriteFile(database, rows, 0o600)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type project struct {
	t         *testing.T
	dir, home string
	ws        *workspace.Workspace
}

func newProject(t *testing.T) *project {
	p := &project{t: t, dir: t.TempDir(), home: t.TempDir()}
	write(t, p.dir, "db/seed", "0")
	write(t, p.dir, "repo/file", "0")
	write(t, p.dir, "parallax.yaml", `
state:
  seed: {repo: ./repo}
  create: ["${self}", create, "${state_id}", "${state_from}"]
  drop: ["${self}", drop, "${state_id}"]
servers:
  s: {command: s, args: ["${state}"]}
`)
	var err error
	p.ws, err = workspace.Load(filepath.Join(p.dir, "parallax.yaml"))
	check(t, err)
	return p
}

func (p *project) copies() *Copies { return New(p.home, func() *workspace.Workspace { return p.ws }) }

// value is what a handle's file and database both hold.
func (p *project) value(h *Handle) string {
	p.t.Helper()
	check(p.t, h.Ready(p.t.Context()))
	file, row := read(p.t, string(h.Location()), "repo/file"), read(p.t, p.dir, "db/"+h.Location().ID())
	if file != row {
		p.t.Fatalf("the file holds %q, and the database %q", file, row)
	}
	return file
}

func (p *project) set(h *Handle, value string) {
	p.t.Helper()
	check(p.t, h.Isolate(p.t.Context()))
	write(p.t, string(h.Location()), "repo/file", value)
	write(p.t, p.dir, "db/"+h.Location().ID(), value)
}

// wantLeft counts the temporary copies' files, and the databases beside the seed.
func (p *project) wantLeft(files, databases int) {
	p.t.Helper()
	inHome, _ := filepath.Glob(filepath.Join(p.home, "copies", "*", "*"))
	inDatabase, _ := filepath.Glob(filepath.Join(p.dir, "db", "parallax_*"))
	if len(inHome) != files || len(inDatabase) != databases {
		p.t.Errorf("want %d files and %d databases, got %v and %v", files, databases, inHome, inDatabase)
	}
}

func TestEveryHandleKeepsItsOwnValue(t *testing.T) {
	t.Parallel()
	p, random := newProject(t), rand.New(rand.NewPCG(1, 2))
	lanes := []*Handle{p.copies().OnMain(func() {})}
	want := map[*Handle]string{lanes[0]: "0"}
	for step := range 60 {
		i := random.IntN(len(lanes))
		switch lane := lanes[i]; random.IntN(5) {
		case 0:
			fork := lane.Share(func() {})
			lanes, want[fork] = append(lanes, fork), want[lane]
		case 1:
			want[lane.Share(nil)] = want[lane]
		case 2:
			if len(lanes) > 1 {
				check(t, lane.Release())
				delete(want, lane)
				if lanes = without(lanes, lane); i == 0 {
					check(t, lanes[0].Adopt(t.Context()))
				}
			}
		default:
			want[lane] = strconv.Itoa(step)
			p.set(lane, want[lane])
		}
		for h, value := range want {
			if got := p.value(h); got != value {
				t.Fatalf("after step %d a handle holds %s, and should hold %s", step, got, value)
			}
		}
		if lanes[0].Location() != Main(p.home, p.ws) {
			t.Fatalf("after step %d the first lane is not on the main copy", step)
		}
	}
	for h := range want {
		check(t, h.Release())
	}
	p.wantLeft(0, 1)
	if seeds := read(t, p.dir, "repo/file") + read(t, p.dir, "db/seed"); seeds != "00" {
		t.Errorf("the originals hold %q", seeds)
	}
}

func TestTheMainCopyIsSeededOnceAndAgainByReset(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	first := p.copies().OnMain(func() {})
	p.set(first, "1")
	if got := p.value(p.copies().OnMain(func() {})) + p.value(p.copies().FromSeed(func() {})); got != "10" {
		t.Errorf("a later session and a trial hold %q", got)
	}

	repo := filepath.Join(string(first.Location()), "repo")
	check(t, os.RemoveAll(repo))
	check(t, Prepare(t.Context(), p.home, p.ws))
	if exists(repo) {
		t.Error("what a server removed was seeded again")
	}
	_, err := Reset(t.Context(), p.home, p.ws)
	check(t, err)
	if got := p.value(first); got != "0" {
		t.Errorf("after a reset the state holds %q", got)
	}
}

func TestSweepRemovesOnlyWhatNoProcessHolds(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	alive, killed := p.copies().FromSeed(func() {}), p.copies().FromSeed(func() {})
	p.set(alive, "1")
	p.set(killed, "2")
	check(t, killed.replica.Load().claim.lock.Close())

	write(t, p.dir, "broken", "")
	if err := Sweep(p.home, p.ws); err == nil || !strings.Contains(err.Error(), "the database is down") {
		t.Errorf("a failed drop gave %v", err)
	}
	p.wantLeft(6, 2)

	check(t, os.Remove(filepath.Join(p.dir, "broken")))
	check(t, Sweep(p.home, p.ws))
	p.wantLeft(3, 1)
	if got := p.value(alive); got != "1" {
		t.Errorf("the copy in use holds %q", got)
	}
}

func TestSweepRunsNoOtherWorkspacesDrop(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	withDatabase := p.copies().FromSeed(func() {})
	p.set(withDatabase, "1")
	onlyFolder := New(p.home, func() *workspace.Workspace { return &workspace.Workspace{ID: "plain"} }).FromSeed(func() {})
	check(t, onlyFolder.Ready(t.Context()))
	check(t, errors.Join(withDatabase.replica.Load().claim.lock.Close(), onlyFolder.replica.Load().claim.lock.Close()))

	check(t, Sweep(p.home, &workspace.Workspace{ID: "third"}))
	if exists(string(onlyFolder.Location())) {
		t.Error("the copy that is only a folder is still there")
	}
	p.wantLeft(3, 1)
}

func TestAFailedCreateLeavesNothingAndIsTriedAgain(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	trial := p.copies().FromSeed(func() {})
	write(t, p.dir, "broken", "")
	if err := trial.Ready(t.Context()); err == nil || !strings.Contains(err.Error(), "the database is down") {
		t.Errorf("got %v", err)
	}
	p.wantLeft(0, 0)
	check(t, os.Remove(filepath.Join(p.dir, "broken")))
	if got := p.value(trial); got != "0" {
		t.Errorf("got %q", got)
	}
}

func TestAKeptStateSurvivesAFailureToAdoptIt(t *testing.T) {
	t.Parallel()
	for _, fault := range []string{"broken-create", "broken-drop"} {
		p := newProject(t)
		first := p.copies().OnMain(func() {})
		kept := first.Share(func() {})
		p.set(kept, "1")
		check(t, first.Release())

		write(t, p.dir, fault, "")
		if err := kept.Adopt(t.Context()); err == nil {
			t.Fatalf("%s: the state was adopted", fault)
		}
		check(t, os.Remove(filepath.Join(p.dir, fault)))
		check(t, errors.Join(kept.Release(), Sweep(p.home, p.ws)))

		if got := p.value(p.copies().OnMain(func() {})); got != "1" {
			t.Errorf("%s: the next session holds %q", fault, got)
		}
		check(t, Sweep(p.home, p.ws))
		p.wantLeft(0, 1)
	}
}

func TestAFailedCreateQuotesNoInheritedSecret(t *testing.T) {
	t.Setenv("DATABASE_URL", "postgresql://app:otter-compass-4@localhost/shop")
	p := newProject(t)
	write(t, p.dir, "broken", "")
	if err := Prepare(t.Context(), p.home, p.ws); err == nil || !strings.Contains(err.Error(), "app:[redacted]@localhost") {
		t.Errorf("got %v", err)
	}
}

func TestASeededDatabaseBringsItsLogAndJournal(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.ws.State.Seed["copy.db"] = filepath.Join(p.dir, "shop.db")
	suffixes := []string{"", "-wal", "-journal"}
	for _, suffix := range suffixes {
		write(t, p.dir, "shop.db"+suffix, suffix)
	}
	check(t, Prepare(t.Context(), p.home, p.ws))
	for _, suffix := range suffixes {
		if got := read(t, string(Main(p.home, p.ws)), "copy.db"+suffix); got != suffix {
			t.Errorf("copy.db%s holds %q", suffix, got)
		}
	}
}

func write(t testing.TB, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
}

func read(t testing.TB, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	check(t, err)
	return string(text)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
