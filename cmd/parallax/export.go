package main

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/transcript"
)

func (a *app) exportCommand() *cobra.Command {
	var name, dir string
	var noContent bool
	cmd := &cobra.Command{
		Use:   "export [ID]",
		Short: "Write the last or the named session to transcripts/, and print the path",
		Example: `  parallax export
  parallax export --format html
  parallax export --format jsonl --no-content`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := transcript.ParseFormat(name)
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
			events := until(cmd.Context(), session.Read(a.home(), found.ID, 1, math.MaxInt))
			if noContent {
				events = transcript.WithoutContent(events)
			}
			path, err := transcript.Export(dir, format, events)
			if err != nil {
				return err
			}
			return a.tell(map[string]string{"path": path, "session": found.ID}, "%s", path)
		},
	}
	cmd.Flags().StringVar(&name, "format", string(transcript.Markdown), "the `FORMAT`: md, html or jsonl")
	cmd.Flags().StringVar(&dir, "dir", transcript.Dir, "write into this `FOLDER`")
	cmd.Flags().BoolVar(&noContent, "no-content", false, "leave out all that a user, a model or a server wrote")
	formats := []string{string(transcript.Markdown), string(transcript.HTML), string(transcript.JSONL)}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

// until ends events with an error once ctx is done, so that an interrupt stops a long export.
func until(ctx context.Context, events transcript.Events) transcript.Events {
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
