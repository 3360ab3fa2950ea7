package conversation

import (
	"cmp"
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/store"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/tui/desk"
	"github.com/parallax/parallax/tui/dialog"
	"github.com/parallax/parallax/tui/feature/replay"
)

// maxListed is how many of the newest sessions the browser lists.
const maxListed = 10_000

// Sessions gives /sessions and /new. reopen is nil where the workbench must stay in its session.
func Sessions(reopen desk.Reopen, view replay.Viewer) desk.Feature {
	fixed := func(*desk.Desk) string {
		if reopen == nil {
			return "This run stays in one session."
		}
		return ""
	}
	return desk.Feature{Commands: []desk.Command{{
		Name: "sessions", Keys: []string{"ctrl+o"}, Group: desk.Viewing, Live: true, Help: "resume or replay a stored session", Unavailable: fixed,
		Dialog: browser{}.picker().Keys(),
		Run: func(d *desk.Desk, _ string) tea.Cmd {
			home, current := d.Home, d.Session.ID()
			return d.Go(func(context.Context) (desk.Action, error) {
				stored, err := session.List(home, maxListed)
				if err != nil {
					return nil, err
				}
				return desk.Opening(browser{stored, current, reopen, view}.picker()), nil
			})
		},
	}, {
		Name: "new", Group: desk.Writing, Live: true, Help: "start a new session on this workspace", Unavailable: fixed,
		Run: func(d *desk.Desk, _ string) tea.Cmd {
			ws := d.Session.Workspace()
			return d.Run(reopen.To(desk.Target{Source: cmp.Or(ws.Path, ws.Name), Note: "This is a new session; ctrl+o lists the others."}))
		},
	}}}
}

type browser struct {
	stored  []store.Summary
	current string
	reopen  desk.Reopen
	view    replay.Viewer
}

func (b browser) picker() *dialog.Picker {
	items := make([]dialog.Item, len(b.stored))
	for i, s := range b.stored {
		items[i] = dialog.Item{
			Label: cmp.Or(s.Title, "calls by hand"), Detail: s.Workspace + " · " + trace.Count(s.Turns, "turn"),
			Aside: s.Updated.Local().Format("Jan 2 15:04"), Value: s.ID, Current: s.ID == b.current,
		}
	}
	return &dialog.Picker{
		Title: "Sessions", Prompt: "search the first requests", Items: dialog.Fixed(items), Wide: true,
		Choices: []dialog.Choice{{Key: "enter", Help: "go on in that session", Hint: "resume", Run: b.resume}, {Key: "ctrl+r", Help: "replay it", Hint: "replay", Run: b.replay}},
	}
}

func (b browser) resume(item dialog.Item) desk.Action {
	if item.Current {
		return nil
	}
	s := b.stored[slices.IndexFunc(b.stored, func(s store.Summary) bool { return s.ID == item.Value })]
	return b.reopen.To(desk.Target{Source: s.Source, Session: s.ID})
}

func (b browser) replay(item dialog.Item) desk.Action {
	return func(d *desk.Desk) tea.Cmd {
		home := d.Home
		return d.Go(func(context.Context) (desk.Action, error) {
			events, err := session.Load(home, item.Value)
			if err != nil {
				return nil, err
			}
			return b.view(replay.Recording{Title: "a replay of session " + item.Value, Events: events}), nil
		})
	}
}
