package tui

import (
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/inert"
	"github.com/parallax/parallax/tui/look"
)

func TestNoDebuggingViewOverflowsOrCarriesAnEscape(t *testing.T) {
	t.Parallel()
	names := []string{"工单🎫" + strings.Repeat("很长的名字", 12), strings.Repeat("long-", 40), "x\r\x1b]52;c;eA==\a\x1b[2A\u202e\n"}
	openers := [][]string{{"enter"}, {"w"}, {"t"}, {"f"}, {"n"}, {"v", "up", "enter"}, {"/", "search about", "enter"}, {"tab", "f", "about"}}
	keys := []string{"up", "down", "left", "right", "enter", "G", "m", "y", "Y", "n", "esc"}
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	rapid.Check(t, func(rt *rapid.T) {
		events := compared(rapid.SampledFrom(names).Draw(rt, "name"), 1)
		d := watch(t, events[:len(events)-rapid.IntRange(0, len(events)).Draw(rt, "events to come")], 80, 24)
		d.press("down")
		d.press(rapid.SampledFrom(openers).Draw(rt, "opener")...)
		for range 3 {
			width, height := rapid.IntRange(40, 130).Draw(rt, "width"), rapid.IntRange(12, 40).Draw(rt, "height")
			d.send(tea.WindowSizeMsg{Width: width, Height: height})
			lines := strings.Split(d.View().Content, "\n")
			for _, line := range lines {
				if len(lines) > height || look.Width(line) > width || strings.ContainsFunc(colour.ReplaceAllString(line, ""), inert.Active) {
					rt.Fatalf("at %dx%d, among %d lines: %q", width, height, len(lines), line)
				}
			}
			d.press(rapid.SampledFrom(keys).Draw(rt, "key"))
		}
	})
}

func TestDenialsAreVisitedInOrderAndGoRound(t *testing.T) {
	r := newRecord("ticket")
	for turn, role := range []string{"reader", "writer", "guest", "writer"} {
		r.turn(1, turn+1, role)
	}
	d := watch(t, r.events, 120, 36)
	for _, step := range [][2]string{{"n", "guest"}, {"n", "reader"}, {"N", "guest"}, {"kkN", "reader"}, {"jjn", "guest"}} {
		d.press(step[0])
		d.want("▌ ✗ denied   create_ticket  " + step[1])
	}
	d.press("/", "filter role:writer", "enter", "n")
	d.want("No denial passes the filter")
}

func TestTheInspectorFollowsACallThatEnds(t *testing.T) {
	events := compared("ticket", 1)
	end := len(events) - 4
	if _, ok := events[end].Body.(*event.ToolResult); !ok {
		t.Fatalf("event %d is not the result", end)
	}
	d := watch(t, events[:end], 80, 24)
	d.press("G", "l", "enter")
	d.want("… running", "none yet")
	d.desk.Add(events[end])
	d.want("denied by the server (cause: tier)")
}

func TestASearchFindsWordsAcrossEmphasisAndMarksThem(t *testing.T) {
	d := watch(t, compared("ticket", 30), 120, 24)
	d.press("/", "search created t-007", "enter")
	d.want("Match 1 of 1, in turn 7", "Created T-007")
	if !regexp.MustCompile(`\x1b\[7;[0-9;]*mCreated T-007`).MatchString(d.View().Content) {
		t.Error("the match is not marked")
	}
	d.press("/", "search nowhere", "enter")
	d.want("No request or answer holds “nowhere”")
}

func TestTheChosenCandidateStaysInSightOnAResize(t *testing.T) {
	r, about := newRecord("ticket"), strings.Repeat("It does much. ", 30)
	r.add(0, 0, &event.Opened{Agents: []event.Agent{{Name: "ticket_agent", Description: about}, {Name: "b", Description: about}, {Name: "c", Description: about}}})
	r.turn(1, 1, "writer")
	d := watch(t, r.events, 200, 50)
	d.press("w")
	d.want("● chosen")
	d.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	d.want("● chosen")
}
