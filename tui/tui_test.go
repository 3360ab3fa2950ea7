package tui

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/model"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/themes"
	"github.com/parallax/parallax/tui/internal/pane/layout"
	"github.com/parallax/parallax/tui/internal/pane/tracepane"
	"github.com/parallax/parallax/tui/internal/widget/style"
	"github.com/parallax/parallax/tui/internal/workbench"
)

func TestTwoLanesLineUpOnASmallScreen(t *testing.T) {
	const want = `
 parallax  ticket · offline model (not an LLM)     1 allowed · 1 denied · $0.00
 ─ as designed ─────────────────────── │ ─ everyone as reader · read ─────────
 ▌ Request 1 about ticket              │ ▌ Request 1 about ticket
                                       │
   ticket_agent                        │   ticket_agent
   ▸ thinking · 4 words · /unfold      │   ▸ thinking · 4 words · /unfold
   Created T-001 for ticket.           │   That was refused.
   9 ms                                │   9 ms
                                       │
                                       │
 ─ ▸ trace ─────────────────────────── │ ─ ▸ trace ───────────────────────────
   supervisor → ticket_agent           │   supervisor → ticket_agent
     asks for ticket                   │     asks for ticket
 ▶ ✓ allowed  create_ticket       2 ms │ ▶ ✗ denied   create_ticket       2 ms
     writer · write                    │     reader · write
     tickets.json changed: + T-001     │     by the server: role 'reader'
                                       │     lacks tier 'write'
                                       │     tickets.json unchanged
                                       │
                                       │
                                       │
 ▶ The paths part at create_ticket: same arguments, different role.
 enter inspect · w why · f filter · tab pane · z zoom · v all steps · ? help`
	if diff := cmp.Diff(want[1:], watch(t, compared("ticket", 1), 80, 23).screen()); diff != "" {
		t.Error(diff)
	}
}

func TestNoScreenOverflowsOrCarriesAnEscape(t *testing.T) {
	t.Parallel()
	names := []string{"ticket", "工单🎫" + strings.Repeat("很长的名字", 12), strings.Repeat("long-", 40), "x\r\x1b]52;c;eA==\a\x1b[2A\u202e&#27;[8m\n"}
	keys := []string{"tab", "up", "down", "left", "right", "pgup", "g", "G", "z", "v", "t", "?", "/", "esc"}
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	rapid.Check(t, func(rt *rapid.T) {
		events := compared(rapid.SampledFrom(names).Draw(rt, "name"), 2)
		d := watch(t, events[:rapid.IntRange(0, len(events)).Draw(rt, "events")], 80, 24)
		d.wb.SetCaption(rapid.SampledFrom(append(names, "")).Draw(rt, "caption"))
		for range 6 {
			size := tea.WindowSizeMsg{Width: rapid.IntRange(30, 200).Draw(rt, "width"), Height: rapid.IntRange(8, 50).Draw(rt, "height")}
			d.send(size)
			d.press(rapid.SampledFrom(keys).Draw(rt, "key"))
			d.send(tea.MouseClickMsg{X: rapid.IntRange(0, size.Width).Draw(rt, "x"), Y: rapid.IntRange(0, size.Height).Draw(rt, "y"), Button: tea.MouseLeft})
			content := d.View().Content
			if lines := strings.Split(content, "\n"); len(lines) > size.Height || style.Widest(lines) > size.Width {
				rt.Fatalf("%d by %d on a screen of %v:\n%s", style.Widest(lines), len(lines), size, d.screen())
			}
			if strings.ContainsFunc(colour.ReplaceAllString(content, ""), sanitize.Active) || strings.Contains(content, "\x1b[8m") {
				rt.Fatalf("outside text acts on the terminal: %q", content)
			}
		}
	})
}

