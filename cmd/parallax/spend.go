package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/store"
	"github.com/parallax/parallax/session/trace"
)

func (a *app) spendCommand() *cobra.Command {
	var by string
	since, until := moment{time.Unix(0, 0)}, moment{time.Now().AddDate(1, 0, 0)}
	cmd := &cobra.Command{
		Use:   "spend",
		Short: "Sum up the tokens and the cost of model calls",
		Example: `  parallax spend --since yesterday --by feature
  parallax spend --since yesterday --until today --by model
  parallax spend --since 7d --by day --json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := oneOf("--by", by, store.Groupings()); err != nil {
				return err
			}
			events, err := session.OpenStore(a.home())
			if err != nil {
				return err
			}
			defer events.Close()
			sums, err := events.Spend(by, since.Time, until.Time)
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(sums...)
			case len(sums) == 0:
				_, err := fmt.Println("No model was called in that time.")
				return err
			}
			return printTable([]string{strings.ToUpper(by), "CALLS", "TOKENS IN", "TOKENS OUT", "COST", "SHARE"}, spendRows(sums))
		},
	}
	cmd.Flags().StringVar(&by, "by", "feature", "group by `WHAT`: "+strings.Join(store.Groupings(), ", "))
	cmd.Flags().Var(&since, "since", "from this time: "+momentForms)
	cmd.Flags().Var(&until, "until", "up to this time")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(store.Groupings(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

// spendRows ends each row with a bar of its share: of the cost, or of the tokens where nothing cost anything.
func spendRows(sums []store.Spend) [][]string {
	const barWidth = 24
	total := store.Spend{Group: "total", Cost: new(float64)}
	for i, sum := range sums {
		if sum.Cost == nil {
			sums[i].Cost = new(float64) // Unpriced makes it read as unknown
		}
		total.Calls, total.Unpriced = total.Calls+sum.Calls, total.Unpriced+sum.Unpriced
		total.Input, total.Output = total.Input+sum.Input, total.Output+sum.Output
		*total.Cost += *sums[i].Cost
	}
	row := func(sum store.Spend, bar string) []string {
		cost := trace.Cost(event.Tally{ModelCalls: sum.Calls, Cost: *sum.Cost, Unpriced: sum.Unpriced})
		if sum.Input+sum.Output == 0 { // no reply reported its usage
			return []string{sum.Group, strconv.Itoa(sum.Calls), "unknown", "unknown", cost, ""}
		}
		return []string{sum.Group, strconv.Itoa(sum.Calls), strconv.Itoa(sum.Input), strconv.Itoa(sum.Output), cost, bar}
	}
	var rows [][]string
	for _, sum := range sums {
		share, of := float64(sum.Input+sum.Output)/float64(max(total.Input+total.Output, 1)), "tokens"
		if *total.Cost > 0 {
			share, of = *sum.Cost / *total.Cost, "the known cost"
		}
		rows = append(rows, row(sum, fmt.Sprintf("%s %.0f%% of %s", strings.Repeat("█", int(math.Ceil(share*barWidth))), share*100, of)))
	}
	return append(rows, row(total, ""))
}
