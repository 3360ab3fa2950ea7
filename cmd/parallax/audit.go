package main

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/parallax/parallax/mcpconn/ledger"
)

func (a *app) auditCommand() *cobra.Command {
	var filter ledger.Filter
	var since moment
	var last int
	var verify bool
	var anchor string
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List the gates' decisions, or check that none was edited or removed",
		Long: `List the gates' decisions, oldest first: those of every workspace, or with -c of one.
A record names a call's arguments, and holds none of their values.`,
		Example: "  parallax audit --action denied --since today\n  parallax audit --tool 'create_*' --json\n  parallax audit --verify",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := oneOf("--action", string(cmp.Or(filter.Action, ledger.Allowed)), ledger.Actions()); err != nil {
				return err
			}
			book, err := a.ledger()
			if err != nil {
				return err
			}
			if verify || anchor != "" {
				return a.verify(cmd.Context(), book, anchor)
			}
			filter.Since = since.Time
			if a.config != "" {
				ws, err := a.workspace()
				if err != nil {
					return err
				}
				if filter.Scope, err = ws.Scope(book.Shared()); err != nil {
					return err
				}
			}
			if last > 0 {
				records, err := book.Last(cmd.Context(), filter, last)
				if err != nil {
					return err
				}
				return a.printAudit(records)
			}
			return a.printWholeAudit(book.Records(cmd.Context(), filter))
		},
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&filter.Action), "action", "", "only this `ACTION`: "+strings.Join(ledger.Actions(), ", "))
	flags.StringVar(&filter.Role, "role", "", "only this `ROLE`")
	flags.StringVar(&filter.User, "user", "", "only this `USER`")
	flags.StringVar(&filter.Agent, "agent", "", "only this `AGENT`")
	flags.StringVar(&filter.Server, "server", "", "only this `SERVER`")
	flags.StringVar(&filter.Tool, "tool", "", "only tools that match this `PATTERN`")
	flags.StringVar(&filter.ID, "id", "", "only this `CALL`")
	flags.Var(&since, "since", "from this time: "+momentForms)
	flags.IntVarP(&last, "last", "n", 0, "only the newest `N`")
	flags.BoolVar(&verify, "verify", false, "check the whole hash chain, and print its head")
	flags.StringVar(&anchor, "head", "", "verify, and check that a `HASH` which --verify once printed is still in the chain")
	a.complete(cmd, "role", "user", "agent", "server")
	return cmd
}

// auditPart is how many records are printed under one header. A long chain would not fit in memory as one table.
const auditPart = 5000

func (a *app) printWholeAudit(records iter.Seq2[ledger.Record, error]) error {
	var part []ledger.Record
	for r, err := range records {
		if err == nil && len(part) == auditPart {
			err, part = a.printAudit(part), part[:0]
		}
		if err != nil {
			return err
		}
		part = append(part, r)
	}
	return a.printAudit(part)
}

func (a *app) printAudit(records []ledger.Record) error {
	switch {
	case a.json:
		return printJSON(records...)
	case len(records) == 0:
		return a.tell(nil, "No record matches.")
	}
	rows := make([][]string, len(records))
	for i, r := range records {
		rows[i] = auditRow(r)
	}
	return printTable([]string{"#", "TIME", "ACTION", "ROLE", "SERVER", "CALL", "ID", "REASON"}, rows)
}

func auditRow(r ledger.Record) []string {
	call := cmp.Or(r.Tool, r.Method)
	if len(r.Arguments) > 0 {
		call += "(" + strings.Join(slices.Sorted(maps.Keys(r.Arguments)), ", ") + ")"
	}
	if r.Approved {
		r.Reason = "by " + r.Rule
	}
	return []string{fmt.Sprint(r.Seq), r.Time.Local().Format(time.DateTime), string(r.Action), r.Identity().Label(), r.Server, call, r.ID, r.Reason}
}

func (a *app) verify(ctx context.Context, book *ledger.Ledger, anchor string) error {
	proof, err := book.Verify(ctx, strings.ToLower(anchor))
	switch {
	case err != nil:
		return err
	case proof.Fault != "":
		return cmp.Or[error](a.tell(proof, "The audit chain is broken: %s.", proof.Fault), statusFailed)
	case proof.Records == 0:
		return a.tell(proof, "The audit chain is empty.")
	}
	return a.tell(proof, "The audit chain is whole up to its last record, number %d.\nHead: %s", proof.Records, proof.Head)
}