func TestTheSelectionCrossesLanesAndTurns(t *testing.T) {
	d := watch(t, compared("ticket", 30), 120, 30)
	for _, step := range []struct{ key, want string }{
		{"up", "lane 1 turn 30 call"}, {"right", "lane 2 turn 30 call"}, {"up", "lane 2 turn 30 route"},
		{"up", "lane 1 turn 29 call"}, {"g", "lane 1 turn 1 route"}, {"G", "lane 1 turn 30 call"},
	} {
		d.press(step.key)
		s := d.wb.Layout().Trace.Selected()
		if got := fmt.Sprintf("lane %d turn %d %s", s.Turn.Lane.ID, s.Turn.Number, s.Row.Kind); got != step.want {
			t.Fatalf("after %s: %s is selected, want %s", step.key, got, step.want)
		}
		d.want("▌ " + s.Row.Head.String())
	}
}

func TestTheTraceTakesAFilterAndJumps(t *testing.T) {
	d := watch(t, compared("ticket", 30), 120, 30)
	pane := d.wb.Layout().Trace
	turn := d.wb.Board().Turns(7)[0]
	if !pane.Jump(7, turn.Rows[1]) {
		t.Fatal("the call of turn 7 is not shown")
	}
	d.want("+ T-007", "↓ more")

	pane.Filter = &tracepane.Filter{Label: "only readers", Keep: func(r *trace.Row) bool { return r.Operation() != nil && r.Operation().Role == "reader" }}
	d.want("only readers", "✗ denied")
	d.wantNo("✓ allowed")
}

func TestAViewThatWasScrolledStaysPutAsEventsArrive(t *testing.T) {
	r := newRecord("ticket")
	for turn := 1; turn <= 20; turn++ {
		r.turn(1, turn, "writer")
	}
	d := watch(t, r.events[:len(r.events)-7], 120, 30)
	for range 8 {
		d.send(tea.MouseWheelMsg{X: 5, Y: 10, Button: tea.MouseWheelUp})
	}
	d.Update(fed{})
	d.wb.Add(r.events[len(r.events)-7:]...)
	d.want("+ T-020")
	d.wantNo("Created T-020")
	d.press("tab", "G")
	d.want("Created T-020")
}

func TestAStreamedAnswerKeepsItsQuestionInSight(t *testing.T) {
	r := newRecord("ticket")
	r.add(1, 1, &event.Message{Text: "List the regions."}, &event.Delta{Agent: "a", Delta: model.Delta{Thinking: "Look them up first."}})
	d := watch(t, r.events, 120, 24)
	d.want("▸ thinking · 4 words")
	d.press("tab", "t")
	d.want("│ Look them up first.")
	for i := range 60 {
		d.wb.Add(event.Event{Lane: 1, Turn: 1, Body: &event.Delta{Agent: "a", Delta: model.Delta{Text: fmt.Sprintf("- region **%d**\n", i)}}})
	}
	d.want("▌ List the regions.", "• region 59")
	d.wantNo("• region 1\n")
}

func TestAShortAnswerStaysInSightBesideALongOne(t *testing.T) {
	r := newRecord("ticket")
	r.turn(1, 1, "reader")
	r.lane(2, 1, 1, "everyone as writer")
	r.add(2, 1, &event.Message{Text: "Request 1 about ticket"}, &event.Answer{Agent: "a", Text: strings.Repeat("More.\n\n", 50) + "The end."})
	watch(t, r.events, 120, 36).want("That was refused.", "The end.")
}

func TestARequestIsNeverScrolledOutOfOneLaneAlone(t *testing.T) {
	r := newRecord("ticket")
	request := strings.Repeat("word ", 9) + "end"
	r.add(1, 1, &event.Message{Text: request}, &event.Answer{Agent: "a", Text: strings.Repeat("More.\n\n", 20)})
	r.lane(2, 1, 1, "as designed")
	r.add(2, 1, &event.Message{Text: request, Agent: "ticket_agent"})
	d := watch(t, r.events, 120, 36)
	d.wb.Layout().Chat.Show(1, 1) // The request takes one line on the left, and two on the right.
	d.want("\n ▌ word word")
}

func TestARunningCallShowsItsProgressInPlace(t *testing.T) {
	r := newRecord("ticket")
	r.add(1, 1, &event.Message{Text: "Index it."}, &event.ToolCall{Operation: event.Operation{ID: "c", Tool: "reindex"}})
	d := watch(t, r.events, 120, 24)
	for _, done := range []float64{1, 3} {
		d.wb.Add(event.Event{Lane: 1, Turn: 1, Body: &event.Progress{Call: "c", Done: done, Total: 4}})
		d.want("… running  reindex", fmt.Sprintf("%.0f%% done", 25*done))
	}
	d.wantNo("25%")
}

