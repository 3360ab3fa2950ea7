package routing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/mcpconn/redact"
	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/evidence/eval"
	"github.com/parallax/parallax/session/sanitize"
	"github.com/parallax/parallax/session/trace"
	"github.com/parallax/parallax/session/workspace"
	"github.com/parallax/parallax/tui/internal/widget/dialog"
	"github.com/parallax/parallax/tui/internal/widget/outline"
	"github.com/parallax/parallax/tui/internal/widget/style"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// editSaver writes a lane's edited descriptions and prompts to a workspace file.
type editSaver struct {
	reopen workbench.Reopen
	// path is the file that the user named, if any.
	path  string
	edits []event.Edit
	// tryCase, if set, drafts a case that is to be saved after the edits, on the workspace that has them. It does I/O.
	tryCase func(context.Context, *workspace.Workspace) (eval.Draft, error)
}

func saveEditCommand(reopen workbench.Reopen) workbench.Command {
	return workbench.Command{
		Name: "save-edit", Args: "[FILE]", Group: workbench.Debugging, Live: true,
		Help: "save an edited description or prompt",
		Unavailable: func(wb *workbench.Workbench) string {
			if laneEdits(wb) == nil {
				return "No lane has an edited description or prompt; /why makes one."
			}
			return ""
		},
		Run: func(wb *workbench.Workbench, path string) tea.Cmd {
			return editSaver{reopen: reopen, path: path, edits: laneEdits(wb)}.propose(wb)
		},
	}
}

// laneEdits gives the edits of the rightmost lane that has any.
func laneEdits(wb *workbench.Workbench) (edits []event.Edit) {
	for _, lane := range wb.Board().Lanes() {
		if own := wb.Session().Workspace().Team.Edits(lane.Setup); own != nil {
			edits = own
		}
	}
	return edits
}

// propose shows what would change in the file, and asks.
func (e editSaver) propose(wb *workbench.Workbench) tea.Cmd {
	s := wb.Session()
	return wb.Schedule(workbench.Job{When: workbench.Queued, Work: func(context.Context) (workbench.Action, error) {
		ws := s.Workspace()
		e.path = cmp.Or(e.path, ws.SavePath())
		before, after, err := ws.RenderEdits(e.path, e.edits)
		if err != nil {
			return nil, err
		}
		intro := "Only these lines change."
		if !ws.IsAt(e.path) {
			intro = "This writes the workspace to a new file with the edit below, and goes on there in a new session. This session stays in /sessions."
		}
		if e.tryCase != nil {
			intro += " The turn is then saved as a case, which needs the edit to pass."
		}
		diff := redact.New(ws.Secrets...).Text(trace.Diff(string(before), string(after)))
		return func(wb *workbench.Workbench) tea.Cmd {
			wb.Ask(e.question(wb, ws, intro, diff))
			return nil
		}, nil
	}})
}

func (e editSaver) question(wb *workbench.Workbench, ws *workspace.Workspace, intro, diff string) *dialog.Confirm {
	draw := func(st *style.Styles, width int) []string {
		lines := append(style.Wrap(intro, width), "")
		for line := range strings.Lines(sanitize.Text(diff)) {
			line = strings.TrimSuffix(line, "\n")
			if strings.HasPrefix(line, " ") {
				lines = append(lines, style.Cut(st.Muted.Render(line), width))
				continue
			}
			wrapped := style.Wrap(wb.Board().Paint(outline.DiffLine(line)), width-2)
			lines = append(append(lines, wrapped[0]), style.Indent("  ", wrapped[1:])...)
		}
		return lines
	}
	save := func(wb *workbench.Workbench) tea.Cmd {
		s := wb.Session()
		return wb.Schedule(workbench.Job{When: workbench.Queued, Work: func(ctx context.Context) (workbench.Action, error) { return e.save(ctx, s, ws) }})
	}
	return &dialog.Confirm{
		Title: "Save the edit to " + sanitize.Line(filepath.Base(e.path)) + "?", Text: dialog.Text{Draw: draw},
		No:  dialog.Button{Label: "Not now", Run: workbench.Saying("No file has changed.")},
		Yes: dialog.Button{Label: "Save", Run: save},
	}
}

// save writes the edits into ws, which is the workspace whose diff was shown, and puts the result into effect.
func (e editSaver) save(ctx context.Context, s *session.Session, ws *workspace.Workspace) (workbench.Action, error) {
	next, err := ws.SaveEdits(e.path, e.edits)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s is another file, and is left alone; name a new one with /save-edit FILE", e.path)
	}
	if err != nil {
		return nil, err
	}
	said := "Saved the edit in " + filepath.Base(e.path) + "."
	if next.ID == ws.ID {
		if err := s.Reload(next); err != nil {
			return nil, fmt.Errorf("the edit is saved, but is not in effect: %w", err)
		}
	}
	switch {
	case e.tryCase != nil:
		said += " " + e.saveIfPassing(ctx, next)
	case next.ID == ws.ID:
		said += " It is in effect; /save-case keeps this turn as a regression case."
	default:
		said += " Send the request again, and /save-case keeps it as a regression case."
	}
	switch {
	case next.ID == ws.ID:
		return workbench.Saying(said), nil
	case e.reopen == nil:
		return workbench.Saying(said + " Open it with -c."), nil
	default:
		return e.reopen.To(workbench.Target{Source: next.Path, Note: said + " Next time: parallax -c " + e.path}), nil
	}
}
