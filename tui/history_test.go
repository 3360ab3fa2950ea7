package tui

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/model/offline"
	"github.com/parallax/parallax/session/store"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
	"github.com/parallax/parallax/tui/internal/feature/viewing"
	"github.com/parallax/parallax/tui/internal/workbench"
	"github.com/parallax/parallax/tui/present"
)

// stored writes a session of that many turns, and gives the options that resume it.
func stored(t testing.TB, turns int) session.Options {
	t.Helper()
	home := t.TempDir()
	ws, loadErr := workspace.Load("orbit")
	db, err := session.OpenStore(home)
	if err = errors.Join(loadErr, err); err != nil {
		t.Fatal(err)
	}
	log, err := db.Create(store.Summary{Workspace: ws.Name, Source: ws.Name, Scope: ws.ID})
	if err != nil {
		t.Fatal(err)
	}
	r := newRecord("ticket")
	for turn := 1; turn <= turns; turn++ {
		r.turn(1, turn, "writer")
	}
	for _, e := range r.events {
		e.Session, e.Time = log.ID(), time.Now()
		err = errors.Join(err, log.Append(e, false))
	}
	if err = errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	return session.Options{Home: home, Workspace: ws, Resume: log.ID(), Models: func(string) (model.Model, error) { return offline.New(), nil }}
}

func reopen(t testing.TB, options session.Options) driver {
	t.Helper()
	feed := NewFeed()
	options.Observe = feed.Add
	s, err := session.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	return drive(t, Options{Session: s, Feed: feed}, 120, 36)
}

func TestAResumeReadsBackOnlyAsFarAsTheUserScrolls(t *testing.T) {
	t.Parallel()
	const turns = 200
	d := reopen(t, stored(t, turns))
	defer d.wb.Session().Close()
	if first, _ := d.wb.Board().Range(); first < turns-workbench.Page/7-1 {
		t.Errorf("turn %d was read at once", first)
	}
	d.press("tab", "up") // The last row says that the policy is not the recorded one.
	for turn := turns; turn > 0; turn-- {
		d.want(fmt.Sprintf("▌   tickets.json changed: + T-%03d", turn))
		d.press("up", "up")
	}
}

func TestAPageAndTheWholeSessionMayBeReadAtOnce(t *testing.T) {
	t.Parallel()
	d := reopen(t, stored(t, 200))
	defer d.wb.Session().Close()
	d.wb.Layout().Chat.Show(0, 0)
	page, whole := d.wb.PageBack(), d.wb.WithHistory(nil)
	d.send(page())
	d.send(whole())
	d.wantNo("Reading the session")
	for turn := 1; turn <= 200; turn++ {
		if rows := d.wb.Board().Turns(turn)[0].Rows; len(rows) != 3 {
			t.Fatalf("turn %d has %d rows, want 3", turn, len(rows))
		}
	}
}

func TestReadingALongSessionKeepsKeysFromThePanesAndCanBeStopped(t *testing.T) {
	t.Parallel()
	d := reopen(t, stored(t, 640))
	defer d.wb.Session().Close()
	d.press("tab")
	_, first := d.Update(tea.KeyPressMsg{Code: 'f', Text: "f"})
	d.press("t")
	d.want("Reading the session", "0% of")
	d.press("esc")
	d.Update(first())
	if from, _ := d.wb.Board().Range(); from == 1 || d.wb.TopDialog() != nil {
		t.Errorf("after esc it has read back to turn %d, and shows:\n%s", from, d.screen())
	}
	d.press("f")
	d.want("Filter the trace", "Keeps 1,281 of 1,281 steps.")
}

// BenchmarkResume opens a stored session, takes one key, and draws the frame.
func BenchmarkResume(b *testing.B) {
	for _, events := range []int{100, 1000, 100_000} {
		b.Run(fmt.Sprint(events, " events"), func(b *testing.B) {
			options := stored(b, events/7)
			for b.Loop() {
				d := reopen(b, options)
				d.Update(tea.KeyPressMsg{Code: tea.KeyPgUp})
				d.View()
				if err := d.wb.Session().Close(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestASearchOfALongSessionLoadsOnlyItsRecentPart(t *testing.T) {
	t.Parallel()
	d := reopen(t, stored(t, 2500))
	defer d.wb.Session().Close()
	d.send(workbench.Executing("/search T-2400"))
	d.want("Match 1 of 1, in turn 2400", "Created T-2400")
	d.send(workbench.Executing("/search"))
	d.press("T-007")
	d.want("Created **T-007**", "turn 7")
	if d.wb.Unread() == 0 {
		t.Error("the whole session was loaded")
	}

	events, err := d.wb.Session().Journal().Turn(1, 7)
	if err != nil {
		t.Fatal(err)
	}
	watch(t, events, 120, 36).want("as designed", "Created T-007", "tickets.json changed: + T-007")
}

func TestAFilterReadsBackOnlyUntilItHasEnough(t *testing.T) {
	t.Parallel()
	d := reopen(t, stored(t, 1800))
	defer d.wb.Session().Close()
	d.send(workbench.Executing("/filter outcome:allowed"))
	d.press("g")
	unread := d.wb.Unread()
	if unread == 0 {
		t.Fatal("the whole session was loaded")
	}
	d.send(workbench.Executing("/filter tool:create_*"))
	d.want("not counting the session's first " + trace.Count(unread, "event"))

	d.send(workbench.Executing("/filter T-007"))
	d.want("Keeps 1 of 3,601 steps.", "+ T-007")
}

func TestTheTopOfALongSessionOpensAsAReplay(t *testing.T) {
	t.Parallel()
	d := reopen(t, stored(t, 1500))
	defer d.wb.Session().Close()
	var shown present.Recording
	viewer := func(r present.Recording) workbench.Action {
		shown = r
		return nil
	}
	commands, unread := viewing.Navigation(viewer).Commands, d.wb.Unread()
	top := commands[slices.IndexFunc(commands, func(c workbench.Command) bool { return c.Name == "top" })]
	d.send(top.Run(d.wb, "")())
	if d.wb.Unread() != unread {
		t.Error("the session was loaded")
	}
	replay := watch(t, nil, 120, 36, present.Replay(shown))
	replay.send(workbench.Action((*workbench.Workbench).Start))
	replay.want("Created T-001", "tickets.json changed: + T-001", "the session's first turns")
}

// BenchmarkLongSession resumes a stored session, and runs one command that looks back through it.
// The last filter keeps one step of the first turn, and so loads all of it.
func BenchmarkLongSession(b *testing.B) {
	for _, events := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			options := stored(b, events/7)
			for _, command := range []string{"top", "filter outcome:allowed", "filter T-001"} {
				b.Run(command, func(b *testing.B) {
					for b.Loop() {
						d := reopen(b, options)
						d.send(workbench.Executing(command))
						d.View()
						b.ReportMetric(float64(d.wb.Session().Journal().Len()-d.wb.Unread()), "events-held")
						if err := d.wb.Session().Close(); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		})
	}
}