func TestThePaletteRunsWhatIsTyped(t *testing.T) {
	var got []string
	note := func(name string) workbench.Command {
		return workbench.Command{Name: name, Group: workbench.Debugging, Help: "about " + name + "-ness", Run: func(_ *workbench.Workbench, args string) tea.Cmd {
			got = append(got, name+"("+args+")")
			return nil
		}}
	}
	d := watch(t, nil, 80, 24, workbench.Feature{Commands: []workbench.Command{note("waterfall-all"), note("waterfall")}})
	for _, line := range []string{"/waterfall Two  Words", "/wtrfl-a", "/all-ness", "/zzz Is gone"} {
		d.press(line, "enter")
	}
	if diff := cmp.Diff([]string{"waterfall(Two  Words)", "waterfall-all()", "waterfall-all()"}, got); diff != "" {
		t.Error(diff)
	}
	d.want("there is no command /zzz")
	d.wb.Composer().Up()
	if d.wb.Composer().Text() != " /zzz Is gone" {
		t.Errorf("up recalls %q", d.wb.Composer().Text())
	}
}

func TestAThemeIsPreviewedAndPutBack(t *testing.T) {
	d := watch(t, compared("ticket", 1), 80, 24)
	before := d.View()
	d.press("/theme", "enter", "down")
	if light := themes.Builtin()[1]; d.View().BackgroundColor != style.Colour(light.Background) || d.wb.Styles().Theme.Name != light.Name {
		t.Errorf("the preview shows %s", d.wb.Styles().Theme.Name)
	}
	d.press("esc")
	if d.View().Content != before.Content || d.View().BackgroundColor != nil {
		t.Error("esc does not put the colours back")
	}
}

func TestAnIdleWorkbenchSetsNoTimer(t *testing.T) {
	d := watch(t, compared("ticket", 1), 80, 24)
	if _, cmd := d.Update(tea.KeyPressMsg{Code: tea.KeyUp}); cmd != nil || d.spinner.Stop() {
		t.Error("a key starts more work, or the clock")
	}
}

func TestTheSpinnerAsksForFramesWhileATurnRuns(t *testing.T) {
	d := watch(t, nil, 80, 24)
	d.wb.Schedule(workbench.Job{When: workbench.Queued, Work: func(context.Context) (workbench.Action, error) { return nil, nil }})
	d.Update(nil)
	d.want("working")
	if msg := d.feed.wait(t.Context())(); msg != (fed{}) {
		t.Errorf("the feed gives %v", msg)
	}
}

func TestStepsOfTheWheelAreDrawnTogether(t *testing.T) {
	d := watch(t, compared("ticket", 30), 120, 30)
	before := d.screen()
	for range 100 {
		d.send(tea.MouseWheelMsg{X: 5, Y: 5, Button: tea.MouseWheelUp})
	}
	if d.screen() != before {
		t.Error("a step has a frame of its own")
	}
	d.Update(d.feed.wait(t.Context())())
	d.want("Request 1 about")
}

// BenchmarkFrame is one key that moves the selection, and the frame after it.
func BenchmarkFrame(b *testing.B) {
	for _, events := range []int{100, 100_000} {
		b.Run(fmt.Sprint(events, " events"), func(b *testing.B) {
			d := watch(b, compared("ticket", events/7), 120, 36)
			keys := []rune{tea.KeyUp, tea.KeyUp, tea.KeyDown, tea.KeyDown}
			for i := 0; b.Loop(); i++ {
				d.Update(tea.KeyPressMsg{Code: keys[i%len(keys)]})
				d.View()
			}
		})
	}
}

