package conversation

import (
	"cmp"
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/parallax/parallax/session/report"
	"github.com/parallax/parallax/tui/internal/workbench"
)

// Export gives /export.
func Export() workbench.Feature {
	return workbench.Feature{Commands: []workbench.Command{{
		Name: "export", Args: "[md|html|jsonl]", Group: workbench.Evidence, Live: true,
		Help: "write the session to " + report.Dir + "/", Run: export,
	}}}
}

// export waits for a running turn, so that the file holds all of it, and looks for late writes, so that its effects are current.
func export(wb *workbench.Workbench, name string) tea.Cmd {
	format, err := report.ParseFormat(cmp.Or(name, string(report.Markdown)))
	if err != nil {
		wb.Fail(err)
		return nil
	}
	s := wb.Session()
	return wb.Schedule(workbench.Job{When: workbench.Queued, Work: func(ctx context.Context) (workbench.Action, error) {
		for _, lane := range s.Lanes() {
			_ = s.Lane(lane.ID).CheckLateWrites(ctx) // A lane that is closing checks for itself.
		}
		path, err := report.Export(report.Dir, format, s.Journal().All())
		if err != nil {
			return nil, err
		}
		return workbench.Saying("Wrote " + path), nil
	}})
}
