package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"github.com/parallax/parallax/session/evidence/review"
	"github.com/parallax/parallax/session/report"
	"github.com/parallax/parallax/session/sanitize"
)

func (a *app) reviewCommand() *cobra.Command {
	var plan review.Plan
	var out, format string
	var strict bool
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Write the packet for a design review: refusal, counterfactual, red team and design note",
		Long: `Run the workspace's working paths, a refusal, the access matrix, a prompt against the tool layer, a red team
and the evals. Then write them, with a design note, as Markdown and as one HTML page.
Each starts from a fresh copy of the state. A live server has no copy, and the packet says what was kept from it.
An HTTP server that --live names is also asked for its tools with no token, with another audience's, and in another's session.

It exits with 1 if a control of the tool layer did not hold.`,
		Example: `  parallax review
  parallax review --model ollama:qwen3:8b --trials 10
  parallax -c parallax.yaml review --strict --out review
  parallax review --format sarif > review.sarif`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if plan.Trials < 1 || plan.Trials > review.MaxTrials {
				return usagef("--trials is %d; give 1 to %d", plan.Trials, review.MaxTrials)
			}
			if format != "text" && (format != "sarif" || a.json) {
				return usagef("--format is %q; give text, or sarif without --json", format)
			}
			options, err := a.sessionOptions("")
			if err != nil {
				return err
			}
			warn(options.Workspace)
			if options.Workspace.App != nil {
				fmt.Fprintln(os.Stderr, "warning: the review runs your program many times, and its model calls and its own tools are real each time")
			}
			// A long run must not end at a folder that cannot be made.
			if err := os.MkdirAll(out, 0o700); err != nil {
				return fmt.Errorf("%w; give --out a folder that you can write", err)
			}
			if term.IsTerminal(os.Stderr.Fd()) {
				plan.Progress = func(step string) { fmt.Fprint(os.Stderr, clearLine, step, "…") }
			}
			packet, err := review.Run(cmd.Context(), options, plan)
			if plan.Progress != nil {
				fmt.Fprint(os.Stderr, clearLine)
			}
			if err != nil {
				return err
			}
			dir, err := packet.Write(out)
			if err != nil {
				return err
			}
			aside := a.aside()
			if format == "sarif" {
				aside, err = os.Stderr, packet.WriteSARIF(os.Stdout)
			} else {
				err = a.report(packet)
			}
			if err != nil {
				return err
			}
			fmt.Fprintln(aside, "\nThe packet is in", sanitize.Line(dir)+". Start with", sanitize.Line(filepath.Join(dir, review.ReportFile)))
			return packet.Err(strict)
		},
	}
	cmd.Flags().IntVar(&plan.Trials, "trials", 3, "run the counterfactual `N` times")
	cmd.Flags().BoolVar(&plan.SkipEvals, "skip-evals", false, "leave out the workspace's eval suite")
	cmd.Flags().BoolVar(&strict, "strict", false, "also fail on a finding that the workspace does not answer")
	cmd.Flags().StringVar(&out, "out", report.Dir, "write to this `FOLDER`")
	cmd.Flags().StringVar(&format, "format", "text", "the `FORMAT` to print: text for a summary, or sarif for the findings")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"text", "sarif"}, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}
