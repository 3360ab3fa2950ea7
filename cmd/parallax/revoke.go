package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parallax/parallax/mcpconn/ledger"
)

// standing is whether one role of a workspace is revoked.
type standing struct {
	ledger.Revocation
	Revoked bool `json:"revoked"`
}

func (a *app) revokeCommand() *cobra.Command {
	var lift bool
	cmd := &cobra.Command{
		Use:   "revoke [ROLE]",
		Short: "Refuse a role's calls, also on connections that are open",
		Long: `Refuse every call in one role of the workspace, from the next one on, also on connections that are open.
With no ROLE it shows which roles are revoked.`,
		Example:           "  parallax revoke writer\n  parallax revoke --lift writer",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, named []string) error {
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			if len(named) > 0 || lift {
				if err := oneOf("ROLE", strings.Join(named, ""), ws.Roles); err != nil {
					return err
				}
			}
			book, err := a.ledger()
			if err != nil {
				return err
			}
			switch {
			case lift:
				err = book.Restore(ws.ID, named[0])
			case len(named) > 0:
				err = book.Revoke(ws.ID, named[0])
			default:
				named = ws.Roles
			}
			if err != nil {
				return err
			}
			revoked, err := book.Revocations()
			for i := 0; i < len(named) && err == nil; i++ {
				s, word := standing{Revocation: ledger.Revocation{Scope: ws.ID, Role: named[i]}}, "in force"
				if s.Revoked = slices.Contains(revoked, s.Revocation); s.Revoked {
					word = "revoked"
				}
				err = a.tell(s, "The role %s of the workspace %s is %s.", s.Role, ws.Name, word)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&lift, "lift", false, "restore the role")
	return cmd
}
