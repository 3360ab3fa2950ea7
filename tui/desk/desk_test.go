package desk_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/dialog"
)

// finish runs a piece of work and all that follows from it, as Bubble Tea would.
func finish(d *desk.Desk, cmd tea.Cmd) {
	for cmd != nil {
		cmd = d.Run(cmd().(desk.Action))
	}
}

func TestTurnsRunInOrderAndAnErrorIsShown(t *testing.T) {
	d := desk.New(t.Context(), nil, nil)
	var ran []int
	turn := func(n int, err error) tea.Cmd {
		return d.Turn(func(context.Context) (desk.Action, error) {
			ran = append(ran, n)
			return nil, err
		})
	}
	first := turn(1, errors.New("no key"))
	if turn(2, nil) != nil || turn(3, nil) != nil || d.Waiting() != 2 {
		t.Fatal("a turn began while another ran")
	}
	finish(d, first)
	if !slices.Equal(ran, []int{1, 2, 3}) || d.Busy() || d.Note != (desk.Note{Text: "no key", Failed: true}) {
		t.Errorf("ran %v, busy %v, note %v", ran, d.Busy(), d.Note)
	}
}

func TestCancelEndsTheTurnAndDropsThoseBehindIt(t *testing.T) {
	d := desk.New(t.Context(), nil, nil)
	first := d.Turn(func(ctx context.Context) (desk.Action, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	d.WhenIdle(desk.Saying("the next one ran"))
	d.Cancel()
	if finish(d, first); d.Busy() || d.Note.Text != "" {
		t.Errorf("busy %v, note %v", d.Busy(), d.Note)
	}
}

func TestAQuestionIgnoresKeysInFlightAndStartsOnNo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := desk.New(t.Context(), nil, nil)
		ask := func(name string) {
			d.Ask(&dialog.Confirm{No: dialog.Button{Run: desk.Saying(name + " no")}, Yes: dialog.Button{Run: desk.Saying(name + " yes")}})
		}
		press := func(after time.Duration, want string, keys ...rune) {
			t.Helper()
			d.Note = desk.Note{}
			time.Sleep(after)
			for _, key := range keys {
				d.Tell(tea.KeyPressMsg{Code: key})
			}
			if d.Note.Text != want {
				t.Fatalf("got %q, want %q", d.Note.Text, want)
			}
		}
		ask("first")
		ask("second")
		for range 20 { // Someone types on, for far longer than one pause.
			press(desk.Pause/2, "", tea.KeyRight, tea.KeyEnter)
		}
		press(desk.Pause, "second yes", tea.KeyRight, tea.KeyEnter)
		press(0, "", tea.KeyRight, tea.KeyEnter) // Nor does a doubled answer reach the question underneath.
		press(desk.Pause, "first no", 'y', tea.KeyEnter)
	})
}

func TestWhatIsOwedOutlastsACancel(t *testing.T) {
	d := desk.New(t.Context(), nil, nil)
	first := d.Turn(func(ctx context.Context) (desk.Action, error) { return nil, ctx.Err() })
	d.AfterTurn(desk.Saying("reloaded"))
	if d.Cancel(); d.Note.Text != "" {
		t.Fatal("it ran during the turn")
	}
	if finish(d, first); d.Note.Text != "reloaded" {
		t.Errorf("the note is %v", d.Note)
	}
}

func TestSettleWaitsForWorkToClearUpButNotForEver(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	d, begun, stuck := desk.New(ctx, nil, nil), make(chan bool), make(chan bool)
	defer close(stuck)
	var cleared atomic.Bool
	go d.Go(func(ctx context.Context) (desk.Action, error) {
		begun <- true
		<-ctx.Done()
		time.Sleep(20 * time.Millisecond)
		cleared.Store(true)
		return nil, nil
	})()
	<-begun
	cancel()
	if d.Settle(time.Minute); !cleared.Load() {
		t.Error("it did not wait")
	}
	go d.Go(func(context.Context) (desk.Action, error) {
		begun <- true
		<-stuck
		return nil, nil
	})()
	<-begun
	d.Settle(time.Millisecond)
}