// BenchmarkStreamedFrame streams 20 KB of Markdown into each of two lanes, and reports the cost of one batch of deltas and its frame.
func BenchmarkStreamedFrame(b *testing.B) {
	const deltas = 200
	for b.Loop() {
		r := newRecord("ticket")
		r.lane(2, 1, 1, "everyone as reader")
		d := watch(b, r.events, 120, 36)
		for i := range deltas {
			for lane := 1; lane <= 2; lane++ {
				if i == 0 {
					d.feed.Add(event.Event{Lane: lane, Turn: 1, Body: &event.Message{Text: "Explain."}})
				}
				text := fmt.Sprintf("Step %d.%d **pins** a tenant to one `region`, for good.\n\n```go\nerr := pin(ctx, tenant, %d, %d)\n```\n\n", lane, i, lane, i)
				d.feed.Add(event.Event{Lane: lane, Turn: 1, Body: &event.Delta{Agent: "a", Delta: model.Delta{Text: text}}})
			}
			d.Update(fed{})
			d.View()
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*deltas), "ms/frame")
}

func TestALaneSaysToWhomItsForkSentTheTurn(t *testing.T) {
	r := newRecord("ticket")
	r.turn(1, 1, "writer")
	r.lane(2, 1, 1, "as designed")
	r.add(2, 1, &event.Message{Text: "Request 1 about ticket", Agent: "docs_agent"}, &event.Done{})
	d := watch(t, r.events, 120, 36)
	d.want("─ turn 1 sent to docs_agent · as designed ─", "“as designed” routes to ticket_agent and “sent to docs_agent · as designed”")
}

func TestANoteDoesNotCoverTheSelectedRow(t *testing.T) {
	d := watch(t, compared("ticket", 30), 80, 24)
	d.press("g", "jjjjjjjjj")
	d.want("▌   tickets.json changed: + T-005")
	d.send(workbench.Saying(strings.Repeat("A long note. ", 20)))
	d.want("▌   tickets.json changed: + T-005")
}

func TestAResizeKeepsThePlaceInBothPanes(t *testing.T) {
	r := newRecord("ticket")
	for turn := 1; turn <= 9; turn++ {
		r.add(1, turn, &event.Message{Text: "Explain."})
		for i := range 9 {
			r.add(1, turn, &event.Notice{Level: event.Warning, Text: fmt.Sprintf("note %d.%d %s", turn, i, strings.Repeat("word ", 25))})
		}
		text := strings.Repeat("word ", 400)
		r.add(1, turn, &event.Answer{Agent: "a", Text: fmt.Sprint(text, "middle", turn, " ", text)}, &event.Done{})
	}
	d := watch(t, r.events, 50, 24)
	d.send(workbench.Executing("/search middle3"))
	d.wb.Layout().SetFocus(layout.Trace)
	d.wb.Layout().Trace.Jump(3, d.wb.Board().Turns(3)[0].Rows[7])
	for _, width := range []int{98, 200, 60} {
		d.send(tea.WindowSizeMsg{Width: width, Height: 36})
		d.want("▌ △ warning  note 3.7", " middle3")
	}
}

func TestALongAnswerTakesTheRoomThatTheTraceLeaves(t *testing.T) {
	r := newRecord("ticket")
	r.turn(1, 1, "writer")
	var answer strings.Builder
	for i := range 10 {
		fmt.Fprintf(&answer, "- region %d\n", i)
	}
	r.events[len(r.events)-2].Body = &event.Answer{Agent: "ticket_agent", Text: answer.String()}
	watch(t, r.events, 80, 24).want("• region 0", "• region 9", "supervisor → ticket_agent", "+ T-001")
}

func TestAWarningShowsOnceInATurn(t *testing.T) {
	r, warning := newRecord("ticket"), event.Notice{Level: event.Warning, Server: "db", Text: "it did not start"}
	r.add(1, 1, &warning, &event.Message{Text: "Hello."}, new(warning))
	if screen := watch(t, r.events, 120, 36).screen(); strings.Count(screen, "db: it did not start") != 1 {
		t.Error(screen)
	}
}

func TestTheHeaderNeverGivesACostThatWasNotSeenAsZero(t *testing.T) {
	program := newRecord("ticket")
	program.add(1, 1, &event.Message{Text: "Hello."}, &event.Unseen{Gap: event.NoModelCall})
	watch(t, program.events, 120, 36).want("cost unknown\n")

	host := new(record)
	host.toolCall(1, "search", "allowed")
	watch(t, host.events, 120, 36).want("1 allowed\n")
}
