package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parallax/parallax/session"
	"github.com/parallax/parallax/session/event"
	"github.com/parallax/parallax/session/store"
)

func (a *app) askCommand() *cobra.Command {
	var agent, role, user, resume string
	var fault faultFlag
	cmd := &cobra.Command{
		Use:   "ask TEXT",
		Short: "Run one turn, and print its trace and its answer",
		Example: `  parallax ask "Is SAML supported?"
  parallax ask --agent docs_agent "Create a ticket: the SSO docs omit SCIM limits."
  parallax ask --resume "Show that ticket."`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			resume, args := resumeID(resume, args)
			text := strings.TrimSpace(strings.Join(args, " "))
			if text == "" && resume == "" {
				return usagef("ask needs a request, in quotes")
			}
			options, err := a.sessionOptions(resume)
			if err != nil {
				return err
			}
			options.Setup.Role, options.Setup.User = role, user
			options.NoForks, options.OneTurn, options.Patience = true, true, patience
			s, err := a.openPrinting(options)
			if err != nil {
				return err
			}
			lane := s.Lanes()[0]
			setup := lane.Setup
			setup.Role, setup.User = cmp.Or(role, setup.Role), cmp.Or(user, setup.User)
			if setup.Role != lane.Setup.Role || setup.User != lane.Setup.User {
				if err := s.Lane(lane.ID).Configure(cmd.Context(), setup); err != nil {
					return err
				}
			}
			s.Operator().Inject(fault.Fault)
			if text == "" {
				return a.runTurns(s, func() error { return s.Lane(lane.ID).Continue(cmd.Context()) })
			}
			return a.runTurns(s, func() error { return s.Lane(lane.ID).Send(cmd.Context(), event.Message{Text: text, Agent: agent}) })
		},
	}
	cmd.Flags().StringVar(&agent, "agent", "", "send it to this `AGENT`, bypassing the supervisor")
	cmd.Flags().StringVar(&role, "role", "", "give every agent this `ROLE`")
	cmd.Flags().StringVar(&user, "user", "", "ask as this `USER` (default the first)")
	cmd.Flags().StringVar(&resume, "resume", "", "continue the last session, or the one with this `ID`; with no TEXT, finish a turn that was interrupted")
	cmd.Flags().Lookup("resume").NoOptDefVal = session.Last
	fault.addTo(cmd)
	a.complete(cmd, "agent", "role", "user")
	return cmd
}

// resumeID takes the id of `--resume ID` out of the arguments, where a flag with an optional value leaves it.
func resumeID(flag string, args []string) (string, []string) {
	i := slices.IndexFunc(args, store.IsID)
	if flag != session.Last || i < 0 {
		return flag, args
	}
	return args[i], slices.Delete(slices.Clone(args), i, i+1)
}
