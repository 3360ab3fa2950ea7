//go:build linux

package state

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/parallax/parallax/mcpconn/sys/soak"
	"github.com/parallax/parallax/session/workspace"
)

// ballast is how many further files the state holds, so that a kill can land among them.
const ballast = 60

// changes are the ways in which a process copies or replaces the state. Each leads from one value of the main copy to another.
var changes = []struct {
	name string
	make func(p *project, first *Handle, fresh string)
	to   func(was, fresh string) string
}{
	{"fork", func(p *project, first *Handle, fresh string) {
		lane := first.Share(func() {})
		p.set(lane, fresh)
		check(p.t, lane.Release())
	}, func(was, _ string) string { return was }},
	{"keep", func(p *project, first *Handle, fresh string) {
		lane := first.Share(func() {})
		p.set(lane, fresh)
		check(p.t, errors.Join(first.Release(), lane.Adopt(p.t.Context())))
	}, func(_, fresh string) string { return fresh }},
	{"reset", func(p *project, _ *Handle, _ string) {
		_, err := Reset(p.t.Context(), p.home, p.ws)
		check(p.t, err)
	}, func(_, _ string) string { return "0" }},
}

func TestAKillDuringACopyLeavesTheStateWhole(t *testing.T) {
	if args, ok := soak.InChild(); ok {
		changeState(t, args[0], args[1], args[2])
		return
	}
	t.Parallel()
	p, random := newProject(t), rand.New(rand.NewPCG(2027, 3))
	for i := range ballast {
		write(t, p.dir, fmt.Sprintf("repo/ballast/%d/%d", i%6, i), "0")
	}
	value, cutShort := p.value(p.copies().OnMain(func() {})), map[string]int{}
	// lasts holds the longest that each change has taken. The first of each kind runs to its end.
	lasts := map[string]time.Duration{}
	for round := range soak.Size(12, 1000) {
		change := changes[round%len(changes)]
		patience := time.Minute
		if last, ok := lasts[change.name]; ok {
			patience = time.Duration(random.Int64N(int64(last * 5 / 4)))
		}
		want := []string{change.to(value, strconv.Itoa(round))}
		if took, finished := p.killAfter(patience, round); finished {
			lasts[change.name] = max(lasts[change.name], took)
		} else {
			want = append(want, value)
			cutShort[change.name]++
		}

		check(t, Sweep(p.home, p.ws))
		value = p.value(p.copies().OnMain(func() {}))
		// A kept copy stays until it has become the main one. A process that the child had just forked holds its locks for a moment.
		soak.Await(t, "the copies to go", func() bool {
			check(t, Sweep(p.home, p.ws))
			left, _ := filepath.Glob(filepath.Join(p.home, "copies", "*", "*"))
			return len(left) == 0
		})
		files, _ := filepath.Glob(filepath.Join(string(Main(p.home, p.ws)), "repo/ballast/*/*"))
		p.wantLeft(0, 1)
		if t.Failed() || !slices.Contains(want, value) || len(files) != ballast {
			t.Fatalf("round %d, %s: the state holds %q and %d files, want one of %q and %d", round, change.name, value, len(files), want, ballast)
		}
	}
	t.Log("cut short:", cutShort)
}

// killAfter has a child make a round's change, and kills it unless it finishes in time.
func (p *project) killAfter(patience time.Duration, round int) (took time.Duration, finished bool) {
	child := soak.Child(p.t, p.dir, p.home, strconv.Itoa(round))
	child.Dir = p.dir
	out, err := child.StdoutPipe()
	check(p.t, errors.Join(err, child.Start()))
	lines := bufio.NewScanner(out)
	if !lines.Scan() || lines.Text() != "begun" {
		p.t.Fatalf("the child said %q", lines.Text())
	}
	begun := time.Now()
	defer time.AfterFunc(patience, func() { _ = child.Process.Kill() }).Stop() // It may have ended.
	finished, took = lines.Scan(), time.Since(begun)
	if finished && lines.Text() != "finished" {
		lines.Scan()
		p.t.Fatalf("round %d: the child failed: %s", round, lines.Text())
	}
	_ = child.Wait() // It was meant to die.
	soak.AwaitProcessesIn(p.t, p.dir, 0)
	return took, finished
}

func changeState(t *testing.T, dir, home, round string) {
	ws, errLoad := workspace.Load(filepath.Join(dir, "parallax.yaml"))
	n, errRound := strconv.Atoi(round)
	check(t, errors.Join(errLoad, errRound))
	p := &project{t, dir, home, ws}
	first := p.copies().OnMain(func() {})
	fmt.Println("begun")
	changes[n%len(changes)].make(p, first, round)
	fmt.Println("finished")
}
