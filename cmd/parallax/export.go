package main

import (
	"context"
	"math"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/report"
)

// exported is what export prints with --json.
type exported struct {
	Path    string `json:"path"`
	Session string `json:"session"`
}

func (a *app) exportCommand() *cobra.Command {
	var name, dir string
	var noContent bool
	cmd := &cobra.Command{
		Use:   "export [SESSION]",
		Short: "Write the last or the named session to transcripts/, and print the path",
		Example: `  parallax export
  parallax export --format html
  parallax export --format jsonl --no-content`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := report.ParseFormat(name)
			if err != nil {
				return usageError{err}
			}
			id := session.Last
			if len(args) == 1 {
				id = args[0]
			}
			found, err := session.Find(a.home(), id)
			if err != nil {
				return err
			}
			events := session.Read(a.home(), found.ID, 1, math.MaxInt)
			switch {
			case noContent:
				events = report.WithoutContent(events)
			case format == report.JSONL:
				events = session.ReadEncoded(a.home(), found.ID)
			}
			defer collectLessOften()()
			path, err := report.Export(dir, format, until(cmd.Context(), events))
			if err != nil {
				return err
			}
			return a.tell(exported{path, found.ID}, "%s", path)
		},
	}
	cmd.Flags().StringVar(&name, "format", string(report.Markdown), "the `FORMAT`: md, html or jsonl")
	cmd.Flags().StringVar(&dir, "dir", report.Dir, "write into this `FOLDER`")
	cmd.Flags().BoolVar(&noContent, "no-content", false, "leave out all that a user, a model or a server wrote")
	formats := []string{string(report.Markdown), string(report.HTML), string(report.JSONL)}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

// until ends events with an error once ctx is done, so that an interrupt stops a long export.
func until(ctx context.Context, events report.Events) report.Events {
	return func(yield func(event.Event, error) bool) {
		for e, err := range events {
			if err == nil {
				err = context.Cause(ctx)
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// collectLessOften lets 64 MiB more garbage gather between collections, until it is undone. An export makes much garbage
// and keeps little, so collecting would take a fifth of its time. A higher GOGC would also multiply what large results take.
func collectLessOften() (undo func()) {
	ballast := make([]byte, 64<<20) // It is never touched, so the system gives it no memory.
	return func() { runtime.KeepAlive(ballast) }
}
