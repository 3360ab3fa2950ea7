package routing

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/eval"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
	"github.com/parallax/parallax/tui/internal/pane/layout"
	"github.com/parallax/parallax/tui/internal/widget/dialog"
	"github.com/parallax/parallax/tui/internal/workbench"
)

func saveCaseCommand(reopen workbench.Reopen) workbench.Command {
	return workbench.Command{
		Name: "save-case", Keys: []string{"s"}, Where: layout.Trace, Group: workbench.Evidence, Live: true,
		Help: "add this turn to the workspace's eval suite",
		Run:  func(wb *workbench.Workbench, _ string) tea.Cmd { return saveCase(wb, editSaver{reopen: reopen}) },
	}
}

// caseTurn is the selected turn, or else the newest. Where the right lane has tried a fix, it is that lane's, and not the misroute beside it.
func caseTurn(wb *workbench.Workbench) *trace.Turn {
	selected, newest := wb.Layout().Trace.Selected().Turn, wb.Board().Begun()
	if selected != nil || newest == nil {
		return selected
	}
	if right := wb.Board().Turns(newest.Number)[1]; right != nil && right.Setup() != nil && right.Setup().Edits != nil {
		return right
	}
	return newest
}

// saveCase saves a turn as a case. If it ran under an edit that is not saved, it offers to save that first.
// The work builds its own trace, since the board's may change under it.
func saveCase(wb *workbench.Workbench, saver editSaver) tea.Cmd {
	turn := caseTurn(wb)
	if turn == nil {
		wb.Say("There is no turn to save yet.")
		return nil
	}
	s, home, lane, number := wb.Session(), wb.Home(), turn.Lane.ID, turn.Number
	try := func(ctx context.Context, ws *workspace.Workspace) (eval.Draft, error) {
		events, err := s.Journal().Events(1, s.Journal().Len())
		if err != nil {
			return eval.Draft{}, err
		}
		return eval.DraftCase(ctx, home, ws, events, lane, number)
	}
	saver.edits, saver.tryCase = s.Workspace().Team.Edits(cmp.Or(turn.Setup(), &event.Configured{}).Setup), try
	if saver.edits != nil {
		return saver.propose(wb)
	}
	wb.Say("Trying the turn as a case, before it is saved…")
	return wb.Schedule(workbench.Job{When: workbench.Queued, Work: func(ctx context.Context) (workbench.Action, error) {
		ws := s.Workspace()
		draft, err := try(ctx, ws)
		switch {
		case err != nil:
			return workbench.Failing(fmt.Errorf("the case was not saved: %w", err)), nil
		case draft.Problem != "":
			return askToSaveFailing(draft, ws), nil
		}
		return saveDraft(draft, ws)
	}})
}

// askToSaveFailing leaves it to the user to save a case that fails, since an edit to it or `eval --live` may make it pass.
func askToSaveFailing(draft eval.Draft, ws *workspace.Workspace) workbench.Action {
	save := func(wb *workbench.Workbench) tea.Cmd {
		return wb.Schedule(workbench.Job{Work: func(context.Context) (workbench.Action, error) { return saveDraft(draft, ws) }})
	}
	return func(wb *workbench.Workbench) tea.Cmd {
		wb.ClearNote()
		wb.Ask(&dialog.Confirm{
			Title: "Save a case that fails?", Text: dialog.Plain("It was run once, and did not pass.\n\n" + draft.Problem),
			No:  dialog.Button{Label: "Discard", Run: workbench.Saying("The case was not saved.")},
			Yes: dialog.Button{Label: "Save anyway", Run: save},
		})
		return nil
	}
}

func saveDraft(draft eval.Draft, ws *workspace.Workspace) (workbench.Action, error) {
	name, err := draft.Save()
	if err != nil {
		return nil, err
	}
	return workbench.Saying(savedNote(draft, name, ws)), nil
}

func savedNote(draft eval.Draft, name string, ws *workspace.Workspace) string {
	verdict := "it passes, and `parallax eval` runs it."
	if draft.Problem != "" {
		verdict = "`parallax eval` fails on it for now."
	}
	return fmt.Sprintf("Saved the case %s in %s; %s", name, filepath.Base(eval.SuitePath(ws)), verdict)
}

// saveIfPassing saves a case that goes with an edit, and says what became of it.
func (e editSaver) saveIfPassing(ctx context.Context, ws *workspace.Workspace) string {
	draft, err := e.tryCase(ctx, ws)
	if err != nil {
		return "The case was not saved: " + err.Error()
	}
	if draft.Problem != "" {
		return "The case was not saved, since it fails: " + draft.Problem
	}
	name, err := draft.Save()
	if err != nil {
		return "The case was not saved: " + err.Error()
	}
	return savedNote(draft, name, ws)
}
